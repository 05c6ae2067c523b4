"""Session start: the active threads, and the review rules on the default branch."""

from __future__ import annotations

from gitthreads.briefing.surface import Surface
from gitthreads.git.repository import Repository
from gitthreads.ledger.prompt import for_prompt
from gitthreads.store.store import ThreadStore
from gitthreads.text import one_line, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def session_context(repository: Repository, fits: Callable[[str], bool]) -> str:
    surface = str(Surface(ThreadStore(repository)))
    rules = for_prompt(repository)
    notes = []
    if rules.unlanded:
        notes.append(rules.withheld)
    if rules.problem and one_line(rules.problem, 150) not in surface:
        notes.append(f"Unreadable ledger: {one_line(rules.problem, 150)}")
    checklist = [f"- `{name}`: {text}" for name, text in rules.landed]
    if checklist:
        checklist.insert(0, "Rules that this repository's reviews have earned:")
    text = "\n".join([surface, *checklist, *notes]).strip()
    if fits(text):
        return text
    # A truncated checklist would be mistaken for the whole, so point to it instead.
    count = plural(len(rules.landed), "landed review rule")
    pointer = f"{count} do not fit here. Read them with `{rules.command}`."
    return "\n".join([surface, pointer, *notes]).strip()
