"""`gitthreads is KIND:ARG`: predicates that are answered in-process, with no shell.

Hooks load this, so the code that answers them is apart, in builtin_answers.py.
"""

import re
from typing import NamedTuple, Self

from gitthreads.errors import UsageError
from gitthreads.text import shell_word

_NUMBERED = ("pr-approved", "pr-merged", "checks-pass", "issue-closed")
_NAMED = ("file-exists", "thread-resolved")
_PREFIX = "gitthreads is "


class Builtin(NamedTuple):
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
