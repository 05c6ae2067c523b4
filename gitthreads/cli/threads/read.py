"""The `show` and `resume` commands."""

from __future__ import annotations

from gitthreads.cli.common import add_ref, add_writer_flags, open_store, report_write
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, say, say_json
from gitthreads.model import Thread


def declare_show(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--at", metavar="REV", help="as it is in a commit or on another branch")
    add_type_filter(parser)
    parser.add_argument("--last", type=int, metavar="N", help="only the last N entries")
    parser.runs(_show, "show gateway --type decision --last 5", "show KT-003 --at origin/main")


def add_type_filter(parser: Parser) -> None:
    about = "only entries of this type; may be repeated"
    parser.add_argument("--type", action="append", default=[], metavar="T", help=about)


def declare_resume(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--note", metavar="TEXT", help="also append this; nothing else writes")
    add_writer_flags(parser)
    parser.runs(_resume, "resume gateway")


def say_laid_out(text: str) -> None:
    """Print a briefing: wrapped and coloured on a terminal, unchanged in a pipe."""
    if on_terminal():
        from gitthreads.cli.render.terminal import print_briefing

        print_briefing(text)
    else:
        say(text)


def show_briefing(thread: Thread) -> None:
    from gitthreads.briefing.resume import resume_text

    say_laid_out(resume_text(open_store(), thread))


def _show(arguments: Arguments) -> int:
    thread = open_store().get(arguments.ref, at=arguments.at)
    only = None
    if arguments.type or arguments.last is not None:
        from gitthreads.threads.log import select_entries

        only = select_entries(thread, arguments.type, arguments.last)
    if arguments.json:
        chosen = {} if only is None else {"entries": [row.entry.to_json() for row in only]}
        say_json({"thread": thread.to_json() | chosen})
    else:
        from gitthreads.briefing.full_thread import whole_thread
        from gitthreads.threads.dates import with_opening_date

        dated = thread if arguments.at else with_opening_date(open_store().repository, thread)
        say_laid_out(whole_thread(dated, only))
    return 0


def _resume(arguments: Arguments) -> int:
    store = open_store()
    if arguments.note is not None:
        note, author, commit = read_text(arguments.note), arguments.author, arguments.commit
        return report_write(
            arguments,
            lambda: [store.append(arguments.ref, note, author=author, commit=commit)],
            show_briefing,
        )
    from gitthreads.briefing.resume import resume_text, thread_to_resume

    thread = thread_to_resume(store, arguments.ref)
    if arguments.json:
        say_json({"thread": thread.to_json(), "text": resume_text(store, thread)})
    else:
        say_laid_out(resume_text(store, thread))
    return 0
