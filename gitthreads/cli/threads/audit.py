"""The `audit` command."""

import os
import sys

from gitthreads.audit.count import counted
from gitthreads.audit.item import DONE, KEEP, RETIRE, RETIRE_FIRST, RETIRE_SECOND, REWORD, Item
from gitthreads.audit.queue import audit
from gitthreads.audit.settling import keep, settle
from gitthreads.audit.usage import Usage, Use, usage
from gitthreads.cli.common import open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, print_error, say, say_result
from gitthreads.errors import CommitError, GitthreadsError
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.system.keys import single_keys
from gitthreads.text import one_line, plural, printable
from gitthreads.threads.store import ThreadStore

_KEYS = {KEEP: "k", REWORD: "w", RETIRE: "r", RETIRE_FIRST: "1", RETIRE_SECOND: "2", DONE: "d"}
_SKIP, _QUIT = "skip", "quit"
_DIFF_STYLES = {"+": "green", "-": "red"}
_NOTHING = "Nothing looks out of date."

_SHOWN = 15
_HOOKS = {"session": "at session start", "prompt": "at a prompt", "file": "at a file"}


def declare(parser: Parser) -> None:
    about = "say that the item with this id is fine as it is; may be repeated"
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--keep", action="append", metavar="ID", help=about)
    either.add_argument("--usage", action="store_true", help="what hooks delivered and stopped")
    parser.runs(_audit, "audit", "audit --json", "audit --usage")


def _audit(arguments: Arguments) -> int:
    store = open_store()
    if arguments.usage:
        found = usage(store)
        say_result(arguments.json, found.to_json(), usage_text(found))
        return 0
    if arguments.keep:
        keep(store, *arguments.keep)
        say_result(arguments.json, {"kept": arguments.keep}, f"kept {', '.join(arguments.keep)}")
        return 0
    queue = audit(store)
    left = len(queue.items)
    if left and not arguments.json and on_terminal() and on_terminal(sys.stdin):
        left = _walk(store, queue.items)
    else:
        summary = f"{counted(left)}." if left else _NOTHING * (not queue.unchecked)
        say_result(
            arguments.json, queue.to_json(), "\n\n".join([*map(_listed, queue.items), summary])
        )
    return report_problems(queue.problems) or int(bool(left or queue.unchecked))


def _listed(item: Item) -> str:
    lines = [f"{source}: {text}" for source, text in item.quotes()]
    lines += [f"  {line}" for line in item.evidence]
    lines += [f"{action}: {command}" for action, command in item.commands.items()]
    return "\n  ".join([f"{item.kind}: {item.summary}", *lines])


def _walk(store: ThreadStore, items: list[Item]) -> int:
    """How many are left."""
    withdrawn: set[tuple[str, str]] = set()
    left = len(items)
    for number, item in enumerate(items, 1):
        names = [(one.path, one.id) for one in item.statements]
        if withdrawn.intersection(names):
            left -= 1
            continue
        _show(item, f"{number}/{len(items)}")
        if (action := _settle_by_key(store, item)) == _QUIT:
            break
        left -= action != _SKIP
        if action not in (KEEP, _SKIP):
            withdrawn.add(names[0 if action == RETIRE_FIRST else -1])
    say(f"\n{plural(len(items) - left, 'item')} settled, {left} left.")
    return left


def _show(item: Item, position: str) -> None:
    from rich.padding import Padding
    from rich.text import Text

    screen = console()
    screen.print(Text.assemble("\n", (position, "dim"), " ", (item.summary, "bold yellow")))
    for number, (source, text) in enumerate(item.quotes(), 1):
        lead = f"{number}. " if item.statements[1:] else ""
        quote = Text.assemble((lead + text, "bold"), "\n", (source, "dim"))
        screen.print(Padding(quote, (0, 0, 0, 2), expand=False))
    for line in item.evidence:
        shown = Text(f"  {printable(line)}", _DIFF_STYLES.get(line[:1], ""))
        screen.print(shown, no_wrap=line[:1] in _DIFF_STYLES, overflow="ellipsis")


def _settle_by_key(store: ThreadStore, item: Item) -> str:
    actions = {_KEYS[action]: action for action in item.commands} | {"s": _SKIP, "q": _QUIT}
    menu = "  ".join(f"[{key}] {action.replace('-', ' ')}" for key, action in actions.items())
    while True:
        action = actions[_read_key(menu, list(actions))]
        say(f"→ {action.replace('-', ' ')}")
        if action in (_SKIP, _QUIT):
            return action
        try:
            text = ""
            if action == REWORD:
                say("Type the new text, or nothing to go back:")
                text = input()
            if text.strip() or action != REWORD:
                settle(store, item, action, text)
                return action
        except EOFError:
            return _QUIT
        except GitthreadsError as error:
            print_error(error)
            if isinstance(error, CommitError):  # it is written
                return action


def _read_key(menu: str, keys: list[str]) -> str:
    """One of the keys. The end of input is `q`, and an arrow's sequence is none."""
    descriptor = sys.stdin.fileno()
    with single_keys(descriptor):
        console().print(menu, style="cyan")
        while (key := os.read(descriptor, 32).decode("latin-1")) not in ("", "\x04"):
            if key in keys:
                return key
        return "q"


def usage_text(usage: Usage) -> str:
    if not usage.since:
        return "No hook has said anything in this clone yet."
    average = f"{usage.characters:,} characters on average"
    lines = [
        f"Since {usage.since}, hooks spoke in {plural(usage.conversations, 'conversation')}, "
        f"and added {average}."
    ] * bool(usage.conversations)
    groups = {
        "Stopped or held something": [_used(u) for u in usage.used if u.stopped or u.held],
        "Delivered": [_used(u) for u in usage.used if not (u.stopped or u.held)],
        "Not delivered by a hook in that time": list(map(_named, usage.unused)),
    }
    for title, rows in groups.items():
        lines += ["", f"{title} ({len(rows)}):", *rows[:_SHOWN]] if rows else []
        lines += [f"  and {len(rows) - _SHOWN} more; see --json"] if rows[_SHOWN:] else []
    return "\n".join(lines)


def _named(one: Statement) -> str:
    where = joined(one.origin or f"{one.thread} {one.name}", *one.caveats)
    return f"  {one_line(one.text, 80)} ({one_line(where)})"


def _used(use: Use) -> str:
    stopped = ", ".join(plural(count, what) for what, count in use.stopped.items())
    given = ", ".join(f"{count} {_HOOKS[hook]}" for hook, count in use.delivered.items())
    again = f"not broken again in {use.not_again} of {plural(use.stopped_in, 'conversation')}"
    facts = [
        stopped and f"stopped {stopped}",
        again * bool(use.stopped_in),
        f"held {plural(use.held, 'edit')}" * bool(use.held),
        given and f"given {given}",
    ]
    name = _named(use.statement) if use.statement else f"  {one_line(f'{use.thread} {use.id}')}"
    return f"{name}\n    {'; '.join(filter(None, facts))}"
