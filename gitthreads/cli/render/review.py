"""`gitthreads pr` for a person at a terminal."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from gitthreads.cli.common import spinner
from gitthreads.cli.render.output import console
from gitthreads.review.pulls import Comment
from gitthreads.review.summary import Summary, describe_remaining
from gitthreads.review.threads import Findings, Remaining
from gitthreads.text import one_line, plural, printable


@contextmanager
def late_spinner() -> Iterator[Callable[[str], None]]:
    """A spinner that starts at the first update, so that it cannot hide git's password prompt."""
    with ExitStack() as stack:
        started: list[Callable[[str], None]] = []

        def update(message: str) -> None:
            if not started:
                started.append(stack.enter_context(spinner(message)))
            started[0](message)

        yield update


def show_findings(findings: Findings) -> None:
    from rich.text import Text

    screen = console()

    def show(heading: Text, comment: Comment, style: str = "") -> None:
        heading.append(
            f"  {one_line(comment.author.login) if comment.author else 'deleted'}", "dim"
        )
        for line in (heading, Text(f"  {one_line(comment.body, 1000)}", style)):
            screen.print(line, no_wrap=True, overflow="ellipsis")

    for thread in sorted(findings.threads, key=lambda thread: not thread.is_resolved):
        state = ("resolved", "green") if thread.is_resolved else ("open", "yellow")
        notes = ["outdated"] * thread.is_outdated + ["not a listed bot"] * (not thread.is_bot)
        heading = Text.assemble(state, " ", (one_line(thread.site), "bold"))
        heading.append(f" ({', '.join(notes)})" if notes else "")
        show(heading, thread.comments[0], "dim" if thread.is_resolved else "")
    for kind, posts in (
        ("review", findings.latest_reviews),
        ("comment", findings.latest_comments),
    ):
        for comment in posts:
            show(Text(f"latest {kind}", "cyan"), comment)
    left = describe_remaining(Remaining.among(findings.threads))
    screen.print(f"#{findings.pr}: {plural(findings.total, 'thread')}; unresolved: {left}")


def show_summary(summary: Summary) -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for row in summary.rounds:
        table.add_row(*str(row).split(": ", 1))
    for label, text in summary.lines():
        table.add_row(label, Text(printable(text), "bold" if label == "ended" else ""))
    screen = console()
    screen.print(f"Review of #{summary.pr}", style="bold")
    screen.print(table)
