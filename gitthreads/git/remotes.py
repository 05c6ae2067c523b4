"""Reading and writing one branch of a remote, given by name or URL."""

import os

from gitthreads.git.process import Result, ask, run
from gitthreads.git.repository import Repository


def push_addresses(repository: Repository) -> dict[str, str]:
    """Each remote's URL for pushing, `origin` first."""
    lines = ask(repository, "remote", "--verbose").checked().text.split("\n")
    pairs = (line.removesuffix(" (push)").split("\t", 1) for line in lines if "(push)" in line)
    return dict(sorted(((name, url) for name, url in pairs), key=lambda pair: pair[0] != "origin"))


def points_at(repository: Repository, remote: str, ref: str, commit: str) -> bool:
    """Whether the remote answers, and has the ref at this commit."""
    return f"{commit}\t{ref}" in _run_on_network(
        repository, "ls_remote", "--", remote, ref
    ).text.split("\n")


def fetch(repository: Repository, remote: str, ref: str) -> Result:
    return _run_on_network(repository, "fetch", "--quiet", "--no-tags", "--", remote, ref)


def push(repository: Repository, remote: str, commit: str, ref: str) -> Result:
    # A full refspec, so that no setting can add another branch, a tag or a force.
    return _run_on_network(
        repository, "push", "--quiet", "--no-follow-tags", "--", remote, f"{commit}:{ref}"
    )


def _run_on_network(repository: Repository, command: str, *arguments: str) -> Result:
    """git may ask for a password only on a terminal."""
    quiet = None if os.isatty(0) else {"GIT_TERMINAL_PROMPT": "0"}
    return run(repository, command, *arguments, environment=quiet)
