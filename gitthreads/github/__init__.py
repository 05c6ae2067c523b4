"""The only code that runs `gh`, so the user's own login, hosts and forks apply."""

from gitthreads.github.client import GitHub, Project
from gitthreads.github.failures import GhUnusable, GitHubError, IncompleteRead, NotFound

__all__ = ["GhUnusable", "GitHub", "GitHubError", "IncompleteRead", "NotFound", "Project"]
