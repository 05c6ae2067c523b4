"""Investigations, waits and review lessons that outlive a conversation, kept in git."""

__version__ = "0.1.0"
