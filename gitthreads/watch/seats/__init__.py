"""Where an agent runs on this machine, and how to wake it."""
