"""`Statement`: one thing that is known, and whether it still stands. Every reader renders these."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from gitthreads.text import one_line, store_caveat, store_label

State = Literal["standing", "corrected", "done", "answered", "lapsed"]
Span = tuple[int, int]  # the first and last line, from 1
Check = tuple[str, str]  # its name, such as `forbid`, and its pattern or glob

# The kinds that bind whoever edits the code, the weightiest first.
BINDING_KINDS = ("constraint", "decision", "dead-end")
# The highest `Statement.rank` that binds.
BINDING = 3
LINKS, WORKTREES = "links", "worktrees"  # sources
RESUMED = "resumed"
HISTORY, LEDGER = "history", "ledger"

_RANKS = {"constraint": 0, "rule": 0, "decision": 1, "verdict": 1, "dead-end": 2}
_RANKS |= {"resolution": 4, "finding": 5, "next": 6, "question": 7}
_BOOKKEEPING = {"edited", "duplicate", "confirms", "retires", "kept"}
_SETTLED_AS = {
    "corrected": "corrected by",
    "done": "done in",
    "answered": "answered by",
    "lapsed": "retired in",
}


class Reference(NamedTuple):
    """Code as a statement names it. `name` is a path, or perhaps only the end of one."""

    name: str
    lines: Span | None = None
    fingerprint: str = ""
    inherited: bool = False  # taken over from the statement that this one corrects

    def __str__(self) -> str:
        if not self.lines:
            return self.name
        first, last = self.lines
        return f"{self.name}:{first}" if first == last else f"{self.name}:{first}-{last}"


class Statement(NamedTuple):
    """An entry, an item typed by hand, or a rule. It is a tuple because hooks load it."""

    source: str
    thread: str
    path: str
    id: str
    kind: str
    text: str
    entry: int | None = None
    type: str = "note"  # what its entry is stored as
    heading: str = ""
    date: str | None = None
    author: str | None = None
    state: State = "standing"
    # The numbers of the entries that correct, finish, answer or retire it.
    settled_by: tuple[int, ...] = ()
    # Each disagreement that it is a side of: its kind, and its subject's id.
    disputes: tuple[tuple[str, str], ...] = ()
    superseded_by: str | None = None
    citations: tuple[Reference, ...] = ()
    attributes: Mapping[str, Any] = {}
    in_closed_thread: bool = False
    # The markdown that a typed item was read from, if that differs from `text`.
    markdown: str = ""
    # Text to look for in git's history, to find the commit in which it cited its code.
    cited_with: tuple[str, ...] = ()
    # The globs of the files for which it holds, and what breaks it. See `RuleTerms`.
    scope: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    line: int | None = None  # in a document
    status: str = ""  # of a record that is no thread, such as `accepted` or `superseded by PATH`
    elsewhere: str = ""  # what another worktree has made of it, which changes nothing here
    times_restored: int = 0  # how many of its retirements have been undone

    @property
    def origin(self) -> str:
        """`PATH:LINE` or `commit ID`. Empty for what is in a thread or the ledger."""
        if self.source == HISTORY:
            return f"commit {self.thread}"
        return f"{self.path}:{self.line}" if self.line else ""

    @property
    def store(self) -> str:
        """The label of the store that has it. Empty for this checkout."""
        return store_label(self.thread, self.path)

    @property
    def is_volunteered(self) -> bool:
        """False for what only an answer to a question may quote."""
        return not self.origin or (self.stands and "quiet" not in self.attributes)

    @property
    def stands(self) -> bool:
        return self.state == "standing"

    @property
    def disputed(self) -> bool:
        return bool(self.disputes)

    @property
    def retired(self) -> bool:
        return self.state == "lapsed" and bool(self.settled_by)

    @property
    def is_withdrawn(self) -> bool:
        """Corrected or retired, as opposed to having run its course."""
        return self.state == "corrected" or self.retired

    @property
    def is_bookkeeping(self) -> bool:
        """Such as "resumed" or a confirmation, which would crowd out the rest."""
        return self.text == RESUMED or not _BOOKKEEPING.isdisjoint(self.attributes)

    @property
    def is_repeat(self) -> bool:
        """Whether its text is also the thread's title or status, or part of an entry."""
        is_part = "in_entry" in self.attributes and "cut_from_entry" not in self.attributes
        return self.kind in ("title", "status") or is_part

    @property
    def is_rule(self) -> bool:
        """Its author called it one, as opposed to a sentence that merely reads like one."""
        if self.entry:
            return self.kind in ("constraint", "dead-end")
        return self.kind == "rule" or (
            self.kind == "constraint" and self.attributes.get("topic") == "constraint"
        )

    @property
    def has_file_flag(self) -> bool:
        return "file" in self.attributes and "confirms" not in self.attributes

    @property
    def rank(self) -> int:
        """From 0 for a constraint to 9. The lower, the sooner it is shown beside its code."""
        rank = _RANKS.get(self.kind, 9 if self.in_closed_thread else 8)
        return min(rank, BINDING) if self.has_file_flag or self.scope else rank

    @property
    def words(self) -> str:
        """Equal for two statements that say the same."""
        return plain_words(self.text)

    @property
    def name(self) -> str:
        """`entry 3`, or the id of an item typed by hand."""
        return f"entry {self.entry}" if self.entry else self.id

    @property
    def fate(self) -> str:
        """Why it no longer stands, such as `corrected by entry 3`. Empty if it does."""
        if not self.settled_by:
            return "" if self.stands else self.status or self.state
        return f"{_SETTLED_AS[self.state]} entry {' and '.join(map(str, self.settled_by))}"

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever it is quoted."""
        if self.origin:
            return [self.status] if not self.stands or "superseded" in self.status else []
        superseded = supersession(self.thread, self.superseded_by)
        elsewhere = store_caveat(self.thread, self.path) or self.elsewhere
        return list(filter(None, [self.fate, "disputed" * self.disputed, superseded, elsewhere]))

    def to_json(self) -> dict[str, object]:
        names = ("source", "thread", "path", "id", "entry", "kind", "text", "heading", "date")
        return {
            **{name: getattr(self, name) for name in (*names, "author", "state", "disputed")},
            "superseded_by": self.superseded_by,
            **({"line": self.line, "status": self.status} if self.origin else {}),
            **({"store": self.store} if self.store else {}),
            "settled_by": list(self.settled_by),
            "citations": list(map(str, self.citations)),
            "applies_to": list(self.scope),
            "checks": [{"check": name, "value": value} for name, value in self.checks],
            "attributes": dict(self.attributes),
        }


class Disagreement(NamedTuple):
    """`answers` to one question, `corrections` of one statement or `resolutions` that differ."""

    kind: str
    subject: Statement | None
    sides: list[Statement]

    def described(self, subject: str | None) -> str:
        """Such as `different answers to entry 3`."""
        if self.kind == "resolutions":
            return "different resolutions"
        relation = "to" if self.kind == "answers" else "of"
        return f"different {self.kind} {relation} {subject or 'one question'}"


def disagreements(statements: Iterable[Statement]) -> list[Disagreement]:
    """Those among the statements of one thread."""
    by_id = {one.id: one for one in statements}
    sides: dict[tuple[str, str], list[Statement]] = {}
    for statement in by_id.values():
        for dispute in statement.disputes:
            sides.setdefault(dispute, []).append(statement)
    return [Disagreement(kind, by_id.get(about), each) for (kind, about), each in sides.items()]


def replacements(statement: Statement, statements: Iterable[Statement]) -> list[Statement]:
    """The entries of its thread that settle it: its last corrections, say, or its answers."""
    return [one for one in statements if one.entry in statement.settled_by]


def split_place(text: str) -> tuple[str, Span | None]:
    """The name and lines of `PATH[:LINE[-LINE]]`."""
    parts = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", text)
    return (parts[1], (int(parts[2]), int(parts[3] or parts[2]))) if parts else (text, None)


def plain_words(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def supersession(thread_id: str, superseded_by: str | None) -> str:
    """`superseded by ID`, or `superseded` for a thread that says so of itself. Else empty."""
    if not superseded_by:
        return ""
    return "superseded" + f" by {one_line(superseded_by, 80)}" * (superseded_by != thread_id)


def joined(*facts: str | None) -> str:
    """The facts that are known, with commas between them."""
    return ", ".join(filter(None, facts))
