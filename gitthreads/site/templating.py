"""Jinja, set up so that every value in a template is masked and escaped."""

from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gitthreads import times
from gitthreads.briefing.digest import size_of
from gitthreads.model import Wait
from gitthreads.site.links import SiteLinks
from gitthreads.site.markdown import Markdown
from gitthreads.text import plural, printable, shell_word

_LABELS = {
    "in_progress": "In progress",
    "dead-end": "Dead end",
    "next": "Next step",
    "outdated": "Changed or gone",
    "7d": "The last 7 days",
    "30d": "The last 30 days",
}


def environment(project: str, links: SiteLinks) -> Environment:
    templates = Environment(
        loader=PackageLoader("gitthreads.site"),
        autoescape=True,
        finalize=_finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    markdown = Markdown(links)
    built = times.now()
    templates.globals |= {"project": project, "links": links, "root": ""}
    templates.globals["built"] = f"{_day(built.date().isoformat())}, {built:%H:%M %Z}"
    templates.filters |= {
        "markdown": markdown.block,
        "line": markdown.line,
        "shown": printable,
        "day": _day,
        "label": lambda name: _LABELS.get(name, name.capitalize()),
        "plural": plural,
        "size": size_of,
        "deadline": _deadline,
        "shell_word": shell_word,
    }
    return templates


def _finalize(value: object) -> object:
    return value if isinstance(value, Markup) else printable("" if value is None else str(value))


def _deadline(wait: Wait) -> str:
    due = wait.deadline
    return f"{due.day} {due:%b %Y, %H:%M}" if due else "at a time that cannot be read"


def _day(written: str | None) -> str:
    if not (found := times.find_date(written)):
        return "undated"
    day = date.fromisoformat(found)
    return f"{day.day} {day:%b %Y}"
