"""Parsed facts about each thread, kept until its file changes."""
