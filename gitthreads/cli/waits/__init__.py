"""The commands for waits."""
