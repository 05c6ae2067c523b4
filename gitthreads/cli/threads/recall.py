"""The `recall` command."""

from collections.abc import Iterator

from gitthreads.cli.common import open_any_store, report_problems
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, remark, say, say_json
from gitthreads.cli.threads.filters import add_filters, filters_of
from gitthreads.knowledge.statement import joined
from gitthreads.recall.answers import Answer, Answers, recall
from gitthreads.recall.commits import commit_text
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.snippet import matched_spans
from gitthreads.text import one_line, plural, shell_word

# A label, its style on a terminal, the text after it, and the spans to mark in that text.
Row = tuple[str, str, str, list[tuple[int, int]]]


def declare(parser: Parser) -> None:
    about = "a question, a task or a pasted error; - reads standard input"
    parser.add_argument("text", nargs="+", metavar="TEXT", help=about)
    add_filters(parser)
    parser.add_argument(
        "--limit", metavar="N", type=int, default=5, help="at most N hits (default: 5; 0: all)"
    )
    parser.runs(_recall, 'recall "why are long requests cut off?"', "recall - < build.log")


def _recall(arguments: Arguments) -> int:
    text = read_text(" ".join(arguments.text))
    found = recall(
        open_any_store(),
        text,
        arguments.status or "all",
        limit=arguments.limit,
        **filters_of(arguments),
    )
    if arguments.json:
        say_json(found.to_json())
    elif not (found or found.rules or found.commits):
        remark(_nothing_found(text, found))
    elif on_terminal():
        _print_for_terminal(found)
    else:
        say("\n".join(label + rest for label, _, rest, _ in _rows(found)))
    return report_problems(found.problems) or (0 if found or found.rules or found.commits else 1)


def _nothing_found(text: str, found: Answers) -> str:
    shown = one_line(text[:1000], 60)
    if found.hidden:
        return f"No hit for '{shown}' passes the filters, which hid {found.hidden}."
    if not QuestionTerms(text):
        return f"No hit: '{shown}' has no word that names a topic."
    return f"No {'readable ' if found.problems else ''}thread, record or commit is about '{shown}'."


def _rows(found: Answers) -> Iterator[Row]:
    for hit in found:
        yield from _rows_of(hit)
    for name, text in found.rules:
        yield f"Landed rule {name}: ", "bold", one_line(text), []
    if found.omitted:
        yield (
            f"{plural(found.omitted, 'weaker hit')} not shown; `--limit N` shows more.",
            "dim",
            "",
            [],
        )
    if found.hidden:
        yield f"The filters hid {plural(found.hidden, 'hit')}.", "dim", "", []
    if found.commits:
        yield "In commit messages:", "bold", "", []
    for commit in found.commits:
        yield f"  {commit.id[:8]} ({commit.date}): ", "cyan", commit_text(commit), []


def _rows_of(hit: Answer) -> Iterator[Row]:
    thread = hit.thread
    about = joined("" if hit.origin else thread.status, hit.date or "undated", one_line(hit.caveat))
    yield (
        f"{one_line(hit.origin or hit.id)}: {one_line(thread.title, 100)} ({about})",
        "bold",
        "",
        [],
    )
    for quote in [*hit.entries, *hit.standing]:
        number = f"entry {quote.entry}" if quote.entry else ""
        corrects = f"corrects {', '.join(map(str, quote.corrects))}" if quote.corrects else ""
        facts = ", ".join(filter(None, [number, quote.date, corrects]))
        if hit.origin:
            facts = f"line {quote.line}" if quote.line else ""
        label = f"  {one_line(quote.kind, 40)}{f' ({facts})' if facts else ''}: "
        spans = matched_spans(quote.text, hit.patterns) if on_terminal() else []
        yield label, "cyan", f"{quote.text} {quote.mark}".rstrip(), spans
    if hit.standing_omitted and not hit.origin:
        command = f"gitthreads resume {shell_word(hit.id)}"
        yield f"  and {hit.standing_omitted} more that stand: `{command}`", "dim", "", []


def _print_for_terminal(found: Answers) -> None:
    from rich.text import Text

    from gitthreads.cli.render.terminal import wrapped

    screen = console()
    screen.width = min(screen.width, 100)
    lines: list[Text] = []
    for label, style, rest, spans in _rows(found):
        body = Text(rest)
        for start, end in spans:
            body.stylize("bold red", start, end)
        if lines and not label.startswith(" "):
            lines.append(Text())
        lines += wrapped(screen, Text.assemble((label, style), body))
    screen.print(Text("\n").join(lines))
