"""The handoff: a prompt for a reader with no context."""
