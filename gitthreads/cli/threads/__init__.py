"""The commands that read and write threads."""
