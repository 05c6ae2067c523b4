"""Labelled values under a title, such as `Status: open`: bold, bulleted or rewrapped."""

import re
from collections.abc import Iterable

from gitthreads import times
from gitthreads.formats.markdown.outline import Outline
from gitthreads.model import Status

_LABEL = re.compile(
    r"(?:^[\s>#]*+(?:[-*+] ++)?+|(?<= [·|•] ))[*_]{0,2}([A-Za-z][A-Za-z _-]{0,19}?)[*_]{0,2} ?[:：]"
    r"(?:[*_]{1,2}(?=\s|$))?\s*+"
)
# Where a formatter that wraps prose has joined a header's lines.
_JOINED = (
    r"(?<!\S)(?:(?:\*\*|__)([A-Z][A-Za-z _-]{0,19}?)(?::(?:\*\*|__)|(?:\*\*|__):)"
    r"|(Status|Tags|Owner|Created|Opened|Started|Date|(?:Last )?[Uu]pdated|Last modified):)"
    r"(?:\s+|$)"
)
_STATUSES = {
    "open": Status.OPEN,
    **dict.fromkeys(("in_progress", "in progress", "in-progress", "active"), Status.IN_PROGRESS),
    **dict.fromkeys(
        ("resolved", "closed", "done", "complete", "completed", "shipped", "superseded"),
        Status.RESOLVED,
    ),
}
_WAS = "; was "
# What may follow a word such as "Done": nothing, a remark set apart, a date, or how and where.
_AFTER_AN_ENDING = (
    r"(?i)[\s*_`]*+(?:$|[^\w\s*`?？/|]|v?\d|(?:on|in|by|as|at|with|via|and|per|since|see|for"
    r"|because|today|yesterday|successfully|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"[a-z]*(?=\.? \d))\b)"
)
# What takes it back: a denial, a condition, a share of the work, or something left to do.
_NOT_ENDED = (
    r"(?i)^\W*+(?:(?:no|nope|not|false|never)\s*+(?:$|[^\w\s])|(?:when|if|after|as soon as)\b"
    r"|(?:by|on|in) (?:next|tomorrow|the end|end of|eo[dw]|(?:mon|tues|wednes|thurs|fri)day))"
    r"|^\W*+(?:(\d+) ?(?:/|of) ?(?!\1\b)\d+(?![\d/])|\d\d? ?%)|^[^\w?？]*+[?？]"
    r"|\b(?:but|except|once|until|unless|pending|awaiting|waiting|needs|yet|still|todo|remaining"
    r"|partly|partially|mostly|almost|nearly|only|reopened|blocked|in progress"
    r"|not (?:\w+ed|done|live|in|on))\b"
)
CREATED = ("created", "opened", "started", "date", "created at", "opened at")
UPDATED = ("last updated", "updated", "updated at", "last update", "last modified")
_READ_LABELS = {"status", "tags", *CREATED, *UPDATED}


class LabelledValue:
    """A value at columns `start` to `end` of line `at`, whose label starts at `label_start`."""

    def __init__(self, at: int, line: str, start: int, end: int, label_start: int = 0) -> None:
        self.at = at
        self.label_start = label_start
        self.wrapped = ""  # what follows on the paragraph's next lines, up to another label
        self.start = start
        self.value = line[start:end].removesuffix("\\").rstrip()
        self.end = start + len(self.value)

    def set_in(self, line: str, value: str) -> str:
        gap = "" if self.value or line[: self.start].endswith(" ") else " "
        return line[: self.start] + gap + value + line[self.end :]


def labelled_values(at: int, line: str) -> list[tuple[str, LabelledValue]]:
    """Each `Label: value` on the line, by its label in lower case."""
    if not (" · " in line or " | " in line or " • " in line):
        label = _LABEL.match(line)
        return [(_name(label), LabelledValue(at, line, label.end(), len(line)))] if label else []
    labels = list(_LABEL.finditer(line))
    ends = [*(label.start() - 3 for label in labels[1:]), len(line)]
    return [
        (_name(label), LabelledValue(at, line, label.end(), end))
        for label, end in zip(labels, ends, strict=False)
    ]


def joined_values(at: int, line: str, start: int) -> list[tuple[str, LabelledValue]]:
    """Each `Label: value` from column `start`, where only a space comes between them."""
    labels = list(re.compile(_JOINED).finditer(line, start)) if ":" in line[start:] else []
    ends = [*(label.start() for label in labels[1:]), len(line)]
    return [
        ((label[1] or label[2]).lower(), LabelledValue(at, line, label.end(), end, label.start()))
        for label, end in zip(labels, ends, strict=False)
    ]


