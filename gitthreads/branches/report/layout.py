"""The layout that `diff` and `verify` share, and its text, markdown and CI annotation forms."""

import re
from typing import NamedTuple

from gitthreads.formats.markdown.escape import escape_markdown
from gitthreads.text import one_line, visible


class Detail(NamedTuple):
    """A line under an item. A `command` is shown in full, on lines of its own."""

    label: str
    text: str
    command: bool = False


class ReportItem(NamedTuple):
    """`level` is error, warning or notice. An item with none gets no CI annotation."""

    verb: str
    name: str
    text: str
    details: list[Detail]
    level: str | None = None
    path: str = ""
    line: int | None = None


class ReportLayout(NamedTuple):
    summary: str
    groups: dict[str, list[ReportItem]]
    folded: str = ""  # the group that markdown shows only on a click


def as_text(layout: ReportLayout) -> str:
    lines = [one_line(layout.summary)]
    for title, items in layout.groups.items():
        lines += ["", f"{title}:"] if items else []
        for item in items:
            lines.append(f"  {one_line(_headline(item))}")
            lines += [f"    {line}" for line in _detail_lines(item)]
    return "\n".join(lines)


def as_markdown(layout: ReportLayout) -> str:
    lines = [f"**{escape_markdown(layout.summary)}**"]
    for title, items in layout.groups.items():
        is_folded = bool(items) and title == layout.folded
        heading = f"<details><summary>{title} ({len(items)})</summary>"
        lines += ["", heading if is_folded else f"### {title}", ""] if items else []
        for item in items:
            verb = f"**{item.verb}** " if item.verb else ""
            lines.append(
                f"- {verb}{_code(item.name)}{': ' * bool(item.text)}{escape_markdown(item.text)}"
            )
            for label, text, command in item.details:
                lead = f"  - {label}: " if label else "  - "
                if label == "warning":
                    lead = "  - **Warning:** "
                if command:
                    fence = _backticks(text, 3)
                    block = (f"{fence}sh", *visible(text).split("\n"), fence)
                    lines += [lead.rstrip(), *(f"    {line}" for line in block)]
                else:
                    lines.append(lead + escape_markdown(text))
        lines += ["", "</details>"] * is_folded
    return "\n".join([*lines, ""])


def as_annotations(layout: ReportLayout) -> str:
    """GitHub's workflow commands. No line starts with users' text, which could forge one."""
    lines = [one_line(layout.summary)]
    for title, items in layout.groups.items():
        for item in items:
            if item.level:
                facts = {"file": item.path, "line": item.line, "title": f"gitthreads: {title}"}
                listed = ",".join(
                    f"{key}={_encoded(str(value)).replace(':', '%3A').replace(',', '%2C')}"
                    for key, value in facts.items()
                    if value
                )
                message = "\n".join([one_line(_headline(item)), *_detail_lines(item)])
                lines.append(f"::{item.level} {listed}::{_encoded(message)}")
    return "\n".join(lines)


def _headline(item: ReportItem) -> str:
    return f"{item.verb} {item.name}{': ' * bool(item.text)}{item.text}"


def _detail_lines(item: ReportItem) -> list[str]:
    lines = []
    for label, text, command in item.details:
        lead = f"{label}: " if label else ""
        first, *further = visible(text).split("\n") if command else [one_line(text)]
        # The bar keeps a command's later lines from being mistaken for the report's own.
        lines += [lead + first, *(f"{'| ':>{len(lead)}}{line}" for line in further)]
    return lines


def _code(text: str) -> str:
    ticks = _backticks(text, 1)
    space = " " * ("`" in text)
    return f"{ticks}{space}{one_line(text)}{space}{ticks}"


def _backticks(text: str, least: int) -> str:
    """A run of backticks longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _encoded(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
