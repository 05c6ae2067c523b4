"""`gitthreads is KIND:ARG`: predicates that are answered in-process, with no shell."""

import os
import re
from dataclasses import dataclass
from typing import Self

from gitthreads.errors import FileError, GitthreadsError, UsageError
from gitthreads.git.repository import Repository, confined
from gitthreads.store import paths
from gitthreads.system.files import as_file_error
from gitthreads.text import shell_word

_NUMBERED = ("pr-approved", "pr-merged", "checks-pass", "issue-closed")
_NAMED = ("file-exists", "thread-resolved")
_PREFIX = "gitthreads is "


@dataclass(frozen=True)
class Builtin:
    kind: str
    argument: str

    @classmethod
    def parse(cls, question: str) -> Self:
        kind, _, argument = question.partition(":")
        if kind in _NUMBERED:
            if not re.fullmatch(r"[1-9][0-9]{0,8}", argument):
                raise UsageError(f"{kind} takes a positive number", hint=f"for example {kind}:118")
        elif kind not in _NAMED:
            kinds = ", ".join((*_NUMBERED, *_NAMED))
            hint = f"use KIND:ARG with one of {kinds}; for a shell command, use `add --predicate`"
            raise UsageError(f"no such built-in: {kind}", hint=hint)
        elif not argument or argument[0] == "/" or ".." in argument.split("/") or "\0" in argument:
            raise UsageError(
                f"{kind} takes a name inside the repository",
                hint="give it from the repository's root, without `..`",
            )
        return cls(kind, argument)

    @classmethod
    def in_predicate(cls, predicate: str | None) -> Self | None:
        """The built-in that the predicate spells exactly, or None for a shell command."""
        found = re.fullmatch(rf"{_PREFIX}([a-z-]+:[A-Za-z0-9._/-]+)", predicate or "")
        try:
            return cls.parse(found[1]) if found else None
        except UsageError:
            return None

    @property
    def predicate(self) -> str:
        return f"{_PREFIX}{self.kind}:{shell_word(self.argument)}"

    @property
    def needs_github(self) -> bool:
        return self.kind in _NUMBERED

    def answer(self, repository: Repository, seconds: float) -> tuple[bool, str]:
        """The answer, and a line of detail. FileError means "unknown", not "no"."""
        try:
            if self.needs_github:
                from gitthreads.waits.github_builtins import ask_github

                return ask_github(repository.root, self.kind, self.argument, seconds)
            if self.kind == "file-exists":
                return _file_exists(repository, self.argument)
            return _thread_resolved(repository, self.argument)
        except GitthreadsError as error:
            raise FileError(f"could not ask: {error}", hint=error.hint) from error


def _file_exists(repository: Repository, path: str) -> tuple[bool, str]:
    try:
        os.stat(confined(repository, path))
    except (FileNotFoundError, NotADirectoryError):
        return False, f"{path} does not exist"
    except OSError as error:
        raise as_file_error("read", path, error) from error
    return True, f"{path} exists"


def _thread_resolved(repository: Repository, thread_id: str) -> tuple[bool, str]:
    from gitthreads.threads.names.lookup import load_named

    thread = load_named(repository, thread_id).thread
    # A prefix could come to mean another thread, and the wait would be met by the wrong one.
    if paths.folded(thread.id) != paths.folded(thread_id):
        raise FileError(f"no thread has the id {thread_id}", hint=f"did you mean {thread.id}?")
    return not thread.active, f"{thread.id} is {thread.status}"
