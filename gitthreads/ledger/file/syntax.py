"""Reading one line of a ledger, even one that a formatter wrapped, or saying what is wrong."""

import re
from typing import NamedTuple

from gitthreads.ledger.file import entries
from gitthreads.ledger.file.entries import (
    FIELDS,
    RETIRED_TAG,
    LedgerHit,
    Retired,
    Rule,
    why_invalid,
)
from gitthreads.times import parse_timestamp

_HIT_FORM = "- `({})` `({})` `({})` `({})` PR #({}) ({})(?: — ({}))?"
_HIT_SHAPE = _HIT_FORM.format(*["[^`]*"] * 4, *["[^ ]*"] * 2, ".*")
# A summary this short, with no angle bracket, is always valid. Any other is checked later.
_SUMMARY = f"[^<>{entries.CONTROLS}]{{1,{entries.TEXT_LIMIT // 4}}}|(.*)"
_HIT = re.compile(_HIT_FORM.format(*(form for form, _ in FIELDS.values()), _SUMMARY))
_RULE_SHAPE = "- `([^`]*)` —(?: (.*))?"
_RETIRED_END = r" \*\*Retired ([^ ]*):\*\* (.*)"
CONFLICT_EDGES = ("<<<<<<<", ">>>>>>>")
CONFLICT = "unresolved merge conflict"
# An indented line, or a bullet other than ours. Most ledgers have neither.
SIGN_OF_FORMATTING = r"[\r\n](?:[ \t]|[*+] |-  )"


class LineProblem(NamedTuple):
    """A bad line. The message never quotes it, so it is safe to show to an agent."""

    line: int
    message: str


class BadLine(Exception):
    """The message never quotes the line, so it is safe to show to an agent."""


def looks_like_hit(line: str) -> bool:
    return line.startswith("- `") and re.fullmatch(_HIT_SHAPE, line) is not None


def invisible_character_note(line: str) -> str:
    """A suffix for an error message, if the line holds something like a no-break space."""
    odd = next((char for char in line if not char.isprintable()), None)
    return f" (the line holds the invisible character U+{ord(odd):04X})" if odd else ""


def read_hit(line: str) -> LedgerHit:
    if found := _HIT.fullmatch(line):
        class_name, site, fix, thread, pr, date, summary, unusual = found.groups()
        if parse_timestamp(date) and not (unusual and why_invalid("summary", unusual)):
            return LedgerHit(class_name, site, fix, thread, int(pr), date, summary)
    if found := re.fullmatch(_HIT_SHAPE, line):
        _require(*zip([*FIELDS, "summary"], found.groups(), strict=True))
    raise _format_error(line, "hit", "- `class` `site` `fix` `thread` PR #1 YYYY-MM-DD — summary")


def read_rule(line: str) -> Rule:
    found = re.fullmatch(_RULE_SHAPE, line)
    if not found:
        raise _format_error(line, "rule", "- `class` — text")
    rule = Rule(*found.groups(""))
    _require(("class", rule.class_name), ("rule", rule.text))
    return rule


def read_retired(line: str) -> Retired:
    start, _, rest = line.partition(f" {RETIRED_TAG} ")
    ids, _, end = rest.partition("-->")
    found = re.fullmatch(_RETIRED_END, end)
    if not found:
        form = f"- `class` — text {RETIRED_TAG} ids --> **Retired YYYY-MM-DD:** reason"
        raise _format_error(line, "retired rule", form)
    threads, (date, reason) = tuple(ids.split()), found.groups()
    _require(("date", date), ("reason", reason), *(("thread id", thread) for thread in threads))
    return Retired(*read_rule(start), threads, date, reason)


def _require(*fields: tuple[str, str | None]) -> None:
    for field, value in fields:
        if value is not None and (cause := why_invalid(field, value)):
            raise BadLine(cause)


def _format_error(line: str, kind: str, form: str) -> BadLine:
    if line.startswith((*CONFLICT_EDGES, "=======", "|||||||")):
        return BadLine(CONFLICT)
    return BadLine(f"not a {kind}, which reads: {form}{invisible_character_note(line)}")


def unwrap(written: list[str], lines: list[str]) -> dict[int, int]:
    """Join each wrapped entry in `lines`, the stripped `written`, and give it the usual bullet.

    Returns the first row of each entry that was wrapped, with the row after its last.
    """
    wrapped, first, margin = {}, None, ""
    for row, line in enumerate(lines):
        if bullet := re.match(r"[-*+] +(?=`[^`]*(` (`|—)|`$))", line):
            first, margin = row, written[row][: written[row].index(line)]
            lines[row] = "- " + line[bullet.end() :]
        elif first is None or not line:
            continue
        elif (
            written[row].startswith((margin + "  ", margin + "\t"))
            and not line.startswith(("<!-- adb:", "- `"))
            # A comment that wrapping put first on a line is set off by the next run.
            and (written[row - 1].strip() or _is_cut_retirement(lines[first], line))
        ):
            lines[first] += " " + re.sub(r"^\\(?=[-+#>])", "", line)
            lines[row], wrapped[first] = "", row + 1
        else:
            first = None
    return wrapped


def _is_cut_retirement(start: str, rest: str) -> bool:
    has_tag = RETIRED_TAG in start
    return start.endswith(("-->", "**Retired", ":**")) if has_tag else rest.startswith(RETIRED_TAG)
