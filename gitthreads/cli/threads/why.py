"""The `why` command."""

from gitthreads.citations.citation import CHANGING, UNKNOWN, Citation
from gitthreads.cli.common import open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, remark, say, say_json
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.recall.commits import commit_text
from gitthreads.recall.why import Why, why
from gitthreads.text import one_line, plural, shell_word

_NOTE_CHARACTERS = 1000
_STATE_STYLES = {"current": "green", "changed": "bold yellow", "gone": "bold red"}


def declare(parser: Parser) -> None:
    about = "a file, a folder, PATH:LINE or PATH:LINE-LINE"
    parser.add_argument("paths", nargs="+", metavar="PATH", help=about)
    parser.runs(_why, "why infra/lb.tf", "why src/auth.py:41 src/tokens/")


def _why(arguments: Arguments) -> int:
    known = why(open_store(), *arguments.paths)
    if arguments.json:
        say_json(known.to_json())
    elif not known:
        absent = f" There is no {', '.join(known.missing)} here." if known.missing else ""
        remark(one_line(f"Nothing is recorded about {', '.join(arguments.paths)}.{absent}"))
        if any(" " in path for path in known.missing):
            remark("`why` takes a file; to ask a question, run `gitthreads recall TEXT`", "hint")
    else:
        _print(_items(known))
        if outdated := next((n for n in known.notes if n.outdated and not n.uncommitted), None):
            command = f"gitthreads append {shell_word(outdated.thread)}"
            keep = f"`{command} --confirms {outdated.entry or outdated.id}` if it still holds"
            remark(f"the code has moved on: run {keep}, or `gitthreads audit`", "hint")
    return report_problems(known.problems) or (0 if known else 1)


def _items(known: Why) -> list[tuple[str, str, list[tuple[str, str]], str]]:
    """The kind, source, (place, state) pairs and text. One that cites several places comes once."""
    together: dict[tuple[str, int | None, str], list[Citation]] = {}
    for note in known.notes:
        together.setdefault((note.thread_path, note.entry, note.content), []).append(note)
    items = []
    for first, *others in together.values():
        described = {one_line(note.described): _state(note) for note in (first, *others)}
        places = list(described.items())
        if checks := RuleTerms((), first.statement.checks):
            places.append((one_line(str(checks)), "check"))
        items.append((first.kind, first.source, places, one_line(first.content, _NOTE_CHARACTERS)))
    for rule in known.rules:
        source = f"{rule.class_name}, {plural(len(rule.sites), 'hit')} here"
        items.append(("rule", source, [], one_line(rule.text)))
    for commit in known.commits:
        source = one_line(f"{commit.id[:8]}, {commit.date}, {commit.author}")
        items.append(("commit", source, [], commit_text(commit)))
    return items


def _state(note: Citation) -> str:
    if note.applies_to:
        return "scope"
    if note.uncommitted or note.cause:
        return CHANGING if note.uncommitted else f"{note.state} {note.cause}"
    return "" if (note.origin or note.store) and note.state == UNKNOWN else note.state


def _print(items: list[tuple[str, str, list[tuple[str, str]], str]]) -> None:
    if not on_terminal():
        lines = []
        for kind, source, places, text in items:
            where = ", ".join(place + f" [{state}]" * bool(state) for place, state in places)
            lines += [f"{kind} ({source}) {where}".rstrip(), f"  {text}"]
        say("\n".join(lines))
        return
    from rich.padding import Padding
    from rich.text import Text

    screen = console()
    screen.width = min(screen.width, 100)
    for number, (kind, source, places, text) in enumerate(items):
        style = "bold magenta" if kind in ("constraint", "rule") else "bold cyan"
        screen.print(Text.assemble("\n" * bool(number), (kind, style), "  ", (source, "dim")))
        screen.print(Padding(Text(text), (0, 0, 0, 2), expand=False))
        for place, state in places:
            screen.print(
                Text.assemble(
                    "  ",
                    (place, "dim"),
                    " ",
                    (state, _STATE_STYLES.get(state.partition(" ")[0], "dim")),
                )
            )
