"""The files that a merge left for `reconcile`, and what someone has done to them since."""

from __future__ import annotations

from gitthreads.branches.identity import written_entries
from gitthreads.branches.merging import Files, merge
from gitthreads.branches.three_way import disagree, survivors
from gitthreads.errors import GitthreadsError
from gitthreads.formats.encoding import decode
from gitthreads.git.conflicts import Stages
from gitthreads.git.history import changed_blobs
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository
from gitthreads.ledger import grammar
from gitthreads.ledger.storage import SIZE_LIMIT
from gitthreads.store import paths
from gitthreads.store.files import confined, read_file
from gitthreads.store.reading import parse_thread
from gitthreads.text import plural

_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def in_work_tree(repository: Repository, path: str) -> bytes | None:
    # A conflicted file may hold all three versions.
    return read_file(confined(repository, path), 3 * SIZE_LIMIT, path)


def merged_by_lines(
    repository: Repository, base: str, theirs: str, under: list[str]
) -> dict[str, Stages]:
    """Files that plain git merged without complaint, which does not make the result right."""
    theirs_changed = changed_blobs(repository, base, theirs, under)
    ours_changed = changed_blobs(repository, base, "HEAD", under) if theirs_changed else {}
    blobs = {
        path: (before, ours_changed[path][1], after)
        for path, (before, after) in theirs_changed.items()
        if path in ours_changed and not paths.is_index_path(path)
    }
    contents = read_objects(repository, (blob for row in blobs.values() for blob in row if blob))
    found: dict[str, Stages] = {}
    for path, row in blobs.items():
        stages = [contents.get(blob or "", b"") for blob in row]
        if all(stages) and disagree(*stages):
            plain = Files(stages[0], stages[1], stages[2]).as_text()
            current = in_work_tree(repository, path)
            if not plain.conflict and _lines(plain.data) == _lines(current):
                found[path] = stages
    return found


def is_resolved_by_hand(repository: Repository, path: str, stages: Stages) -> bool:
    """Raises if the file holds work that merging again would destroy, and is not yet whole."""
    current = in_work_tree(repository, path)
    lines = _lines(current)
    # git leaves one side as it is when a driver fails, or the other side has no such file.
    if current is None or lines in map(_lines, stages):
        return False
    try:
        kept = _records(repository, path, current)
    except GitthreadsError:
        base, ours, theirs = (data or b"" for data in stages)
        known = [*stages, merge(base, ours, theirs, path).data]
        typed = {line.strip(" \t,") for line in lines if not line.startswith(_MARKERS)}
        if typed - {line.strip(" \t,") for data in known for line in _lines(data)}:
            cause = "it has edits by hand, and still does not parse"
            raise GitthreadsError(cause, hint="finish mending it") from None
        return False
    try:
        wanted = survivors(*(_records(repository, path, data) for data in stages))
    except GitthreadsError:
        return True
    if missing := len(wanted - kept):
        nouns = ("entry", "entries") if paths.is_thread_path(path) else ("hit", "hits")
        raise GitthreadsError(
            f"it was resolved by hand, without {plural(missing, *nouns)}",
            hint="`git add` it if that is meant, or start again with `git checkout --merge FILE`",
        )
    return True


def _records(repository: Repository, path: str, data: bytes | None) -> set[object]:
    if not data:
        return set()
    if paths.is_thread_path(path):
        return set(written_entries(parse_thread(repository, path, data).thread))
    return {hit.thread for hit in grammar.parse(data, path).hits}


def _lines(data: bytes | None) -> list[str]:
    """Line ends aside, since git may convert them on checkout."""
    try:
        return decode(data or b"", "").text.splitlines()
    except GitthreadsError:
        return (data or b"").decode("latin-1").splitlines()
