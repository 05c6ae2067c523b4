"""Threads on disk: finding, reading and writing them."""
