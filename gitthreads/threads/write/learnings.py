"""LEARNINGS.md: what closed threads decided, found and ruled out."""

import os
import re

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.encoding import Source, decode
from gitthreads.formats.lines import Lines
from gitthreads.git.refs import read_at, resolve_commit
from gitthreads.git.repository import Repository, confined
from gitthreads.index.index import Index
from gitthreads.knowledge.selecting import once_each, under_one_heading
from gitthreads.knowledge.standing import as_it_stands, statements_of
from gitthreads.knowledge.statement import Statement, joined, supersession
from gitthreads.knowledge.successors import Successors
from gitthreads.model import Thread, short_hash
from gitthreads.secrets import mask
from gitthreads.sources import threads as source
from gitthreads.store import paths
from gitthreads.store.updating import update_file
from gitthreads.system.files import read_file, too_large
from gitthreads.text import one_line

PATHS = paths.LEARNINGS
TITLE = "# Learnings"
BEGIN = "<!-- gitthreads:learned "
END = "<!-- gitthreads:end -->"
_LABELS = {
    "constraint": "Constraint",
    "decision": "Decision",
    "dead-end": "Dead end",
    "finding": "Finding",
}


def learnings_path(repository: Repository) -> str:
    return next((path for path in PATHS if os.path.lexists(repository.path(path))), PATHS[0])


def read_learnings(repository: Repository) -> Source:
    path = learnings_path(repository)
    return decode(read_file(confined(repository, path), limits.THREAD_BYTES, path) or b"", path)


def record_learnings(repository: Repository, threads: list[Thread]) -> int:
    """Append the lessons not yet in the file, and count them. The caller holds the lock."""
    path = learnings_path(repository)
    count = 0
    threads = list(map(as_it_stands, threads))
    successors = Index(repository, source).successors if threads else Successors([])

    def with_lessons(current: bytes | None) -> bytes | None:
        nonlocal count
        lines = Lines(decode(current or b"", path))
        recorded = {key for line in lines.lines if line.startswith(BEGIN) for key in line.split()}
        every = (
            _lessons(one, successors) | _withdrawals(one, lines.lines, recorded) for one in threads
        )
        new = [{key: text for key, text in each.items() if key not in recorded} for each in every]
        if not any(new):
            return None
        count = sum(map(len, new))
        blocks = (_block(*pair) for pair in zip(threads, new, strict=True) if pair[1])
        added = [line for block in blocks for line in block]
        lines.insert(len(lines.lines), added if lines.lines else [TITLE, *added])
        data = lines.encode()
        if len(data) > limits.THREAD_BYTES:
            raise too_large(path, limits.THREAD_BYTES, "the file would be")
        return data

    update_file(repository, confined(repository, path), path, with_lessons)
    return count


def has_only_generated_changes(repository: Repository) -> bool:
    """Whether LEARNINGS.md can be committed without sweeping in someone's own edits."""
    path = learnings_path(repository)
    try:
        current = read_learnings(repository).text
        committed = read_at(repository, "HEAD", path) if resolve_commit(repository, "HEAD") else b""
        before = decode(committed or b"", path).text
    except FileError:
        return False
    return BEGIN in current and _hand_written_words(current) == _hand_written_words(before)


def _lessons(thread: Thread, successors: Successors) -> dict[str, str]:
    standing = [one for one in statements_of(thread) if one.stands and one.kind in _LABELS]
    superseded = supersession(thread.id, successors.of(thread.id, thread.created))
    lessons = {}
    for lesson in sorted(under_one_heading(once_each(standing)), key=_lesson_order):
        caveats = joined(*lesson.caveats, superseded)
        label = _LABELS[lesson.kind] + f" ({caveats})" * bool(caveats)
        lessons[lesson.id if lesson.entry else lesson.text] = f"**{label}:** {lesson.text}"
    lessons |= {name: f"**Seed:** {name}" for name in thread.references if name.startswith("SEED-")}
    return {short_hash(f"{thread.id} {key}"): text for key, text in lessons.items()}


def _withdrawals(thread: Thread, lines: list[str], recorded: set[str]) -> dict[str, str]:
    """What the file has from an earlier close, and that no longer stands."""
    has_block = any(line.startswith("## ") and f" ({thread.id}, " in line for line in lines)
    found, statements = {}, statements_of(thread) if has_block else []
    said_again = {(one.kind, one.words) for one in statements if one.stands}
    for one in statements:
        if one.kind == "resolution":
            was_told = one.text != thread.resolution and _resolution_line(one.text) in lines
        else:
            was_told = short_hash(f"{thread.id} {one.id if one.entry else one.text}") in recorded
        if was_told and (one.kind, one.words) not in said_again:
            key = short_hash(f"{thread.id} {one.id} withdrawn")
            found[key] = f"**No longer stands:** {one.text}"
    return found


def _resolution_line(text: str) -> str:
    return "- **Resolution:** " + mask(text).partition("\n")[0]


def _lesson_order(lesson: Statement) -> tuple[bool, int]:
    return not lesson.entry, list(_LABELS).index(lesson.kind)


def _block(thread: Thread, lessons: dict[str, str]) -> list[str]:
    bullets = []
    for text in (f"**Resolution:** {thread.resolution}", *lessons.values()):
        first, *further = mask(text).split("\n")
        bullets += [f"- {first}", *(f"  {line}" if line else "" for line in further)]
    heading = f"## {one_line(thread.title)} ({thread.id}, {thread.updated})"
    return ["", f"{BEGIN}{' '.join(lessons)} -->", "", heading, "", *bullets, "", END]


def _hand_written_words(text: str) -> list[str]:
    typed = re.sub(rf"(?ms)^{BEGIN}.*?(?:^{END}|\Z)", "", text)
    return typed.removeprefix(TITLE).split()
