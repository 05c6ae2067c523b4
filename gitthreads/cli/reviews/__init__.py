"""`gitthreads ledger` and `gitthreads pr`."""
