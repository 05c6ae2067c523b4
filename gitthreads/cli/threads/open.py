"""The `open` command."""

from functools import partial

from gitthreads.cli.asking import prompt
from gitthreads.cli.common import (
    add_format_flag,
    add_tag_flag,
    add_writer_flags,
    open_any_store,
    report_write,
)
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say
from gitthreads.model import Thread
from gitthreads.recall.reminders import same_topic
from gitthreads.threads.write.opening import open_thread


def declare(parser: Parser) -> None:
    parser.add_argument("title", metavar="TITLE", help="the topic, in a few words")
    parser.add_argument("--context", metavar="TEXT", help="why the thread exists; - reads stdin")
    add_tag_flag(parser)
    parser.add_argument("--id", help="default: the title in kebab case, or for JSON a number")
    add_format_flag(parser)
    whose = parser.add_mutually_exclusive_group()
    whose.add_argument("--private", action="store_true", help="only for you, in this repository")
    whose.add_argument("--personal", action="store_true", help="only for you, in every repository")
    add_writer_flags(parser)
    parser.runs(_open, 'open "Gateway timeouts" --context "Requests over 30 s are cut" --tag api')


def show_opened(thread: Thread) -> None:
    say(thread.id)
    if on_terminal():
        remark(f"opened {thread.path}")


def _open(arguments: Arguments) -> int:
    store = open_any_store(personal=arguments.personal)
    title = read_text(arguments.title)
    given = arguments.context
    context = prompt("Context (Enter for none):") if given is None else read_text(given)
    for similar in same_topic(store.repository, title):
        remark(similar, "note")
    write = partial(
        open_thread,
        store,
        title,
        context=context,
        tags=arguments.tag,
        id=arguments.id,
        format=arguments.format,
        private=arguments.private,
        personal=arguments.personal,
    )
    return report_write(arguments, write, show_opened)
