"""The attributes by which a new entry corrects, settles or finishes an earlier one."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from gitthreads.errors import ThreadError, UsageError
from gitthreads.formats.links import Links
from gitthreads.knowledge.standing import Standing
from gitthreads.model import Entry, Thread
from gitthreads.secrets import mask
from gitthreads.text import first_line, plural, shell_word

_RESERVED = {"timestamp", "author", "type", "content", "kind"}
_RESERVED |= {"corrects", "settles", "answers", "done", "reopens", "anchors", "was", "confirms"}
_RESERVED |= {"edited", "former_title", "duplicate", "duplicate_of"}


def check_attributes(attributes: Mapping[str, str]) -> None:
    for name in attributes:
        if name in _RESERVED or not name.replace("-", "_").isidentifier():
            hint = "use one word that gitthreads does not use itself"
            raise UsageError(f"an attribute cannot be called {name!r}", hint=hint)


def find_entry(thread: Thread, name: int | str) -> Entry:
    """The entry with this id or number, or that had this id before it was redacted."""
    wanted = str(name).strip().lower()
    by_number = {str(entry.number): entry for entry in thread.entries}
    if found := by_number.get(wanted) or Links(thread.entries).find(wanted):
        return found
    raise ThreadError(
        f"{thread.id} has no entry {name}; it has {plural(thread.entry_count, 'entry', 'entries')}",
        hint=f"see them with `gitthreads show {shell_word(thread.id)}`",
    )


def correction_links(thread: Thread, target: str, notify: Callable[[str], None]) -> dict[str, str]:
    """Correcting one side of a disagreement replaces the other sides too."""
    others = {
        side.id: side.number
        for disagreement in Standing(thread).disagreements
        if target in (side.id for side in disagreement.sides)
        for side in disagreement.sides
        if side.id != target
    }
    if not others:
        return {"corrects": target}
    numbers = " and ".join(map(str, others.values()))
    notify(f"this settles a disagreement, so it also replaces entry {numbers}")
    return {"corrects": target, "settles": " ".join(others)}


def open_step(thread: Thread, target: str) -> Entry:
    """The next step with that id, or its correction."""
    standing = Standing(thread)
    named = next(entry for entry in thread.entries if entry.id == target)
    steps = [step for step in standing.latest(named) if standing.kind_of(step) == "next"]
    if step := next((step for step in steps if not standing.done_by(step)), None):
        return step
    cause = "is already done" if steps else "is not a next step"
    hint = f"see the steps with `gitthreads show {shell_word(thread.id)} --type next`"
    raise ThreadError(f"entry {named.number} of {thread.id} {cause}", hint=hint)


def done_text(step: Entry) -> str:
    return f"Done: {first_line(mask(step.content))}"
