"""The `edit` and `redact` commands."""

from __future__ import annotations

import argparse

from gitthreads.cli.common import add_ref, add_writer_flags, open_store, report_write
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_result
from gitthreads.model import Thread
from gitthreads.secrets import mask
from gitthreads.text import one_line


def declare_edit(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--title", metavar="T", help="the new title; the id stays")
    for flag, about in (("--tag", "add a tag"), ("--untag", "remove a tag")):
        parser.add_argument(
            flag, action="append", default=[], metavar="T", help=f"{about}; may be repeated"
        )
    add_writer_flags(parser)
    parser.runs(_edit, 'edit gateway --title "Idle timeouts" --tag network --untag api')


def declare_redact(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument(
        "entry", metavar="ENTRY", nargs="?", help="a number or id; default: every secret in REF"
    )
    parser.add_argument("--text", metavar="TEXT", help="remove exactly this; - reads stdin")
    parser.add_argument("--whole", action="store_true", help="all its text, not only its secrets")
    parser.add_argument(
        "--commit",
        action=argparse.BooleanOptionalAction,
        help="commit the change (default: if the text was committed)",
    )
    parser.runs(_redact, "redact gateway 3", "redact gateway --text -")


def _edit(arguments: Arguments) -> int:
    store, title = open_store(), arguments.title and read_text(arguments.title)

    def show(thread: Thread) -> None:
        tags = f" [{', '.join(thread.tags)}]" if thread.tags else ""
        say(one_line(mask(f"{thread.id}: {thread.title}{tags}")))

    return report_write(
        arguments,
        lambda: [
            store.edit(
                arguments.ref,
                title=title,
                tags=arguments.tag,
                untags=arguments.untag,
                author=arguments.author,
                commit=arguments.commit,
            )
        ],
        show,
    )


def _redact(arguments: Arguments) -> int:
    done = open_store().redact(
        arguments.ref,
        arguments.entry,
        text=arguments.text and read_text(arguments.text),
        whole=arguments.whole,
        commit=arguments.commit,
    )
    places = [*(f"entry {number}" for number in done.entries), *done.files[1:]]
    said = f"{done.thread.id}: redacted {', '.join(places) or 'its text'}"
    said += f"; committed {done.commit[:7]}" if done.commit else ""
    if done.in_history:
        history = (
            "Git's history still has the old text, and so does every clone: revoke the secret."
        )
    else:
        history = "The last commit lacks that text. If another had it, git's history still has it."
    say_result(arguments.json, done.to_json(), f"{said}\n{history}")
    if arguments.entry and arguments.text is None and not done.whole:
        remark("only the secret was removed; --whole removes all of the entry's text", "note")
    return 0
