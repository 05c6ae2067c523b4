"""The ledger's file: where it is, its grammar and its lock."""
