"""The `resume` command."""

from functools import partial

from gitthreads.briefing.resume import resume_text, thread_to_resume
from gitthreads.cli.common import (
    add_change_flags,
    add_ref,
    open_any_store,
    report_write,
    say_laid_out,
)
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import say_json
from gitthreads.model import Thread
from gitthreads.threads.write.appending import append_entry


def declare(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--note", metavar="TEXT", help="also append this; nothing else writes")
    add_change_flags(parser)
    parser.runs(_resume, "resume gateway")


def show_briefing(thread: Thread) -> None:
    say_laid_out(resume_text(open_any_store(), thread))


def _resume(arguments: Arguments) -> int:
    store = open_any_store(personal=arguments.personal)
    if arguments.note is not None:
        write = partial(append_entry, store, arguments.ref, read_text(arguments.note))
        return report_write(arguments, write, show_briefing)
    thread = thread_to_resume(store, arguments.ref)
    if arguments.json:
        say_json({"thread": thread.to_json(), "text": resume_text(store, thread)})
    else:
        say_laid_out(resume_text(store, thread))
    return 0
