"""Wiring gitthreads into a coding agent, and taking it out again. Not public API."""
