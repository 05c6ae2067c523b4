"""What a thread still says about code, once corrections and confirmations are followed."""

from __future__ import annotations

import os
import re
from collections import namedtuple

from gitthreads.citations.mentions import find_mentions
from gitthreads.citations.reference import BINDING, Reference, from_attributes
from gitthreads.git.repository import Repository
from gitthreads.knowledge.prose.section_kinds import kind_of_section
from gitthreads.knowledge.standing import Standing
from gitthreads.model import Entry, Thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

BINDING_KINDS = ("constraint", "decision", "dead-end")
_LATER_KINDS = ("resolution", "finding", "next", "question")
# The kind of entry that each kind of section stands for.
_SECTIONS = {"non-goal": "constraint", "verdict": "decision", "step": "next"}
# A blank line, or the start of a list item, a table row or a heading.
_ITEM_BREAK = r"\n\s*\n|\n(?=[ \t]*(?:[-*+]|[0-9]+[.)]|#+) |\|)"


class Statement(namedtuple("Statement", "thread entry kind text references flagged inherited")):
    """An entry, or a paragraph typed by hand, with the code that it cites.

    `flagged` is true if it was written with `--file`. A correction that names no code has
    `inherited` the files of what it corrects.
    """

    thread: Thread
    entry: Entry | None
    kind: str
    text: str
    references: list[Reference]
    flagged: bool
    inherited: bool

    @property
    def rank(self) -> int:
        """From 0 for a constraint to 9. The lower, the sooner it is shown."""
        if self.kind in BINDING_KINDS:
            return BINDING_KINDS.index(self.kind)
        if self.flagged:
            return BINDING
        if self.kind in _LATER_KINDS:
            return 4 + _LATER_KINDS.index(self.kind)
        return 8 if self.thread.active else 9


def statements_of(repository: Repository, thread: Thread) -> list[Statement]:
    folder = os.path.dirname(thread.path)
    found = list(_in_entries(repository, thread, folder))
    said = {entry.content for entry in thread.entries}
    for kind, text in _typed_texts(thread):
        for item in _items(text) if text not in said else ():
            if mentions := find_mentions(repository, item, folder):
                found.append(Statement(thread, None, kind, item, mentions, False, False))
    return found


def catalog_lines(repository: Repository, thread: Thread) -> str:
    """The thread's cited names, as lookup.py reads them. Each name's best rank comes first."""
    cited = {
        f"\n{reference.name}\t{statement.rank}\t{reference.fingerprint}"
        for statement in statements_of(repository, thread)
        for reference in statement.references
    }
    return "".join(sorted(cited))


def _in_entries(repository: Repository, thread: Thread, folder: str) -> Iterator[Statement]:
    standing, confirmations = Standing(thread), thread.linked_by("confirms")
    passed_on: dict[str, list[Reference]] = {}
    answered = thread.linked_by("answers")
    for entry in thread.entries:
        kind, stored = standing.kind_of(entry), from_attributes(entry.attributes)
        mentions = find_mentions(repository, entry.content, folder)
        own = [one for one in mentions if not any(_is_same(one, other) for other in stored)]
        if "confirms" not in entry.attributes:  # a confirmation's files belong to its target
            own = stored + own
        inherited = [one for name in entry.targets("corrects") for one in passed_on.get(name, ())]
        inherited = [one for one in inherited if not any(_is_same(one, other) for other in own)]
        if confirmations and entry.id in confirmations:
            own, inherited = from_attributes(confirmations[entry.id].attributes), []
        if not own and not inherited:
            continue
        if standing.is_corrected(entry):
            passed_on[entry.id] = [Reference(one.name) for one in own + inherited]
        elif standing.done_by(entry) or (answered and entry.id in answered):
            continue
        elif entry.prose and entry.id not in confirmations:
            for item in _items(entry.content):
                if mentions := find_mentions(repository, item, folder):
                    yield Statement(thread, entry, kind, item, mentions, False, False)
        else:
            flagged = bool(stored) and "confirms" not in entry.attributes
            if own:
                yield Statement(thread, entry, kind, entry.content, own, flagged, False)
            if inherited and not stored:
                yield Statement(thread, entry, kind, entry.content, inherited, False, True)


def _is_same(mention: Reference, other: Reference) -> bool:
    short, long = sorted((f"/{one.name.rstrip('/')}" for one in (mention, other)), key=len)
    return long.endswith(short)


def _typed_texts(thread: Thread) -> Iterator[tuple[str, str]]:
    yield "note", thread.title
    yield "note", thread.context
    yield "resolution", thread.resolution or ""
    yield "next", thread.next_steps
    yield from (("question", text) for text in thread.open_questions)
    for heading, text in thread.sections:
        kind = kind_of_section(heading)
        plain = "finding" if "finding" in heading.lower() else "note"
        yield kind if kind in BINDING_KINDS else _SECTIONS.get(kind, plain), text


def _items(text: str) -> list[str]:
    items = (item.strip() for item in re.split(_ITEM_BREAK, text))
    return [re.sub(r"^(?:[-*+]|#+) +", "", item) for item in items if item]
