"""`Citation`: one thing that a thread says about one place in the code."""

import time

from gitthreads.knowledge.statement import Reference, Span, Statement, joined
from gitthreads.text import one_line

_NOT_IN_JSON = ("statement", "reference", "subject", "before")
CHANGING = "you are changing this"
CURRENT, CHANGED, GONE, UNKNOWN = "current", "changed", "gone", "unknown"


class Citation:
    """`path` and `lines` say where the code is now, and `cited_as` where it was.

    `state` is current, changed, gone or unknown. `entry` is a number, or None for text typed by
    hand outside the entries. `outdated` is true if the code changed or went after it was cited.
    """

    def __init__(self, statement: Statement, reference: Reference, path: str) -> None:
        self.statement = statement
        self.reference = reference
        self.id = statement.id
        self.thread = statement.thread
        self.thread_path = statement.path
        self.entry: int | None = statement.entry or statement.attributes.get("in_entry")
        self.entry_id: str | None = (
            statement.id if statement.entry else statement.attributes.get("in_entry_id")
        )
        self.origin = statement.origin or None
        self.store = statement.store or None
        self.elsewhere = statement.elsewhere or None
        self.type = statement.type
        self.kind = statement.kind
        self.content = statement.text
        self.date = statement.date
        self.disputed = statement.disputed
        self.superseded_by = statement.superseded_by
        self.cited_as = str(reference)
        self.path = path
        self.lines: Span | None = reference.lines
        self.state = UNKNOWN
        self.outdated = False
        # What outdated it: an edit in the work tree, or a commit, with its time and subject.
        self.uncommitted = False
        self.changed_in: str | None = None
        self.changed_at: int | None = None
        self.subject = ""
        self.before: list[str] = []  # the code as it was cited
        # The globs, if it is here for its scope and not for what it cites.
        self.applies_to: list[str] = []
        self.checks = [{"check": name, "value": value} for name, value in statement.checks]

    @classmethod
    def of_scope(cls, statement: Statement, path: str) -> "Citation":
        """For a path in its scope, which never goes stale."""
        citation = cls(statement, Reference(path), path)
        citation.state, citation.applies_to = CURRENT, list(statement.scope)
        return citation

    @property
    def place(self) -> str:
        """`PATH`, `PATH:LINE` or `PATH:LINE-LINE`."""
        return str(Reference(self.path, self.lines))

    @property
    def described(self) -> str:
        """The place, which says so if the cited lines are no longer to be found."""
        if self.applies_to:
            return " ".join(self.applies_to)
        if self.reference.lines and not self.lines:
            return f"{self.path} (was {self.cited_as})"
        return self.place

    @property
    def cause(self) -> str:
        """Such as `3d ago in 1a2b3c4`. Empty if no commit is known to have outdated it."""
        return when(self.changed_in, self.changed_at or 0) if self.changed_in else ""

    @property
    def source(self) -> str:
        """Where and when it is said, with any caveat: `gateway entry 3, 2026-05-01, disputed`."""
        if self.kind == "rule":
            return joined(f"review rule {self.id}", self.store and f"of {self.store}")
        name = f"entry {self.entry}" if self.entry else self.id
        where = one_line(self.statement.origin) or f"{one_line(self.thread, 70)} {name}"
        return joined(where, self.date, *self.statement.caveats)

    def to_json(self) -> dict[str, object]:
        left_out = (*_NOT_IN_JSON, *(k for k in ("store", "elsewhere") if not vars(self)[k]))
        return {k: v for k, v in vars(self).items() if k not in left_out}

    def __repr__(self) -> str:
        return f"Citation({self.thread!r}, {self.entry}, {self.place!r}, {self.state!r})"


def when(commit: str, seconds: int) -> str:
    from gitthreads.times import format_span  # a silent file hook loads this module, and not that

    return f"{format_span(time.time() - seconds)} ago in {commit[:7]}"
