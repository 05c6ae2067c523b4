"""The three kinds of line in a ledger, and what their fields may hold.

They are plain values, equal whatever line they are on, so they can be compared as sets.
`str()` gives the line.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitthreads.ledger.errors import OverBudgetError, RefusedValueError
from gitthreads.text import one_line, without_controls
from gitthreads.times import parse_timestamp

TEXT_LIMIT = 1024
PROMPT_BUDGET = 16_384
RETIRED_TAG = "<!-- gitthreads:retired"

CONTROLS = r"\x00-\x1f\x7f-\x9f"
# field: (pattern, the same in words)
FIELDS = {
    "class": (
        "[a-z][a-z0-9-]{0,47}",
        "1 to 48 lower-case letters, digits and hyphens, starting with a letter",
    ),
    "site": (f"[^`{CONTROLS}]+", "some text with no backtick, tab or control character"),
    "fix": ("[0-9a-f]{7,40}", "7 to 40 lower-case hex digits"),
    "thread id": ("[A-Za-z0-9_=-]{1,256}", "1 to 256 letters, digits, `_`, `=` and `-`"),
    "PR number": ("(?=0*[1-9])[0-9]{1,12}", "a positive whole number of at most 12 digits"),
    "date": ("[0-9]{4}-[0-9]{2}-[0-9]{2}", "a real date, written YYYY-MM-DD"),
}
_CONTROL = re.compile(f"[{CONTROLS}]")


class LedgerHit(NamedTuple):
    """One review finding that was fixed. `thread` is unique in a ledger."""

    class_name: str
    site: str
    fix: str
    thread: str
    pr: int
    date: str
    summary: str | None = None

    def __str__(self) -> str:
        spans = f"`{self.class_name}` `{self.site}` `{self.fix}` `{self.thread}`"
        return f"- {spans} PR #{self.pr} {self.date}{f' — {self.summary}' if self.summary else ''}"


Hit = LedgerHit  # public as `gitthreads.ledger.Hit`; `gitthreads.Hit` is a search result


class Rule(NamedTuple):
    """One line of the checklist. A class has at most one."""

    class_name: str
    text: str

    def __str__(self) -> str:
        return f"- `{self.class_name}` — {self.text}"


class Retired(NamedTuple):
    """A rule taken off the checklist, with the thread ids of the hits its class had by then.

    A hit counts as new when no retirement lists it. Unlike a count or a date, the list stays
    correct through any merge.
    """

    class_name: str
    text: str
    threads: tuple[str, ...]
    date: str
    reason: str

    def __str__(self) -> str:
        tag = " ".join((RETIRED_TAG, *self.threads, "-->"))
        return f"- `{self.class_name}` — {self.text} {tag} **Retired {self.date}:** {self.reason}"


def as_json(fields: Mapping[str, object]) -> dict[str, object]:
    """The fields, with `class_name` under the key that Python cannot spell."""
    return {"class" if key == "class_name" else key: value for key, value in fields.items()}


def why_invalid(field: str, value: str) -> str | None:
    """Why a ledger cannot hold this value, or None. It never quotes the value, which is untrusted.

    A field that is not in FIELDS is a line of text: a summary, a rule or a reason.
    """
    if field in FIELDS:
        pattern, in_words = FIELDS[field]
        fits = re.fullmatch(pattern, value) and (field != "date" or parse_timestamp(value))
        return None if fits else f"the {field} must be {in_words}"
    if not value.strip():
        return f"the {field} is empty"
    if _CONTROL.search(value):
        return f"the {field} must be one line with no tab or control character"
    if "<!--" in value or "-->" in value:
        return f"the {field} must hold no HTML comment marker"
    if (size := len(value.encode("utf-8", "replace"))) > TEXT_LIMIT:
        return f"the {field} is {size:,} bytes, over the limit of {TEXT_LIMIT:,}"
    return None


def accepted(field: str, value: str) -> str:
    """The value as it will be stored, or RefusedValueError."""
    stored = value if field in FIELDS else value.strip()
    cause = why_invalid(field, stored)
    if cause is None and not stored.strip():
        cause = f"the {field} is empty"
    if cause is None and without_controls(stored) != stored:
        cause = f"the {field} must be UTF-8 with no line separator or direction override"
    if cause:
        raise RefusedValueError(f'refused "{one_line(value, 60)}": {cause}')
    return stored


def accepted_hit(hit: LedgerHit) -> LedgerHit:
    """The hit as it will be stored, or RefusedValueError."""
    is_long_id = re.fullmatch("[0-9a-f]{41,}", hit.fix)  # as in a SHA-256 repository
    return LedgerHit(
        accepted("class", hit.class_name),
        accepted("site", hit.site),
        accepted("fix", hit.fix[:40] if is_long_id else hit.fix),
        accepted("thread id", hit.thread),
        int(accepted("PR number", str(hit.pr))),
        accepted("date", hit.date),
        accepted("summary", hit.summary) if hit.summary and hit.summary.strip() else None,
    )


def checklist_size(rules: Iterable[Rule]) -> int:
    """The bytes that these rules take in a prompt."""
    return sum(len(f"{rule}\n".encode()) for rule in rules)


def within_budget(rules: list[Rule], path: str) -> list[Rule]:
    """All the rules, or OverBudgetError: a truncated checklist would be mistaken for the whole."""
    if (size := checklist_size(rules)) > PROMPT_BUDGET:
        raise OverBudgetError(
            f"the checklist is {size:,} bytes, over the prompt budget of {PROMPT_BUDGET:,}",
            path=path,
            hint="shorten some rules, or drop one with `gitthreads ledger retire`",
        )
    return rules
