"""Files, locks and processes: every POSIX-only call, so that a port has one place to change."""
