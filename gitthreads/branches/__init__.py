"""Threads and the ledger across branches: merging, verifying and describing them."""
