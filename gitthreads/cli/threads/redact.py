"""The `redact` command."""

import argparse

from gitthreads.branches.redact.run import redact
from gitthreads.cli.common import add_ref, open_any_store
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say_result


def declare(parser: Parser) -> None:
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


def _redact(arguments: Arguments) -> int:
    done = redact(
        open_any_store(),
        arguments.ref,
        arguments.entry,
        text=arguments.text and read_text(arguments.text),
        whole=arguments.whole,
        commit=arguments.commit,
    )
    others = (path for path in done.files if path != done.thread.path)
    places = [*(f"entry {number}" for number in done.entries), *others]
    said = f"{done.thread.id}: redacted {', '.join(places) or 'its text'}"
    said += f"; committed {done.commit[:7]}" if done.commit else ""
    if done.thread.store:
        history = "If you keep its folder under git or in a backup, the old text is still there."
    elif done.in_history:
        history = (
            "Git's history still has the old text, and so does every clone: revoke the secret."
        )
    else:
        history = "The last commit lacks that text. If another had it, git's history still has it."
    say_result(arguments.json, done.to_json(), f"{said}\n{history}")
    if arguments.entry and arguments.text is None and not done.whole:
        remark("only the secret was removed; --whole removes all of the entry's text", "note")
    return 0
