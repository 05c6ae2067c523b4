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
        new = [_unrecorded(thread, successors, lines.lines, recorded) for thread in threads]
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


def _unrecorded(
    thread: Thread, successors: Successors, lines: list[str], recorded: set[str]
) -> dict[str, str]:
    statements = statements_of(thread)
    found = _lessons(thread, statements, successors)
    if any(line.startswith("## ") and f" ({thread.id}, " in line for line in lines):
        found |= _withdrawals(thread, statements, lines, recorded)
    return {key: text for key, text in found.items() if key not in recorded}


def _lessons(thread: Thread, statements: list[Statement], successors: Successors) -> dict[str, str]:
    standing = [one for one in statements if one.stands and one.kind in _LABELS]
    superseded = supersession(thread.id, successors.of(thread.id, thread.created))
    lessons = {}
    for lesson in sorted(under_one_heading(once_each(standing)), key=_lesson_order):
        caveats = joined(*lesson.caveats, superseded)
        label = _LABELS[lesson.kind] + f" ({caveats})" * bool(caveats)
        lessons[_name_of(lesson)] = f"**{label}:** {lesson.text}"
    lessons |= {name: f"**Seed:** {name}" for name in thread.references if name.startswith("SEED-")}
    return {_key(thread, name): text for name, text in lessons.items()}


def _withdrawals(
    thread: Thread, statements: list[Statement], lines: list[str], recorded: set[str]
) -> dict[str, str]:
    """What the file has from an earlier close, and that no longer stands."""
    found = {}
    said_again = {(one.kind, one.words) for one in statements if one.stands}
    for one in statements:
        if one.kind == "resolution":
            was_told = one.text != thread.resolution and _resolution_bullet(one.text)[0] in lines
        else:
            was_told = _key(thread, _name_of(one)) in recorded
        if was_told and (one.kind, one.words) not in said_again:
            found[_key(thread, f"{one.id} withdrawn")] = f"**No longer stands:** {one.text}"
    return found


def _name_of(lesson: Statement) -> str:
    return lesson.id if lesson.entry else lesson.text


def _key(thread: Thread, name: str) -> str:
    return short_hash(f"{thread.id} {name}")


def _lesson_order(lesson: Statement) -> tuple[bool, int]:
    return not lesson.entry, list(_LABELS).index(lesson.kind)


def _block(thread: Thread, lessons: dict[str, str]) -> list[str]:
    bullets = _resolution_bullet(thread.resolution)
    for text in lessons.values():
        bullets += _bullet(text)
    heading = f"## {one_line(thread.title)} ({thread.id}, {thread.updated})"
    return ["", f"{BEGIN}{' '.join(lessons)} -->", "", heading, "", *bullets, "", END]


def _resolution_bullet(resolution: str | None) -> list[str]:
    return _bullet(f"**Resolution:** {resolution}")


def _bullet(text: str) -> list[str]:
    first, *further = mask(text).split("\n")
    return [f"- {first}", *(f"  {line}" if line else "" for line in further)]


def _hand_written_words(text: str) -> list[str]:
    typed = re.sub(rf"(?ms)^{BEGIN}.*?(?:^{END}|\Z)", "", text)
    return typed.removeprefix(TITLE).split()