def known_status(written: str | None) -> Status | None:
    """The status that the first word names, if any. "Done when CI is green" names none."""
    if written is None or written in _STATUSES:
        return _STATUSES.get(written or "")
    word = _first_word(written)
    status = _STATUSES.get(word[1].lower()) if word else None
    if word and status is Status.RESOLVED:
        before, after = written[: word.start(1)], written[word.end(1) :].partition(_WAS)[0]
        is_crossed_out = any(mark in before for mark in ("~", "[ ]", "☐", "❌", "✗", "?"))
        if is_crossed_out or not re.match(_AFTER_AN_ENDING, after) or re.search(_NOT_ENDED, after):
            return None
    return status


def with_status(written: str, status: Status) -> str:
    """The status to write in place of `written`. Prose is kept, behind the new word."""
    if written in _STATUSES:
        return status.value
    word = _first_word(written)
    if word and word[1].lower() in _STATUSES:
        before, after = written[: word.start(1)], written[word.end(1) :]
        if after.startswith(_WAS) or not any(char.isalnum() for char in after):
            replaced = before + _in_case_of(word[1], status.value) + after
            if known_status(replaced) is status:  # "Resolved?" would not be
                return replaced
    return f"{status.value}{_WAS}{written}" if written.strip("*_ ") else status.value + written


def with_date(written: str, timestamp: str) -> str:
    """The date to write in place of `written`. It never moves back, and a comment is kept."""
    today = timestamp[:10]
    found = times.locate_date(written)
    if found is None:
        return f"{today} {written}".rstrip()
    day, start, end = found
    if day > today:
        return written
    clock = written[end:] and re.match(
        r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?", written[end:]
    )
    if clock:
        return written[:start] + timestamp + written[end + clock.end() :]
    return written if day == today else written[:start] + today + written[end:]


def _name(label: re.Match[str]) -> str:
    return label[1].lower().replace("_", " ").strip()


def _first_word(written: str) -> re.Match[str] | None:
    return re.match(r"(?i)[\W_]*+(in[ _-]progress|[^\W_]++(?:[-_][^\W_]++)*+)", written)


def _in_case_of(old: str, new: str) -> str:
    if old.isupper():
        return new.upper()
    return new.capitalize().replace("_", " ") if old[0].isupper() else new


def read_header(
    outline: Outline, rows: Iterable[int]
) -> tuple[dict[str, LabelledValue], list[int]]:
    """The values on these rows by their labels, and the rows that hold anything else."""
    lines = outline.lines
    labels: dict[str, LabelledValue] = {}
    joined: dict[str, LabelledValue] = {}
    others = []
    in_header = False  # whether this paragraph began as a header does
    waiting = ""  # a label that ended the last line
    last: LabelledValue | None = None
    for at in rows:
        if not (line := lines[at]):
            in_header, waiting, last = False, "", None
            others.append(at)
            continue
        is_code = at in outline.fenced or line.startswith(("    ", "\t"))
        values = labelled_values(at, line) if not is_code else []
        if values:
            in_header |= values[0][0] in _READ_LABELS or line.startswith(("**", "__"))
        in_header &= bool(line.strip())
        more = []
        if in_header and len(values) < 2 and (not is_code or "-->" in line):
            more = joined_values(at, line, values[0][1].start if values else 0)
        if not in_header or values:
            last = None
        elif last:
            last.wrapped += " " + line[: more[0][1].label_start if more else None].strip()
        is_read = bool(values)
        if in_header and not values:
            rest = line[: more[0][1].label_start if more else None]
            if waiting and (rest[:1].isdigit() or (waiting == "status" and rest[:1].isalpha())):
                (labels if waiting in labels else joined)[waiting] = LabelledValue(
                    at, line, 0, len(rest)
                )
                rest = ""
            is_read = not re.sub(
                r"(<!--)?( ?(uid|thread|\b[0-9a-f]{7,}\b))*( ?-->)?|Last", "", rest
            ).strip()
        elif more:
            first, value = values[0]
            values = [(first, LabelledValue(at, line, value.start, more[0][1].label_start))]
        waiting = ""
        for found, pairs in ((labels, values), (joined, more)):
            for label, value in pairs:
                is_new = label not in labels and label not in found
                waiting = label if is_new and not value.value else ""
                found.setdefault(label, last := value)
                is_read &= label in _READ_LABELS
        if not is_read:
            others.append(at)
    return joined | labels, others
