"""The records in a document: one for a whole file, or one for each of its decisions or lines."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from gitthreads import times
from gitthreads.citations.mentions import find_mentions
from gitthreads.errors import FileError
from gitthreads.formats.encoding import decode
from gitthreads.formats.markdown.outline import Heading
from gitthreads.git.repository import Repository
from gitthreads.index.source import Content, Record
from gitthreads.knowledge.statement import Reference, Statement
from gitthreads.knowledge.successors import PARTLY_SUPERSEDED, SUPERSEDED, with_status
from gitthreads.sources.documents.options import turned_down
from gitthreads.sources.documents.passages import Page, Passage, plain
from gitthreads.sources.documents.places import DECISIONS, INSTRUCTIONS, LOG, MULCH, USUAL
from gitthreads.sources.documents.status import (
    ACCEPTED,
    STATUS,
    Standing,
    file_alias,
    numbered,
    read_standing,
)
from gitthreads.sources.plain_record import plain_record

_TEMPLATE_FILE = (
    r"(?i)(?:.*/)?(?:templates?/.*|(?:[-._0xn]|m?adr|decision|record)*template[^/]*"
    r"|[-.\d_]*(?:adr.)?template\.\w+)"
)
_INDEX_FILE = r"(?i)(?:.*/)?_?(?:readme|index|toc|summary|contributing)\.\w+"
_TEMPLATE_TITLE = (
    r"(?i)^\W*(?:(?:adr|decision|entry|record) )*(?:template|format)\W*$"
    r"|^\W*(?:adr ?|[a-z]{1,8}-)?(?:N{3,}|X{3,}|YYYY)\b"
    r"|^[^a-z]*(?:adr)?[^a-z]*(?:[\[{<][^\]}>]*[\]}>]|(?:short |decision )?title)$"
)
_DECISION = r"(?:the |our )?decisions?(?: outcome| made)?|chosen option|outcome|proposal|決定|决策"
_REASON = r"rationale|reasons?|reasoning|why|justification"
_CONTEXT = r"context\b.*|problem\b.*|background"
_NEWS = r"(?i)^\W*\w+\W*$|\d{4}|super[sc]e|replace[sd]|amend|deprecated"
_DATE = r"date|decided|created|recorded at"
_LINKS = ("supersedes", "replaces", "superseded by", "replaced by")
_DECISION_CHARACTERS = 1200
_NOUNS = {INSTRUCTIONS: "instruction file", "decision": "decision"}
_MULCH_KINDS = {"decision": "decision", "failure": "dead-end"}
_MULCH_TEXTS = ("content", "description", "rationale", "resolution")


def read_document(repository: Repository, source: str, path: str, kind: str, data: bytes) -> Record:
    reader = _Reader(repository, source, path, kind)
    if re.fullmatch(_TEMPLATE_FILE, path):
        return Record(Content([]))
    text = decode(data, path).text
    records = list(reader.mulch(text) if kind == MULCH else reader.markdown(text, kind))
    return Record(Content([]), errors=reader.errors[:1], parts=records)


class _Reader:
    def __init__(self, repository: Repository, source: str, path: str, kind: str) -> None:
        self._repository = repository
        self._source = source
        self._path = path
        self._folder, self._name = posixpath.split(path)
        self._place = path if kind == LOG else _usual_folder(path) or self._folder or path
        self.errors: list[FileError] = []

    def markdown(self, text: str, kind: str) -> Iterator[Record]:
        page = Page(text, self._path)
        top = next((one for one in page.headings[:1] if one.level == 1), None)
        front, stem = page.front, self._name.rpartition(".")[0]
        title = plain(top.text if top else "".join(_texts(front.get("title"))) or stem)
        line = top.at + 1 if top else 1
        logged = [] if kind == INSTRUCTIONS else _logged(page, is_log=kind == LOG)
        if kind == LOG or len(logged) > 1:
            for heading, passages in logged:
                yield from self._decision(
                    plain(heading.text), heading.at + 1, passages, {}, self._path
                )
            rows = [] if logged else list(filter(None, map(_listed, page.passages)))
            for row in rows:
                yield from self._decision(row[0].value[:100], row[0].line, row, {}, self._path)
            if logged or rows:
                return
        if kind != INSTRUCTIONS and re.fullmatch(_INDEX_FILE, self._path):
            if not (kind == DECISIONS and _is_decision(page.passages, front, also_status=True)):
                return
            stem = posixpath.basename(self._folder)  # a folder for each record
        is_numbered = kind == DECISIONS and re.match(r"(?i)(?:adr\W?)?[0-9]", stem)
        may_decide = kind != INSTRUCTIONS and _is_decision(
            page.passages, front, also_status=kind != DECISIONS
        )
        if is_numbered or may_decide:
            yield from self._decision(title, line, page.passages, front, self._folder, stem)
        elif page.passages:
            yield from self._notes(title, line, page, is_quiet=kind == DECISIONS)

    def mulch(self, text: str) -> Iterator[Record]:
        for line, written in enumerate(text.split("\n"), 1):
            try:
                fields = json.loads(written.strip() or "{}")
                said = [one for key in _MULCH_TEXTS for one in _texts(fields.get(key))]
            except (ValueError, AttributeError, RecursionError):
                hint = "fix the line, or remove it"
                self.errors += [
                    FileError("not a JSON object", path=self._path, line=line, hint=hint)
                ]
                continue
            if not said:
                continue
            title = "".join(_texts(fields.get("title") or fields.get("name")))
            kind = _MULCH_KINDS.get(type := str(fields.get("type")), "note")
            said = [title, *said] if kind == "decision" else said
            text = " ".join(one if one[-1:] in ".!?" else f"{one}." for one in said if one)
            files = _texts(fields.get("files"))
            statement = self._statement(line, kind, text, section=type)
            cited = (*map(Reference, files), *statement.citations)
            yield self._record(
                title or f"{self._name.partition('.')[0]} {type}",
                line,
                [statement._replace(citations=cited)],
                {"date": fields.get("recorded_at"), "tags": fields.get("tags")},
                Standing(
                    "archived" if fields.get("status") == "archived" else "",
                    None,
                    [(f"mulch#{name}", False) for name in _texts(fields.get("supersedes"))],
                ),
                [f"mulch#{fields.get('id')}"],
            )

    def _decision(
        self,
        title: str,
        line: int,
        passages: list[Passage],
        front: dict[str, Any],
        scope: str,
        stem: str = "",
    ) -> Iterator[Record]:
        """`stem` names a record that has a file to itself."""
        prose = [one for one in passages if not one.is_code]
        stating = [one for one in prose if _gives(one, STATUS, line)]
        # After the first, prose such as "Rejected ideas are below" gives no status.
        stating[1:] = [
            one for one in stating[1:] if one.is_item or re.search(_NEWS, plain(one.text))
        ]
        written = [*_texts(front.get("status")), *(_value(one, STATUS) for one in stating)]
        is_blank = any(re.search(r"(?i)propos\w+ ?[|/] ?\w|^[{<]", one) for one in written)
        if is_blank or re.search(_TEMPLATE_TITLE, title):
            return
        written += [f"{key} {name}" for key in _LINKS for name in _texts(front.get(key))]
        standing = read_standing(written, prose, self._path, scope)
        dating = [one for one in prose if _gives(one, _DATE, line)]
        deciding = [one for one in prose if one.is_about(_DECISION)]
        # Subsections, such as MADR's consequences, follow the decision itself.
        depth = min((len(one.under) for one in deciding), default=0)
        deciding = [one for one in deciding if len(one.under) == depth and one not in stating]
        deciding += [one for one in prose if one.is_about(_REASON) and one not in deciding]
        rest = [one for one in prose if one not in (*stating, *dating)]
        said, deciding = _opening(deciding or ([] if stem else rest))
        statements = [
            self._statement(deciding[0].line if said else line, "decision", said or title)
        ]
        used = {one.line for one in (*deciding, *dating)}
        used |= {one.line for one in stating if len(one.value.split()) < 3}
        statements += self._others(passages, used, said)
        dates = [*(one.value for one in dating), stem or title, *written]
        aliases = [numbered(stem or title, scope), stem and file_alias(self._path)]
        front = {"date": next(filter(times.find_date, dates), None)} | front
        yield self._record(title, line, statements, front, standing, filter(None, aliases))

    def _notes(self, title: str, line: int, page: Page, is_quiet: bool) -> Iterator[Record]:
        statements = self._others(page.passages, set(), "")
        written = [f"{key} {name}" for key in _LINKS for name in _texts(page.front.get(key))]
        written += [one for one in _texts(page.front.get("status")) if one == SUPERSEDED]
        standing = read_standing(written, [], self._path, self._folder)
        aliases = [file_alias(self._path)]
        if statements:
            yield self._record(title, line, statements, page.front, standing, aliases, is_quiet)

    def _others(self, passages: list[Passage], used: set[int], decision: str) -> list[Statement]:
        """The dead ends, and every passage that is in no other statement."""
        found = []
        for own, text in turned_down(passages, decision):
            found.append(self._statement(own[0].line, "dead-end", text))
            used |= {one.line for one in own}
        for one in passages:
            if one.line not in used:
                section = one.under[-1].text if one.under and one.under[-1].level > 1 else ""
                text = one.text if one.is_code else plain(one.text)
                note = self._statement(one.line, "note", text, section=plain(section).lower())
                found.append(note._replace(citations=()) if one.is_code else note)
        return sorted(found, key=lambda one: one.line or 0)

    def _statement(self, line: int, kind: str, text: str, section: str = "") -> Statement:
        """A note cites only what is plainly a file's path, since documents name so much."""
        cited = find_mentions(self._repository, text, self._folder)
        is_plain = kind == "note"
        return Statement(
            self._source,
            thread="",
            path=self._path,
            id=f"line-{line}",
            kind=kind,
            text=text,
            line=line,
            citations=tuple(
                one for one in cited if not is_plain or re.search(r"/.*\.\w+$", one.name)
            ),
            attributes={"section": section[:40]} if section else {},
        )

    def _record(
        self,
        title: str,
        line: int,
        statements: list[Statement],
        front: dict[str, Any],
        standing: Standing,
        aliases: Iterable[str],
        is_quiet: bool = False,
    ) -> Record:
        name = f"{self._path}:{line}"
        dates = (text for key in ("date", "created") for text in _texts(front.get(key)))
        date = next(filter(None, map(times.find_date, (*dates, self._name))), None)
        globs = (text for key in ("files", "paths") for text in _texts(front.get(key)))
        scope = tuple(glob.strip().removeprefix("./") for text in globs for glob in text.split(","))
        statements[:1] = [one._replace(scope=scope) for one in statements[:1]]
        stands = standing.status in ("", ACCEPTED, PARTLY_SUPERSEDED)
        statements = [
            with_status(
                one._replace(thread=name, date=date), standing.status, standing.successor, stands
            )
            for one in statements
        ]
        if self._source == INSTRUCTIONS:  # `why` is for what the agent does not have already
            statements = [one._replace(citations=(), scope=()) for one in statements]
        record = plain_record(
            title,
            statements,
            place="" if self._source == INSTRUCTIONS else self._place,
            noun=_NOUNS.get(self._source) or _NOUNS.get(statements[0].kind, "note"),
            tags=_texts(front.get("tags")),
            other_text=_texts(front.get("symptoms")),
            is_quiet=is_quiet,
        )
        # What was only proposed, or turned down, retires nothing.
        claims = standing.supersedes if stands or standing.status == SUPERSEDED else []
        by = self._path if file_alias(self._path) in (aliases := list(aliases)) else name
        return record._replace(
            content=record.content._replace(aliases=aliases),
            facts={
                **record.facts,
                "replaces": [(*claim, by) for claim in claims if claim[0] not in aliases],
            },
        )


