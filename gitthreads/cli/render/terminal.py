"""Layout and colour for a person at a terminal. Never imported when output is piped."""

import re

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from gitthreads.briefing.digest import size_of
from gitthreads.cli.render.output import console
from gitthreads.model import Status, Summary
from gitthreads.text import one_line, printable

STATUS_STYLES = {Status.IN_PROGRESS: "yellow", Status.OPEN: "cyan", Status.RESOLVED: "green"}
_HIGHLIGHTS = {
    r"^\S.*?(?=: \")": "bold",
    r"^#{1,3} .*": "bold cyan",
    r"^ {0,2}[A-Z][^:]{0,70}:$": "bold cyan",
    r"^(?:  )?[A-Z][a-z ]{2,24}:(?= )|(?<=\| )[A-Z][a-z ]+:": "cyan",
    r"\[decision\]": "magenta",
    r"\[finding\]": "blue",
    r"\[question\]": "yellow",
    r"\[resolution\]": "green",
    r"(?<=\] )\((?:\d{4}-|undated).*\)$|\(entry \d[^()]*\)": "dim",
    r"corrected by entry \d+|past deadline|orphaned|^Unreadable|^broken": "red",
    r"^met\b": "green",
    r"^waiting\b": "cyan",
    r"^untrusted\b": "yellow",
    r"`gitthreads [^`]*`": "bold",
    **{rf"\[{status}\]$": style for status, style in STATUS_STYLES.items()},
}


def print_briefing(text: str) -> None:
    screen = console()
    lines = []
    for line in printable(text).expandtabs(4).split("\n"):
        styled = Text(line)
        for pattern, style in _HIGHLIGHTS.items():
            styled.highlight_regex(pattern, style)
        lines += wrapped(screen, styled)
    screen.print(Text("\n").join(lines))


def print_listing(groups: dict[Status, list[tuple[Summary, str]]], footer: str) -> None:
    screen = console()
    lines = []
    for status, members in groups.items():
        style = STATUS_STYLES[status]
        heading = status.replace("_", " ").capitalize()
        lines.append(Text.assemble((heading, f"bold {style}"), (f" ({len(members)})", "dim")))
        for thread, detail in members:
            lines += _thread_lines(thread, detail, style, min(screen.width, 100))
        lines.append(Text())
    lines = [*lines, Text(footer, "dim")] if footer else lines[:-1]
    if lines:
        screen.print(Text("\n").join(lines))


def _thread_lines(thread: Summary, detail: str, style: str, width: int) -> list[Text]:
    # The id is never cut, since it is what the next command needs.
    name = one_line(thread.id)
    day = thread.last_active_on or "undated"
    facts = f"{size_of(thread)}  {day:>10}"
    gap = width - 2 - cell_len(name) - len(facts)
    first = Text.assemble("  ", (name, style))
    second = Text(f"    {one_line(thread.title)}")
    if thread.tags:
        second.append(f"  {one_line(', '.join(thread.tags))}", "magenta")
    lines = [first, second] if second.plain.strip() != name else [first]
    if gap > 0:
        first.append(" " * gap + facts, "dim")
    else:
        lines.append(Text(f"    {facts}", "dim"))
    # A wait's owner and age get a line of their own, where they are not cut off.
    for part in filter(None, detail.split("; ", 1) if thread.active else [detail]):
        lines.append(Text(f"    {part}", "red" if "past deadline" in part else "dim"))
    for line in lines[1:]:
        line.truncate(width, overflow="ellipsis")
    return lines


def wrapped(screen: Console, line: Text) -> list[Text]:
    """The line wrapped at words, with a hanging indent."""
    if line.cell_len <= screen.width:
        return [line]
    lead = re.match(r" *(?:[-*] |\d+\. )?", line.plain)
    indent = min(lead.end() if lead else 0, screen.width // 2)
    pieces = line[indent:].wrap(screen, screen.width - indent)
    for piece in pieces:
        piece.rstrip()
    return [line[:indent] + pieces[0], *(Text(" " * indent) + piece for piece in pieces[1:])]
