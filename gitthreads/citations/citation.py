"""`Citation`: one thing that a thread says about one place in the code."""

from __future__ import annotations

from gitthreads.citations.reference import Reference
from gitthreads.knowledge.standing import Standing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.citations.reference import Span
    from gitthreads.citations.statements import Statement

CURRENT, CHANGED, GONE, UNKNOWN = "current", "changed", "gone", "unknown"


class Citation:
    """`path` and `lines` say where the code is now, and `cited_as` where it was.

    `state` is current, changed, gone or unknown. `entry` is a number, or None for text typed by
    hand outside the entries. `outdated` is true if the code changed or went after it was cited.
    """

    def __init__(self, statement: Statement, reference: Reference, path: str) -> None:
        thread, entry = statement.thread, statement.entry
        self._statement = statement
        self._reference = reference
        self.thread = thread.id
        self.thread_path = thread.path
        self.entry = entry.number if entry else None
        self.type = entry.type if entry else "note"
        self.kind = statement.kind
        self.content = statement.text
        self.date = (entry.date if entry else None) or thread.last_active_on
        self.cited_as = str(reference)
        self.path = path
        self.lines: Span | None = reference.lines
        self.state = UNKNOWN
        self.outdated = False
        self.superseded_by: str | None = None

    @property
    def entry_id(self) -> str | None:
        return self._statement.entry.id if self._statement.entry else None

    @property
    def disputed(self) -> bool:
        """Whether the entry is one side of a disagreement."""
        thread, entry = self._statement.thread, self._statement.entry
        is_reply = entry and not {"corrects", "answers"}.isdisjoint(entry.attributes)
        return bool(is_reply) and self.entry in Standing(thread).disputed

    @property
    def place(self) -> str:
        """`PATH`, `PATH:LINE` or `PATH:LINE-LINE`."""
        return str(Reference(self.path, self.lines))

    def to_json(self) -> dict[str, object]:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {**fields, "entry_id": self.entry_id, "disputed": self.disputed}

    def __repr__(self) -> str:
        return f"Citation({self.thread!r}, {self.entry}, {self.place!r}, {self.state!r})"
