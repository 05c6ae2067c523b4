"""The commands that supervise agents."""
