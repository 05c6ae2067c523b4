"""Recall by meaning, which is an extra. Only `installed` and `loading` import without it."""
