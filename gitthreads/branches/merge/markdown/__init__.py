"""Merging markdown threads."""
