"""The commands that merge, verify and describe branches."""
