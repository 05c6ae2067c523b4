"""`diff` and `verify` for a person at a terminal."""

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gitthreads.branches.report.layout import ReportItem, ReportLayout
from gitthreads.cli.render.output import console
from gitthreads.text import one_line, printable, visible

_LEVELS = {"error": "red", "warning": "yellow"}
_DETAILS = {"warning": "bold yellow", "hit": "dim", "was": "dim"}


def print_layout(layout: ReportLayout) -> None:
    screen = console()
    summary = Text(one_line(layout.summary), "bold")
    summary.highlight_regex("^Failed:", "red")
    summary.highlight_regex("^Verified:", "green")
    screen.print(summary)
    for title, items in layout.groups.items():
        if items:
            screen.print(Text(f"\n{title}", "bold cyan"))
        for item in items:
            for part in _parts(item):
                screen.print(part)


def _parts(item: ReportItem) -> list[RenderableType]:
    style = _LEVELS.get(item.level or "", "green")
    verb = f"{item.verb} " if item.verb else ""
    head = Text.assemble((verb, style), (one_line(item.name), "bold" if verb else style))
    parts: list[RenderableType] = [Padding(head, (0, 0, 0, 2), expand=False)]
    if item.text:
        parts.append(Padding(Text(one_line(item.text)), (0, 0, 0, 4), expand=False))
    if item.details:
        table = Table.grid(padding=(0, 1, 0, 0))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")  # a command is never cut
        for label, text, command in item.details:
            shown = printable(visible(text)) if command else one_line(text)
            look = _DETAILS.get(label, "")
            table.add_row(Text(f"{label}:" if label else "", look or "cyan"), Text(shown, look))
        parts.append(Padding(table, (0, 0, 0, 4), expand=False))
    return parts
