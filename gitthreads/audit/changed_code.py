"""Statements whose cited code changed or went."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff
from itertools import groupby

from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.citations.citation import CHANGING, GONE, Citation
from gitthreads.errors import FileError
from gitthreads.secrets import mask
from gitthreads.text import one_line

_DIFF_LINES = 10
_PLACES = 3


def find(memory: Memory) -> Iterator[Item]:
    outdated = (one for one in memory.citations if one.outdated)
    each = [list(own) for _, own in groupby(outdated, lambda one: (one.thread_path, one.id))]
    for own in sorted(each, key=lambda own: (own[0].uncommitted, own[0].statement.rank)):
        summary = f"its code {'is gone' if own[0].state == GONE else 'changed'}"
        lines = [line for one in own[:_PLACES] for line in evidence(memory, one)]
        is_own_edit = all(one.uncommitted for one in own)
        yield Item("code", [own[0].statement], CHANGING if is_own_edit else summary, lines)


def evidence(memory: Memory, citation: Citation) -> list[str]:
    """What happened, and the first lines of the difference."""
    cause = f" {citation.cause}: {one_line(citation.subject, 72)}" if citation.cause else ""
    cause = ", not committed" if citation.uncommitted else cause
    head = f"{one_line(citation.described)} {citation.state}{cause}"
    now: list[str] = []
    if citation.before and (citation.lines or not citation.reference.lines):
        with suppress(FileError):
            now = memory.locator.work_tree.code(citation.path).text(citation.lines)
    # Masked whole, since a diff may have only the middle of a key.
    old, new = (mask("\n".join(rows)).splitlines() for rows in (citation.before, now))
    lines = [one[:160] for one in list(unified_diff(old, new, n=0))[2:] if one[0] != "@"]
    return [head, *lines[:_DIFF_LINES], *["…"] * (len(lines) > _DIFF_LINES)]
