"""What the index asks of a source, and what it keeps of each of that source's files."""

import marshal
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol
from zlib import adler32, crc32

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Reference, Statement

# The stamp of a file whose content must be looked at, whatever the index says.
UNSETTLED = 0
_CITED = Statement._fields.index("citations")


class Stamps(NamedTuple):
    """For each file a number that changes whenever it does, and what could not be looked at."""

    files: dict[str, int]
    errors: Sequence[FileError] = ()


class Content(NamedTuple):
    """All that a file says. `other_text` is searched too, and is in no statement."""

    statements: list[Statement]
    names: str = ""  # the title and the id
    tags: str = ""
    other_text: Sequence[str] = ()
    has_secret: bool = False  # saves a hook from looking
    aliases: Sequence[str] = ()  # by which another record's fact `replaces` may name this one

    def passages(self) -> list[str]:
        """Each piece of text once."""
        said = (one.markdown or one.text for one in self.statements if not one.is_repeat)
        return list(dict.fromkeys([*said, *self.other_text]))

    def pack(self) -> bytes:
        """marshal takes no named tuple."""
        rows = [tuple(_with_citations_as(tuple, one)) for one in self.statements]
        return packed((rows, *self[1:]))

    @classmethod
    def unpack(cls, data: bytes) -> "Content":
        rows, *others = marshal.loads(data)
        statements = [Statement._make(_with_citations_as(Reference._make, row)) for row in rows]
        return cls(statements, *others)


def _with_citations_as(kind: Callable[[Any], object], row: tuple[Any, ...]) -> tuple[Any, ...]:
    cited = row[_CITED]
    return (*row[:_CITED], tuple(map(kind, cited)), *row[_CITED + 1 :]) if cited else row


class Record(NamedTuple):
    """One file as the index keeps it."""

    content: Content
    # The fields of a `Summary` as plain data, if the file is a thread or reads as one.
    summary: Mapping[str, Any] | None = None
    age: float = 0  # the lower, the more recently it was active
    facts: Mapping[str, object] = {}  # plain data for `Index.facts`
    errors: Sequence[FileError] = ()  # the parts that could not be read
    expires: str | None = None  # a day on which the same bytes will read differently
    parts: Sequence["Record"] = ()  # each is ranked by itself, under the path `PATH#NUMBER`
    weight: float = 1  # what its score counts for in a ranking
    index_row: tuple[bytes, bytes] | None = None  # a key to sort by, and its text in index.json


class Source(Protocol):
    """A place to read from. Each module in `sources/` has these names.

    It may also have `WORKER`, the name of a module that reads a share of a large backlog.
    """

    NAME: str

    def stamps(self, repository: Repository) -> Stamps:
        """It is called before every prompt, so it must be quick."""

    def read_bytes(self, repository: Repository, path: str) -> bytes:
        """All that the record is made from. If that is as it was, `read` is not called."""

    def read(self, repository: Repository, path: str) -> Record | None:
        """Both may raise FileError, which readers then name as a problem."""


def packed(plain_data: Any) -> bytes:
    return marshal.dumps(plain_data)


def digest_of(data: bytes) -> int:
    """It fits an SQLite integer, and is never UNSETTLED."""
    return (crc32(data) << 31 ^ adler32(data) ^ len(data) << 40) & (2**63 - 1) or 1
