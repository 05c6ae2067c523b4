"""Jinja, set up so that every value in a template is masked and escaped."""

from datetime import date
from functools import lru_cache
from zlib import crc32

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from gitthreads import times
from gitthreads.briefing.digest import size_of
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Wait
from gitthreads.site.links import SiteLinks
from gitthreads.site.lists import tag_key
from gitthreads.site.markdown import Markdown, line
from gitthreads.site.thread_page import known
from gitthreads.text import plural, printable, shell_word

_REMEMBERED = 4096  # most values, such as authors and days, come again and again
_LABELS = {
    "in_progress": "In progress",
    "dead-end": "Dead end",
    "next": "Next step",
    "outdated": "Changed or gone",
    "asking": "With open questions",
    "decided": "Decision or constraint",
    "checked": "With a check",
    "forbid": "Forbids",
    "forbid-command": "Forbids running",
    "no-edit": "No edits by hand",
    "requires": "Requires a change in",
    "7d": "The last 7 days",
    "30d": "The last 30 days",
}


def environment(project: str, links: SiteLinks, markdown: Markdown) -> Environment:
    templates = Environment(
        loader=PackageLoader("gitthreads.site"),
        autoescape=True,
        finalize=_finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    built = times.now()
    templates.globals |= {"project": project, "links": links, "root": ""}
    templates.globals["built"] = f"{_day(built.date().isoformat())}, {built:%H:%M %Z}"
    templates.filters |= {
        "markdown": markdown.block,
        "linked": markdown.linked,
        "line": line,
        "said": _said,
        "known": known,
        "tag_key": tag_key,
        "day": _day,
        "label": lambda name: _LABELS.get(name, name.capitalize()),
        "plural": plural,
        "size": size_of,
        "deadline": _deadline,
        "shell_word": shell_word,
    }
    return templates


def versioned(name: str, text: str) -> str:
    """An address that changes with the file, so that no cache gives an old one to a new page."""
    return f"{name}?v={crc32(text.encode()):08x}"


def _said(statement: Statement, limit: int = 240) -> Markup:
    return line(statement.text, limit, literal=bool(statement.entry))


def _finalize(value: object) -> object:
    return value if isinstance(value, Markup) else _shown("" if value is None else str(value))


@lru_cache(_REMEMBERED)
def _shown(text: str) -> Markup:
    return escape(printable(text))


def _deadline(wait: Wait) -> str:
    due = wait.deadline
    return f"{due.day} {due:%b %Y, %H:%M}" if due else "at a time that cannot be read"


@lru_cache(_REMEMBERED)
def _day(written: str | None) -> str:
    if not (found := times.find_date(written)):
        return "undated"
    day = date.fromisoformat(found)
    return f"{day.day} {day:%b %Y}"
