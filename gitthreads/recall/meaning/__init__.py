"""Recall by meaning, which is an extra. Only `installed` may be imported without it."""
