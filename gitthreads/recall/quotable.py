"""A thread in the index, as search and recall may quote it: masked, and each line labelled."""

from gitthreads.index.index import Index
from gitthreads.knowledge.statement import Statement, joined, supersession
from gitthreads.secrets import mask
from gitthreads.text import store_caveat


class Quotable:
    """`lines` are the statements, those that make the better quote first, then any other text."""

    def __init__(self, index: Index, file: int) -> None:
        [self.fields] = index.fields("file = ?", file)
        content = index.content(file)
        safe = mask if content.has_secret else str
        self.id: str = self.fields["id"]
        self.path: str = self.fields["path"]
        self.title = self.fields["title"] = safe(self.fields["title"])
        self.names, self.tags = safe(content.names), safe(content.tags)
        self.statements = content.statements
        # Set for a document's record or a commit, all of whose statements share one status.
        self.first = first = next((one for one in self.statements[:1] if one.origin), None)
        self.origin = first and (self.id if first.line else first.origin)
        self.superseded_by = (
            first.superseded_by if first else index.successors.of(self.id, self.fields["created"])
        )
        self.caveat = first.status if first else supersession(self.id, self.superseded_by)
        self.caveat = joined(self.caveat, store_caveat(self.id, self.path))
        if content.has_secret:  # what was typed by hand is masked already
            self.statements = [one._replace(text=mask(one.text)) for one in self.statements]
        said = (one for one in self.statements if one.kind not in ("title", "status"))
        self.lines = sorted(
            said, key=lambda s: (s.kind != "resolution", "context" not in s.attributes)
        )
        # A field that repeats the thread's name is nothing to quote.
        other = (safe(text) for text in content.other_text if text not in content.names)
        self.lines += [Statement("", self.id, self.path, "", "text", text) for text in other]


def label_of(line: Statement) -> str:
    """Its kind, or for plain text the name of its section."""
    if line.kind == "next" and line.state == "done":
        return "finished step"
    if line.kind == "resolution" and line.state == "lapsed":
        return "resolution, since reopened"
    if line.kind != "note" or line.entry:
        return line.kind
    return "context" if "context" in line.attributes else line.attributes.get("section") or "text"


def mark_of(line: Statement) -> str:
    """Empty, or a space and the caveats that neither its label nor its thread's heading gives."""
    is_in_label = (
        bool(line.origin) or line.state == "done" or label_of(line) == "resolution, since reopened"
    )
    marks = ["" if is_in_label else line.fate, "disputed" * line.disputed, line.elsewhere]
    return "".join(f" [{mark}]" for mark in marks if mark)
