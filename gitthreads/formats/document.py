"""What every thread format offers: a parsed file, and the changes that can be spliced into it."""

from __future__ import annotations

from functools import cached_property

from gitthreads.errors import FileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gitthreads.formats.encoding import Source
    from gitthreads.model import Entry, Status, Summary, Thread, Wait


class Draft:
    """A thread about to be opened."""

    def __init__(
        self,
        title: str,
        *,
        timestamp: str,
        author: str,
        context: str = "",
        tags: Sequence[str] = (),
        wait: Wait | None = None,
    ) -> None:
        self.title = title
        self.timestamp = timestamp
        self.author = author
        self.context = context
        self.tags = tuple(tags)
        self.wait = wait


class Edit:
    """One write: an entry, and what changes with it. A field set to None is removed."""

    def __init__(
        self,
        entry: Entry,
        *,
        status: Status | None = None,
        tags: Sequence[str] = (),
        fields: dict[str, str | None] | None = None,
    ) -> None:
        self.entry = entry
        self.status = status
        self.tags = tuple(tags)
        self.fields = fields or {}


class Document:
    """A parsed thread file."""

    source: Source
    summary: Summary
    entries: tuple[Entry, ...]

    @cached_property
    def thread(self) -> Thread:
        """Built on demand: a listing of ten thousand threads needs only their summaries."""
        return self._whole()

    def _whole(self) -> Thread:
        raise NotImplementedError

    def question_id(self, number: int) -> str:
        """What an `answers` attribute calls the open question of that number, from 1."""
        raise NotImplementedError

    def apply(self, edit: Edit) -> bytes:
        """The file with the edit spliced in, and every other byte as it was."""
        raise NotImplementedError


def is_conflict_marker(line: str) -> bool:
    return line.startswith(("<<<<<<<", ">>>>>>>")) and line.lstrip(line[0])[:1] in ("", " ", "\r")


def conflict_error(path: str, line: int) -> FileError:
    return FileError(
        "unresolved merge conflict", path=path, line=line, hint="run `gitthreads reconcile`"
    )
