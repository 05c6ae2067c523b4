"""Threads in commits, on other branches and in other worktrees. Nothing here writes to them."""
