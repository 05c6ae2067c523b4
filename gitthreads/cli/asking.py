"""Asking a person at a terminal."""

import sys

from gitthreads.config.agent import is_terminal_unattended


def can_prompt() -> bool:
    if is_terminal_unattended():
        return False
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def prompt(question: str) -> str:
    """Ask a person for one line. Anywhere but on a terminal the answer is empty."""
    if not can_prompt():
        return ""
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()
