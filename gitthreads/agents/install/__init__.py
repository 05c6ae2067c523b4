"""Adding gitthreads to a coding agent's settings, and removing it. Not public API."""
