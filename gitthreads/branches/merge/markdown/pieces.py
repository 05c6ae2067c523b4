"""A markdown thread split into pieces that are merged separately."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from gitthreads import times
from gitthreads.branches.identity import written_entries
from gitthreads.branches.merge.three_way import numbered
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.formats.markdown.layout import holds_sessions
from gitthreads.formats.markdown.outline import Heading
from gitthreads.formats.markdown.prose import write_prose
from gitthreads.model import Entry, standing_resolutions

# A Session heading's line, and how many identical headings come right before it.
Session = tuple[str, int]


@dataclass
class BodyPiece:
    """An entry, a question or a run of prose, with the blank lines before it.

    Prose has no id, so its key is that of the piece or heading before it.
    """

    kind: str
    key: Hashable
    lines: list[str]
    gap: list[str] = field(default_factory=list)
    session: Session | None = None
    session_gap: list[str] = field(default_factory=list)
    entry: Entry | None = None
    struck: bool = False
    starts_session: bool = False

    @property
    def day(self) -> str:
        return (times.find_date(self.session[0]) if self.session else None) or ""


@dataclass
class Section:
    """`lines` is all of it, from the heading to the last line that is not blank."""

    lines: list[str]
    gap: list[str]
    pieces: list[BodyPiece]
    holds_sessions: bool = False
    # The text that closing copied to the end of the section, which `pieces` leaves out.
    copies: dict[Entry, list[str]] = field(default_factory=dict)


class SplitBody:
    """What follows the header. `lines` is the document's, with the same numbering."""

    def __init__(self, document: MarkdownDocument, lines: list[str], start: int) -> None:
        self._document = document
        self._lines = lines
        outline = document.outline
        entries = numbered(written_entries(document.thread))
        self._entries = dict(zip(sorted(outline.entries), entries, strict=True))
        asked = numbered(question.text for question in document.questions)
        self._questions = {
            question.at: (key, question)
            for key, question in zip(asked, document.questions, strict=True)
        }
        headings = [heading for heading in document.sections if heading.at >= start]
        ends = [*(heading.at for heading in headings), len(lines)]
        last = outline.last_text(start, ends[0])
        self.header = Section(lines[start:last], [], self._pieces(start, last, set()))
        self.sections: dict[Hashable, Section] = {}
        self.resolution_key: Hashable = None
        keys = numbered(heading.name for heading in headings)
        for key, heading, end in zip(keys, headings, ends[1:], strict=True):
            gap, last = lines[last : heading.at], outline.last_text(heading.at, end)
            self.sections[key] = self._section(heading, last, gap)
            if heading is document.section("resolution"):
                self.resolution_key = key
        self.ending = lines[last:]

    def _section(self, heading: Heading, end: int, gap: list[str]) -> Section:
        section = Section(self._lines[heading.at : end], gap, [], holds_sessions(heading))
        if heading is self._document.section("resolution"):
            end = self._take_copies(section, heading.at, end)
        sessions = {
            inner.at
            for inner in (self._document.outline.headings if section.holds_sessions else ())
            if heading.at < inner.at < end
            and (times.find_date(inner.text) or inner.name.startswith("session"))
        }
        section.pieces = self._pieces(heading.at + 1, end, sessions)
        return section

    def _take_copies(self, section: Section, start: int, end: int) -> int:
        for resolution in reversed(standing_resolutions(self._document.thread.entries)):
            for allow_fences in (True, False):
                copy = write_prose(resolution.content, allow_fences=allow_fences)
                at = end - len(copy)
                if at - 1 > start and self._lines[at - 1 : end] == ["", *copy]:
                    section.copies[resolution] = copy
                    end = self._document.outline.last_text(start, at)
                    break
        return end

    def _pieces(self, at: int, end: int, sessions: set[int]) -> list[BodyPiece]:
        lines, outline = self._lines, self._document.outline
        pieces: list[BodyPiece] = []
        session: Session | None = None
        session_gap: list[str] = []
        previous: BodyPiece | None = None  # under the same Session heading
        while True:
            start = next((row for row in range(at, end) if lines[row].strip()), end)
            gap = lines[at:start]
            if start == end or start in sessions:
                if session and previous is None:  # a heading with nothing under it yet
                    pieces.append(
                        BodyPiece(
                            "prose", session, [], [], session, session_gap, starts_session=True
                        )
                    )
                if start == end:
                    break
                repeats = session[1] + 1 if session and session[0] == lines[start] else 0
                session, session_gap, previous, at = (lines[start], repeats), gap, None, start + 1
                continue
            if start in self._entries:
                key, at = self._entries[start], outline.entries[start]
                piece = BodyPiece("entry", key, lines[start:at], entry=key[0])
            elif start in self._questions:
                name, question = self._questions[start]
                at = question.end
                piece = BodyPiece("question", name, lines[start:at], struck=question.struck)
            else:
                marks = (self._entries, self._questions, sessions)
                stops = (row for row in range(start, end) if any(row in found for found in marks))
                at = outline.last_text(start, next(stops, end))
                follows = previous.key if previous else session
                piece = BodyPiece(
                    "prose", follows, lines[start:at], starts_session=previous is None
                )
            piece.gap, piece.session, piece.session_gap = gap, session, session_gap
            pieces.append(previous := piece)
        keys = numbered((piece.kind, piece.key) for piece in pieces)
        for piece, distinct in zip(pieces, keys, strict=True):
            piece.key = distinct
        return pieces


def by_key(pieces: Sequence[BodyPiece], known: Iterable[BodyPiece]) -> dict[Hashable, BodyPiece]:
    """The pieces by key. Prose takes the key that the same text has in another version.

    That way it is still recognised after a merge has inserted an entry before it.
    """
    by_text: dict[tuple[object, ...], list[Hashable]] = {}
    for piece in known:
        if piece.kind == "prose" and piece.lines:
            by_text.setdefault((piece.day, *piece.lines), []).append(piece.key)
    adopted: dict[Hashable, Hashable] = {}
    taken: set[Hashable] = set()
    for piece in pieces:
        free = [key for key in by_text.get((piece.day, *piece.lines), ()) if key not in taken]
        if piece.kind == "prose" and free:
            adopted[piece.key] = piece.key if piece.key in free else free[0]
            taken.add(adopted[piece.key])
    result = {}
    for piece in pieces:
        key = adopted.get(piece.key, (piece.key, "new") if piece.key in taken else piece.key)
        result[key] = piece if key == piece.key else replace(piece, key=key)
    return result
