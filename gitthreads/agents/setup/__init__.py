"""Wiring gitthreads into a coding agent, and taking it out again."""

from gitthreads.agents.setup.installer import install, uninstall
from gitthreads.agents.setup.plan import Change, Outcome

__all__ = ["Change", "Outcome", "install", "uninstall"]
