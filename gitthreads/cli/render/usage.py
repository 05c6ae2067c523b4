"""`audit --usage` as text."""

from gitthreads.audit.usage import Usage, Use
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.text import one_line, plural

_SHOWN = 15
_HOOKS = {"session": "at session start", "prompt": "at a prompt", "file": "at a file"}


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
