"""The `append` and `retire` commands."""

from functools import partial

from gitthreads.cli.common import (
    add_change_flags,
    add_ref,
    add_tag_flag,
    open_any_store,
    report_write,
)
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say
from gitthreads.cli.rule_flags import add_rule_flags, rule_options, try_on_history
from gitthreads.errors import UsageError
from gitthreads.knowledge.citing import from_attributes
from gitthreads.knowledge.standing import as_it_stands, last_statement, statements_of
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Thread
from gitthreads.text import one_line
from gitthreads.threads.names.lookup import load_named
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.appending import DEFAULT_TYPE, append_entry, brought_back, retire
from gitthreads.threads.write.targets import find_question, question_of, quoted

_NO_TEXT = "see `gitthreads append --help`; text that starts with a dash needs `--` before it"


def declare_append(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument(
        "text",
        metavar="TEXT",
        nargs="?",
        help="- reads standard input; optional with --done, --confirms or a new scope",
    )
    parser.add_argument(
        "--type",
        metavar="T",
        help="note (default), decision, finding, question, next, dead-end or constraint; "
        "a correction keeps the kind of what it corrects",
    )
    for flag, about in (
        ("--done", "a finished next step"),
        ("--corrects", "an earlier entry, by number or id"),
        ("--confirms", "an entry that holds for today's code"),
    ):
        parser.add_argument(flag, action="append", metavar="N", help=f"{about}; may be repeated")
    parser.add_argument(
        "--file",
        action="append",
        default=[],
        metavar="PATH[:LINE[-LINE]]",
        help="the file, folder or lines that it is about; may be repeated",
    )
    parser.add_argument("--answers", metavar="N", help="a question's id, or its entry's number")
    add_rule_flags(parser)
    add_tag_flag(parser)
    add_change_flags(parser)
    parser.runs(
        _append,
        'append gateway "The idle timeout is 30 s" --type finding',
        'append gateway "It is 35 s" --type finding --corrects 1',
        'append gateway "Raise it on staging" --type next',
        "append gateway --done 3",
        'append gateway "Keep it above the slowest report" --type decision --file infra/lb.tf:41',
        'append style "Log, never print" --type constraint --applies-to src/ --forbid "print\\("',
    )


def declare_retire(parser: Parser) -> None:
    add_ref(parser)
    about = "an entry's number or id, or the id of an item typed by hand"
    parser.add_argument("entries", metavar="N", nargs="+", help=about)
    parser.add_argument("--reason", metavar="TEXT", help="why they no longer apply")
    add_change_flags(parser)
    parser.runs(_retire, 'retire gateway 2 5 --reason "The old balancer is gone"')


def _append(arguments: Arguments) -> int:
    if arguments.text is None and not (arguments.done or arguments.confirms or arguments.corrects):
        raise UsageError("the following arguments are required: TEXT", hint=_NO_TEXT)
    store, text = open_any_store(personal=arguments.personal), read_text(arguments.text or "")
    answered = None
    if arguments.answers is not None:
        # Settled first, so that what is quoted is what is answered, whoever else is writing.
        asking = as_it_stands(load_named(store.repository, arguments.ref, strict=True).thread)
        answered = find_question(asking, arguments.answers)

    def show(thread: Thread) -> None:
        entry = thread.entries[-1]
        is_linked = (arguments.corrects, arguments.done) != (None, None)
        statements = statements_of(thread) if is_linked else []
        kind = statements[entry.number - 1].kind if is_linked else entry.kind
        for added in thread.entries[-max(1, len(set(arguments.confirms or ()))) :]:
            say(f"{thread.id}: added entry {added.number} ({kind})")
            if cited := from_attributes(added.attributes):
                say(f"cites {', '.join(map(str, cited))}")
        if answered:
            say(f"answered {quoted(answered)}")
        if kind == "question" and (asked := question_of(thread, entry)) and asked.open:
            say(f"answer it with --answers {asked.id}")
        if kind == "next":
            say(f"finish it with --done {entry.id}")
        _name_targets("done", statements, entry.targets("done"))
        tried(thread)
        _note_if_binding(store, statements, entry.targets("corrects"))

    def tried(thread: Thread) -> dict[str, object]:
        if not (arguments.corrects or any(rule_options(arguments).values())):
            return {}
        return try_on_history(store, last_statement(thread), (), as_json=arguments.json)

    write = partial(
        append_entry,
        store,
        arguments.ref,
        text,
        type=DEFAULT_TYPE if arguments.type is None else arguments.type,
        corrects=arguments.corrects,
        answers=answered.id if answered else None,
        done=arguments.done,
        confirms=arguments.confirms,
        files=arguments.file,
        **rule_options(arguments),
        tags=arguments.tag,
    )
    return report_write(arguments, write, show, tried)


def _retire(arguments: Arguments) -> int:
    store, reason = open_any_store(personal=arguments.personal), read_text(arguments.reason or "")

    def show(thread: Thread) -> None:
        entry = thread.entries[-1]
        say(f"{thread.id}: added entry {entry.number}")
        _name_targets("retired", statements := statements_of(thread), entry.targets("retires"))
        restored = [one.id for one in brought_back(statements, entry)]
        _name_targets("stands again", statements, restored)
        _note_if_binding(store, statements, entry.targets("retires"))

    write = partial(retire, store, arguments.ref, arguments.entries, reason=reason)
    return report_write(arguments, write, show)


def _note_if_binding(store: ThreadStore, statements: list[Statement], ids: list[str]) -> None:
    if rules := [one for one in statements if one.id in ids and one.is_rule]:
        from gitthreads.rules.lint import still_binding  # an ordinary append does without

        if note := still_binding(store, rules):
            remark(note, "note")


def _name_targets(verb: str, statements: list[Statement], ids: list[str]) -> None:
    for one in statements:
        if one.id in ids:
            say(f'{verb}: "{one_line(one.text, 100)}"')
