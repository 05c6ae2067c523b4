"""The `edit` command."""

from functools import partial

from gitthreads.cli.common import add_change_flags, add_ref, open_any_store, report_write
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import say
from gitthreads.model import Thread
from gitthreads.text import one_line
from gitthreads.threads.write.editing import edit_thread


def declare(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--title", metavar="T", help="the new title; the id stays")
    for flag, about in (("--tag", "add a tag"), ("--untag", "remove a tag")):
        parser.add_argument(
            flag, action="append", default=[], metavar="T", help=f"{about}; may be repeated"
        )
    add_change_flags(parser)
    parser.runs(_edit, 'edit gateway --title "Idle timeouts" --tag network --untag api')


def _edit(arguments: Arguments) -> int:
    store, title = (
        open_any_store(personal=arguments.personal),
        arguments.title and read_text(arguments.title),
    )

    def show(thread: Thread) -> None:
        tags = f" [{', '.join(thread.tags)}]" if thread.tags else ""
        say(one_line(f"{thread.id}: {thread.title}{tags}"))

    write = partial(
        edit_thread, store, arguments.ref, title=title, tags=arguments.tag, untags=arguments.untag
    )
    return report_write(arguments, write, show)
