"""The `log` command."""

from itertools import groupby

from gitthreads.briefing.full_thread import fate, indented
from gitthreads.cli.common import (
    add_ref,
    add_type_filter,
    open_any_store,
    report_problems,
    say_laid_out,
)
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say_json
from gitthreads.text import one_line
from gitthreads.threads.log import LogEntry, read_log


def declare(parser: Parser) -> None:
    add_ref(parser, "?")
    add_type_filter(parser)
    parser.add_argument("--since", metavar="WHEN", help="a date, a time, or a span such as 7d")
    parser.add_argument("--author", metavar="NAME", help="a name, or a whole word of one")
    parser.add_argument(
        "--tag", action="append", default=[], metavar="T", help="in threads that have every T"
    )
    parser.add_argument("--limit", type=int, metavar="N", help="only the newest N")
    parser.runs(_log, "log --type decision", "log gateway --since 7d --author agent-7")


def _log(arguments: Arguments) -> int:
    rows = read_log(
        open_any_store(),
        arguments.ref,
        type=arguments.type,
        since=arguments.since,
        author=arguments.author,
        tags=arguments.tag,
        limit=arguments.limit,
    )
    if arguments.json:
        problems = [problem.to_json() for problem in rows.problems]
        say_json({"entries": [row.to_json() for row in rows], "problems": problems})
    elif rows:
        days = groupby(rows, lambda row: row.entry.date or "Undated")
        say_laid_out("\n\n".join("\n".join([f"{day}:", *map(_text, of)]) for day, of in days))
    else:
        remark("No entry matches.")
    return report_problems(rows.problems)


def _text(row: LogEntry) -> str:
    # Such an entry's own words seldom say what it is about.
    links = (name for name in ("retires", "confirms") if name in row.entry.attributes)
    about = (f"{name} {row.statement.attributes[name]}" for name in links)
    facts = [row.statement.id, *about, *fate(row.statement)]
    place = f"typed by hand [{row.kind}] ({', '.join(facts)})"
    if row.entry.number:
        place = f"entry {row.entry.number} [{row.kind}] ({', '.join([row.entry.author, *facts])})"
    head = one_line(f"{row.thread.id}, {place}")
    if origin := row.statement.origin:
        status = f" ({row.statement.status})" * bool(row.statement.status)
        head = one_line(f"{origin} [{row.kind}]{status}: {row.thread.title}")
    return f"  {head}\n{indented(row.statement.text, 4)}"
