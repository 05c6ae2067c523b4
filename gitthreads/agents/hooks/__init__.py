"""What an agent runs at each event."""

# Copies of the scripts in hooks/ import this name from here.
from gitthreads.agents.hooks.run import run_hook

__all__ = ["run_hook"]
