"""The `add`, `is`, `snooze` and `import` commands."""

from functools import partial

from gitthreads.briefing.digest import wait_state
from gitthreads.cli.common import (
    add_format_flag,
    add_ref,
    add_writer_flags,
    open_store,
    report_write,
)
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say, say_json
from gitthreads.git.work_tree.status import changed_paths
from gitthreads.model import Thread
from gitthreads.store.project import find_project
from gitthreads.text import plural
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.builtin_answers import answer
from gitthreads.waits.waits import TIMEOUT, Waits

_DEADLINE_HELP = "30s, 45m, 2h, 1d, 1w, or an ISO 8601 time"
_BUILTINS_HELP = (
    "pr-approved:N, pr-merged:N, checks-pass:N, issue-closed:N, file-exists:PATH or "
    "thread-resolved:ID"
)


def declare_add(parser: Parser) -> None:
    parser.add_argument("--what", required=True, metavar="W", help="what is waited for")
    parser.add_argument("--why", required=True, metavar="Y", help="what depends on it")
    parser.hints["--what, --why"] = "to add to a thread, run `gitthreads append REF TEXT`"
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("--predicate", metavar="CMD", help="exits 0 once it is true")
    question.add_argument("--until", metavar="KIND:ARG", help=_BUILTINS_HELP)
    parser.add_argument("--expected-by", required=True, metavar="WHEN", help=_DEADLINE_HELP)
    parser.add_argument("--owner", metavar="O", help="default: the session's name, or --author")
    parser.add_argument("--id", help="default: a slug of W, with the time")
    add_format_flag(parser)
    parser.add_argument("--tag", action="append", default=[], metavar="T", help="may be repeated")
    parser.add_argument("--no-probe", action="store_true", help="do not run the predicate now")
    parser.add_argument("--force", action="store_true", help="accept a form that seems always true")
    add_writer_flags(parser)
    parser.runs(
        _add,
        'add --what "PR 118 verdict" --why "blocks the release" \\\n'
        "    --until pr-approved:118 --expected-by 1d",
    )


def declare_is(parser: Parser) -> None:
    parser.add_argument("question", metavar="KIND:ARG", help=_BUILTINS_HELP)
    parser.runs(_is, "is pr-merged:118 && echo merged")


def declare_snooze(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("when", metavar="WHEN", help=f"from now: {_DEADLINE_HELP}")
    add_writer_flags(parser)
    parser.runs(_snooze, "snooze pr-118 4h")


def declare_import(parser: Parser) -> None:
    parser.add_argument("source", choices=("cogos",), help="the tool")
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: that tool's own")
    add_writer_flags(parser)
    parser.runs(_import, "import cogos")


def _add(arguments: Arguments) -> int:
    store = open_store()
    passed = ("expected_by", "until", "owner", "id", "format", "force")

    def write(author: str | None, commit: bool | None) -> Thread:
        thread = Waits(store).add(
            arguments.what,
            read_text(arguments.why),
            predicate=arguments.predicate and read_text(arguments.predicate),
            tags=arguments.tag,
            author=author,
            commit=commit,
            probe=not arguments.no_probe,
            **{name: getattr(arguments, name) for name in passed},
        )
        if changed_paths(store.repository, thread.path):
            remark(
                "not yet committed, so only this worktree has it; run `gitthreads commit`", "note"
            )
        return thread

    return report_write(arguments, write, lambda thread: say(thread.id))


def _is(arguments: Arguments) -> int:
    is_true, detail = answer(Builtin.parse(arguments.question), find_project(), TIMEOUT)
    if arguments.json:
        say_json({"answer": is_true, "detail": detail})
    elif on_terminal():
        say(f"{'yes' if is_true else 'no'}: {detail}")
    return 0 if is_true else 1


def _snooze(arguments: Arguments) -> int:
    write = partial(Waits(open_store()).snooze, arguments.ref, arguments.when)
    return report_write(arguments, write, lambda thread: say(f"{thread.id}: {wait_state(thread)}"))


def _import(arguments: Arguments) -> int:
    waits = Waits(open_store())
    result = waits.import_cogos(arguments.file, author=arguments.author, commit=arguments.commit)
    if arguments.json:
        say_json(vars(result))
    elif result.imported:
        say("\n".join(result.imported))
    remark(f"imported {plural(len(result.imported), 'wait')}; {len(result.skipped)} already here")
    if result.imported:
        remark("none runs until you approve it with `gitthreads trust`", "note")
    return 0
