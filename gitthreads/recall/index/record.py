"""What the index keeps about one thread, as plain data, so that reading it needs no model."""

from __future__ import annotations

from gitthreads.knowledge.standing import Standing
from gitthreads.model import Entry, Thread, standing_resolutions
from gitthreads.recall.index.passages import passages_of
from gitthreads.secrets import find_secrets
from gitthreads.store import reading
from gitthreads.store.cache.briefing_facts import superseded_names
from gitthreads.store.cache.rows import summary_row
from gitthreads.store.paths import is_thread_path
from gitthreads.store.paused import read_paused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitthreads.git.repository import Repository
    from gitthreads.recall.index.passages import Passage

    # The title and id, the tags, and the rest of the text.
    Text = tuple[str, str, list[Passage]]
    # An entry's number (None for other text), its kind, its date and its text.
    Line = tuple[int | None, str, str | None, str]
    # `about`     the id, title, status and date of last activity
    # `entries`   for each entry's number: its line, and those of the entries that replace it
    # `answers`   for a question's number, the lines that answer it
    # `places`    for a text outside the entries, what to call it
    # `standing`  the lines that hold today, the weightiest first
    # `disputed`  the numbers of the entries that are a side of a disagreement
    # `created`, `supersedes`  what store/successors.py needs
    # `has_secret`  whether anything must be masked, which saves the hook from looking
    # `skipped`   the path and problem of each fragment that was left out
    Facts = dict[str, Any]
    Record = tuple[tuple[Any, ...], Text, Facts]


def record_of(repository: Repository, path: str) -> Record | None:
    if is_thread_path(path):
        document = reading.load(repository, path)
        thread = document.thread if document else None
    else:
        document, thread = None, read_paused(repository, path)
    if thread is None:
        return None
    names = f"{thread.title}\n{thread.id}" if document else thread.title
    text = (names, ", ".join(thread.tags), passages_of(thread, document))
    has_secret = bool(find_secrets("\n".join([thread.title, *(each for _, each in text[2])])))
    skipped = [
        (e.path, (e.line, e.message, e.hint)) for e in (document.skipped if document else ())
    ]
    supersedes = superseded_names(document) if document else []
    return (
        summary_row(thread),
        text,
        {**_facts(thread), "has_secret": has_secret, "skipped": skipped, "supersedes": supersedes},
    )


def _facts(thread: Thread) -> Facts:
    standing = Standing(thread)
    resolutions = standing_resolutions(thread.entries)

    def line(entry: Entry) -> Line:
        kind = standing.kind_of(entry)
        if entry.content == "resumed" or {"edited", "confirms"} & entry.attributes.keys():
            kind = "bookkeeping"
        elif kind == "next" and standing.done_by(entry):
            kind = "finished step"
        elif kind == "resolution" and (thread.active or entry not in resolutions):
            kind = "resolution, since reopened"
        return entry.number, kind, entry.date, entry.content

    lines = {entry.number: line(entry) for entry in thread.entries}

    def latest(entry: Entry) -> list[Line]:
        return [lines[each.number] for each in standing.latest(entry)]

    held = [lines[entry.number] for entry in reversed(standing.constraints)]
    if thread.resolution and not thread.active:
        same = [entry for entry in thread.entries if entry.content == thread.resolution]
        held += latest(same[-1]) if same else [(None, "resolution", None, thread.resolution)]
    typed = _typed_lines(thread)
    held += typed["verdict"][:1] + typed["constraint"]
    held += [lines[entry.number] for entry in reversed(standing.decisions)] + typed["decision"]
    held += [lines[entry.number] for entry in reversed(standing.dead_ends)] + typed["dead-end"]
    answers = thread.linked_by("answers")
    places = {question.text: "question" for question in thread.questions}
    places |= {text: name for name, text in thread.sections if name}
    places |= {thread.context: "context", thread.next_steps: "next steps"}
    return {
        "about": (thread.id, thread.title, thread.status.value, thread.last_active_on),
        "entries": {
            entry.number: (
                lines[entry.number],
                latest(entry) if standing.is_corrected(entry) else [],
            )
            for entry in thread.entries
        },
        "answers": {
            entry.number: latest(answers[entry.id])
            for entry in (thread.entries if answers else ())
            if entry.id in answers
        },
        "places": places,
        "standing": list(dict.fromkeys(held)),
        "disputed": sorted(standing.disputed),
        "created": thread.created,
    }


def _typed_lines(thread: Thread) -> dict[str, list[Line]]:
    """What stands in the sections that were typed by hand, as briefings read them."""
    kinds = ("verdict", "constraint", "decision", "dead-end")
    if not thread.sections:
        return {kind: [] for kind in kinds}
    from gitthreads.knowledge.prose.points import TypedPoints

    typed = TypedPoints(thread)
    return {kind: [(None, kind, None, text) for text in typed.standing(kind)] for kind in kinds}
