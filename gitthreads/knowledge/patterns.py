"""Matching patterns and globs that arrive by pull, in linear time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from gitthreads.errors import UsageError
from gitthreads.knowledge.statement import Statement
from gitthreads.text import one_line

# For each glob: its regular expression, whether it includes, and what a path that it matches must
# contain. It is plain data, so the index keeps it and a hook need not load pathspec.
Scope = list[tuple[str, bool, list[str]]]

_LONGEST = 4000
_GLOB_HINT = "write it as a line of .gitignore, such as `src/**/*.py` or `!tests/`"


@cache
def regex(pattern: str) -> Any:
    """RE2's, which takes bytes: see `utf8`."""
    import re2  # a tenth of the time of a hook that has no rule in scope

    _refuse_long(pattern, "pattern")
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(utf8(pattern), options)
    except re2.error as error:
        cause = error.args[0].decode("utf-8", "replace")
        raise UsageError(
            f"bad pattern `{one_line(pattern, 80)}`: {one_line(cause, 80)}",
            hint="it is RE2, with no lookaround or backreference; put \\ before a literal ( [ . *",
        ) from error


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def scope_of(globs: Iterable[str]) -> Scope:
    """Git's ignore syntax, from the repository's root. The last glob that matches decides."""
    return list(map(_translated, globs))


def scopes_of(statements: Iterable[Statement]) -> dict[str, Scope]:
    """By id, for those that stand and have one. `lint` and `doctor` name a bad glob."""
    found = {}
    for statement in statements:
        if statement.scope and statement.stands:
            with suppress(UsageError):
                found[statement.id] = scope_of(statement.scope)
    return found


def in_scope(scope: Scope, path: str) -> bool:
    """A scope that is empty, or starts by excluding, starts from every file."""
    for pattern, includes, pieces in reversed(scope):
        if all(piece in path for piece in pieces) and regex(pattern).search(utf8(path)):
            return includes
    return not scope or not scope[0][1]


def _translated(glob: str) -> tuple[str, bool, list[str]]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # as slow as a whole hook

    _refuse_long(glob, "glob", _LONGEST // 10)
    rooted = re.sub(r"^(!?)\./", r"\1/", glob) if glob not in (".", "./") else "*"
    try:
        pattern, includes = GitIgnoreSpecPattern.pattern_to_regex(rooted)
    except ValueError:
        pattern = includes = None
    if not isinstance(pattern, str) or includes is None or ".." in glob.split("/"):
        raise UsageError(f"bad glob `{one_line(glob, 80)}`", hint=_GLOB_HINT)
    regex(pattern)
    return pattern, includes, re.split(r"\[.*\]|[*?\\/ ]", rooted.removeprefix("!"))


def _refuse_long(text: str, noun: str, limit: int = _LONGEST) -> None:
    if len(text) > limit:
        cause = f"the {noun} `{one_line(text, 40)}` is over {limit} characters"
        raise UsageError(cause, hint="split it into several")
