"""Figures derived from the ledger's hits and history."""
