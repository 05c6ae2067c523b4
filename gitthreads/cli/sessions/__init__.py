"""The commands that brief a session."""