def _logged(page: Page, *, is_log: bool) -> list[tuple[Heading, list[Passage]]]:
    """The sections that are each a record, with what is in them."""
    sections: dict[Heading, list[Passage]] = {}
    for passage in page.passages:
        for at, heading in enumerate(passage.under, 1):
            sections.setdefault(heading, []).append(passage._replace(under=passage.under[at:]))

    def is_record(heading: Heading) -> bool:
        own = [one for one in sections[heading] if len(one.under) < 2]
        is_part = re.fullmatch(f"{_DECISION}|{STATUS}|{_CONTEXT}|{_REASON}", heading.name)
        says_so = any(
            _gives(one, f"{STATUS}|{_DECISION}" if is_log else STATUS, 0) for one in own
        ) and (is_log or _is_decision(own, {}, also_status=False))
        is_numbered = re.match(r"(?i)\W*(?:adr ?|[a-z]{1,8}-|#)?[0-9]+\b", heading.text)
        return not is_part and bool(says_so or (is_log and is_numbered))

    def has_parts(heading: Heading) -> bool:
        names = (one.under[0].name if one.under else one.field for one in sections[heading])
        return any(re.fullmatch(f"{STATUS}|{_DECISION}", name) for name in names)

    found: list[Heading] = []
    for heading in filter(is_record, sections):
        last = found[-1] if found else heading
        is_inside = last.index and last.at < heading.at < last.end and has_parts(last)
        found += [] if is_inside else [heading]
    # A title, or a year, may be above the records.
    found = [
        one for one, after in zip_longest(found, found[1:]) if not after or after.at >= one.end
    ]
    if is_log and not found:
        found = [heading for heading in sections if heading.level == 2]
        found = [one for one in found if not re.search("index|contents|how to|about", one.name)]
    return [(heading, sections[heading]) for heading in found]


