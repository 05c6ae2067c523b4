"""`verify` and `diff`: what a branch did to threads and the ledger."""
