"""The code that threads cite: where it is now, and whether it has changed."""
