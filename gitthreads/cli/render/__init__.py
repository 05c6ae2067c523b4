"""Printing results, for a pipe or for a terminal."""
