"""The state of the work tree and the index."""
