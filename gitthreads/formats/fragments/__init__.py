"""Fragments: changes to a thread or the ledger, each kept in a file of its own until a fold."""
