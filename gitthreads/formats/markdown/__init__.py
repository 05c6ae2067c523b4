"""Markdown threads."""
