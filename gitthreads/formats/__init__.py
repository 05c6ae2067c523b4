"""Bytes to model and back. Nothing here touches the disk."""
