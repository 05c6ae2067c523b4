"""The `open`, `append`, `close` and `reopen` commands."""

from __future__ import annotations

from gitthreads.cli.common import add_ref, add_writer_flags, open_store, report_write
from gitthreads.cli.inputs import prompt, read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say
from gitthreads.errors import UsageError
from gitthreads.model import Thread
from gitthreads.secrets import mask
from gitthreads.text import one_line
from gitthreads.threads.names.lookup import load_named
from gitthreads.threads.write.questions import find_question, question_of, quoted

_NO_TEXT = "see `gitthreads append --help`; text that starts with a dash needs `--` before it"


def declare_open(parser: Parser) -> None:
    parser.add_argument("title", metavar="TITLE")
    parser.add_argument("--context", metavar="TEXT", help="why the thread exists; - reads stdin")
    _add_tag(parser)
    parser.add_argument("--id", help="default: the title in kebab case, or the next KT number")
    parser.add_argument("--format", choices=("silver", "kt"), help="markdown or JSON")
    add_writer_flags(parser)
    parser.runs(_open, 'open "Gateway timeouts" --context "Requests over 30 s are cut" --tag api')


def declare_append(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument(
        "text", metavar="TEXT", nargs="?", help="- reads standard input; optional with --done"
    )
    parser.add_argument(
        "--type",
        default="note",
        metavar="T",
        help="note (default), decision, finding, question, next, dead-end or constraint",
    )
    parser.add_argument("--done", metavar="ID", help="the number or id of a finished next step")
    parser.add_argument("--corrects", metavar="N", help="the number or id of an earlier entry")
    parser.add_argument("--confirms", metavar="N", help="an entry that holds for today's code")
    parser.add_argument(
        "--file",
        action="append",
        default=[],
        metavar="PATH[:LINE[-LINE]]",
        help="the file, folder or lines that it is about; may be repeated",
    )
    parser.add_argument("--answers", metavar="ID", help="the id of an open question")
    _add_tag(parser)
    add_writer_flags(parser)
    parser.runs(
        _append,
        'append gateway "The idle timeout is 30 s" --type finding',
        'append gateway "It is 35 s" --type finding --corrects 1',
        'append gateway "Raise it on staging" --type next',
        "append gateway --done 3",
        'append gateway "Keep it above the slowest report" --type decision --file infra/lb.tf:41',
    )


def declare_close(parser: Parser) -> None:
    add_ref(parser, "+")
    parser.add_argument("--resolution", "--reason", metavar="TEXT", help="how it ended")
    parser.add_argument("--learn", action="store_true", help="add its lessons to LEARNINGS.md")
    parser.add_argument("--duplicate-of", metavar="REF", help="the thread that carries on")
    add_writer_flags(parser)
    parser.runs(
        _close,
        'close gateway --resolution "Raised the idle timeout" --learn',
        "close cut-requests --duplicate-of gateway",
    )


def declare_reopen(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why it is not settled")
    add_writer_flags(parser)
    parser.runs(_reopen, 'reopen gateway --reason "It is back on staging"')


def show_opened(thread: Thread) -> None:
    say(thread.id)
    if on_terminal():
        remark(f"opened {thread.path}")


def _add_tag(parser: Parser) -> None:
    parser.add_argument("--tag", action="append", default=[], metavar="T", help="may be repeated")


def _open(arguments: Arguments) -> int:
    from gitthreads.recall.reminders import same_topic

    store = open_store()
    title = read_text(arguments.title)
    given = arguments.context
    context = prompt("Context (Enter for none):") if given is None else read_text(given)
    for similar in same_topic(store.repository, title):
        remark(similar, "note")
    return report_write(
        arguments,
        lambda: [
            store.open(
                title,
                context=context,
                tags=arguments.tag,
                id=arguments.id,
                format=arguments.format,
                author=arguments.author,
                commit=arguments.commit,
            )
        ],
        show_opened,
    )


def _append(arguments: Arguments) -> int:
    if arguments.text is None and arguments.done is None:
        raise UsageError("the following arguments are required: TEXT", hint=_NO_TEXT)
    store, text = open_store(), read_text(arguments.text or "")
    answered = None
    if arguments.answers is not None:
        # Settled first, so that what is quoted is what is answered, whoever else is writing.
        asking = load_named(store.repository, arguments.ref, strict=True).thread
        answered = find_question(asking, arguments.answers, store.notify)

    def show(thread: Thread) -> None:
        say(f"{thread.id}: added entry {thread.entry_count} ({arguments.type})")
        if thread.entries[-1].attributes:
            _show_citations(thread)
        if answered:
            say(f"answered {quoted(answered)}")
        if arguments.type == "question" and (asked := question_of(thread, thread.entries[-1])):
            say(f"answer it with --answers {asked.id}")
        if arguments.type == "next":
            say(f"finish it with --done {thread.entries[-1].id}")
        for step in thread.entries if arguments.done is not None else ():
            if step.id in thread.entries[-1].targets("done"):
                say(f'done: "{one_line(mask(step.content), 100)}"')

    return report_write(
        arguments,
        lambda: [
            store.append(
                arguments.ref,
                text,
                type=arguments.type,
                corrects=arguments.corrects,
                answers=answered.id if answered else None,
                done=arguments.done,
                confirms=arguments.confirms,
                files=arguments.file,
                tags=arguments.tag,
                author=arguments.author,
                commit=arguments.commit,
            )
        ],
        show,
    )


def _show_citations(thread: Thread) -> None:
    from gitthreads.citations.reference import from_attributes

    if cited := from_attributes(thread.entries[-1].attributes):
        say(f"cites {', '.join(map(str, cited))}")


def _close(arguments: Arguments) -> int:
    store = open_store()
    is_duplicate = arguments.duplicate_of is not None
    if arguments.resolution or is_duplicate:
        resolution = read_text(arguments.resolution or "")
    else:
        names = ", ".join(
            load_named(store.repository, ref, strict=True).thread.id for ref in arguments.refs
        )
        resolution = prompt(f"How did {names} end?")
    if not resolution and not is_duplicate:
        raise UsageError("closing needs a resolution", hint='add --resolution "how it ended"')
    return report_write(
        arguments,
        lambda: store.close_all(
            arguments.refs,
            resolution,
            learn=arguments.learn,
            duplicate_of=arguments.duplicate_of,
            author=arguments.author,
            commit=arguments.commit,
        ),
        _show_closed,
    )


def _show_closed(thread: Thread) -> None:
    unanswered = len(thread.open_questions)
    say(f"{thread.id}: resolved" + (f", with {unanswered} unanswered" if unanswered else ""))


def _reopen(arguments: Arguments) -> int:
    store, reason = open_store(), read_text(arguments.reason)
    return report_write(
        arguments,
        lambda: [
            store.reopen(arguments.ref, reason, author=arguments.author, commit=arguments.commit)
        ],
        lambda thread: say(f"{thread.id}: reopened"),
    )