def _listed(passage: Passage) -> list[Passage]:
    """A record that is a row of a table, or a dated or numbered item, as fields."""
    is_numbered = passage.is_item and re.match(r"\W*(?:\d{4}-\d\d-|[A-Z]{1,8}-?\d)", passage.text)
    cells = {"decision": plain(passage.text)} if is_numbered else passage.cells
    fields = sorted(cells.items(), key=lambda cell: cell[0] != "decision")
    return [
        passage._replace(text=f"{name}: {value}", under=(), field=name, value=value)
        for name, value in (fields if cells.get("decision") else ())
    ]


def _is_decision(passages: list[Passage], front: dict[str, Any], *, also_status: bool) -> bool:
    has_status = "status" in front or any(_gives(one, STATUS, 0) for one in passages)
    decides = any(one.is_about(_DECISION) for one in passages)
    return decides and has_status if also_status else decides or has_status


def _gives(passage: Passage, names: str, line: int) -> bool:
    """Whether it is such a field near the top of its record, or in such a section."""
    above = [heading for heading in passage.under if heading.at >= line]
    if above and re.fullmatch(names, above[-1].name):
        return not passage.is_code
    is_near = len(above) < 2 and not any(re.search("option|altern", one.name) for one in above)
    return is_near and bool(re.fullmatch(names, passage.field))


def _value(passage: Passage, names: str) -> str:
    return passage.value if re.fullmatch(names, passage.field) else passage.text


def _opening(passages: list[Passage]) -> tuple[str, list[Passage]]:
    """The first of them as one text, and those that it holds."""
    text = ""
    used: list[Passage] = []
    for one in passages:
        if len(text) > _DECISION_CHARACTERS:
            break
        gap = "; " if one.is_item and used and used[-1].is_item and text[-1].isalnum() else " "
        text += gap + plain(one.value if one.field == "decision" else one.text)
        used.append(one)
    return text.strip(), used


def _usual_folder(path: str) -> str:
    found = (f"/{path}".partition(f"/{place}") for place in USUAL if place[-1] == "/")
    return next((f"{before}{place}"[1:-1] for before, place, _ in found if place), "")


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [one for one in values if isinstance(one, str) and one.strip()]
