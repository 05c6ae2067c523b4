"""The files that a merge left for `reconcile`, and what someone has done to them since."""

from collections.abc import Mapping

from gitthreads.branches.identity import have_different_uids, is_edit, is_same, written_entries
from gitthreads.branches.merge.by_file_type import merge
from gitthreads.branches.merge.learnings import lesson_keys
from gitthreads.branches.merge.text import TextMerge
from gitthreads.branches.merge.three_way import disagree, survivors
from gitthreads.errors import GitthreadsError
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.git.changes import changed_blobs
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.conflicts import Stages, read_stages
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.storage import SIZE_LIMIT
from gitthreads.store import paths
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.fragments.folder import is_on
from gitthreads.system.files import read_file
from gitthreads.text import plural
from gitthreads.threads.elsewhere.committed import thread_files, try_parse
from gitthreads.threads.write import learnings

_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
FRAGMENTS = (
    "two branches changed one file, which also conflicts on GitHub's merge button; "
    "`gitthreads init --fragments` prevents that"
)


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
    found: dict[str, Stages] = {}
    for path, stages in read_stages(repository, blobs).items():
        if all(stages) and disagree(*stages):
            plain = TextMerge(stages).by_lines()
            current = in_work_tree(repository, path)
            if not plain.conflict and _lines(plain.data) == _lines(current):
                found[path] = stages
    return found


def without_false_renames(
    repository: Repository, files: Mapping[str, Stages], bases: list[str], theirs: str
) -> dict[str, Stages]:
    """Stages read from the commits, where git mistook one thread for a rename of another."""

    def is_one_thread(path: str, stages: Stages) -> bool:
        found = [try_parse(path, data) for data in stages if data is not None]
        threads = [one.thread for one in found if isinstance(one, Document)]
        return (
            all(stages[1:])
            and len(threads) == len(found)
            and not any(have_different_uids(threads[0], one) for one in threads)
            and all(
                is_same(threads[0], one) or (stages[0] and is_edit(repository, threads[0], one))
                for one in threads
            )
        )

    doubtful = [
        path
        for path, stages in files.items()
        if paths.is_thread_path(path) and not is_one_thread(path, stages)
    ]
    if not doubtful:
        return {}
    blobs: dict[str, dict[str, str]] = {}
    folders = dict.fromkeys([*paths.FOLDERS, *map(paths.folder_of, doubtful)])
    for (path, blob), commits in thread_files(
        repository, [*bases, "HEAD", theirs], *folders
    ).items():
        blobs.setdefault(path, {}).update(dict.fromkeys(commits, blob))
    # If one side deleted a file that the other changed, git applies the change to a similar file.
    followed = []
    for path, found in blobs.items():
        before = {found[base] for base in bases if base in found}
        now = [found[side] for side in ("HEAD", theirs) if side in found]
        if before and len(now) == 1 and now[0] not in before:
            followed.append(path)
    rows = {
        path: [blobs.get(path, {}).get(commit, "") for commit in (bases[0], "HEAD", theirs)]
        for path in (*doubtful, *followed)
    }
    actual = read_stages(repository, rows)
    first = 0 if len(bases) == 1 else 1  # with several ancestors, the base is in no commit
    if any(actual[path][first:] != files[path][first:] for path in doubtful if any(files[path])):
        return {path: stages for path, stages in actual.items() if any(stages)}
    return {}


def is_resolved_by_hand(repository: Repository, path: str, stages: Stages) -> bool:
    """Raises if the file was edited by hand but is incomplete: merging again would lose that."""
    current = in_work_tree(repository, path)
    lines = _lines(current)
    # git leaves one side as it is when a driver fails, or the other side has no such file.
    if current is None or lines in map(_lines, stages):
        return False
    try:
        kept = _records(path, current)
    except GitthreadsError as error:
        base, ours, theirs = (data or b"" for data in stages)
        known = [*stages, merge(base, ours, theirs, path).data]
        typed = {line.strip(" \t,") for line in lines if not line.startswith(_MARKERS)}
        if typed - {line.strip(" \t,") for data in known for line in _lines(data)}:
            line = f" at line {error.line}" if error.line else ""
            cause = f"it has edits by hand, and does not parse{line}: {error.message}"
            raise GitthreadsError(
                cause, hint="fix that, then run `gitthreads reconcile` again"
            ) from None
        return False
    try:
        wanted = survivors(*(_records(path, data) for data in stages))
    except GitthreadsError:
        return True
    if missing := len(wanted - kept):
        nouns = ("entry", "entries") if paths.is_thread_path(path) else ("hit", "hits")
        nouns = ("lesson", "lessons") if path in learnings.PATHS else nouns
        raise GitthreadsError(
            f"it was resolved by hand, without {plural(missing, *nouns)}",
            hint="`git add` it if that is meant, or start again with `git checkout --merge FILE`",
        )
    return True


def _records(path: str, data: bytes | None) -> set[object]:
    if not data:
        return set()
    if paths.is_thread_path(path):
        return set(written_entries(parse_file(path, data).thread))
    if path in learnings.PATHS:
        return set(lesson_keys(data, path))
    return {hit.thread for hit in grammar.parse(data, path).hits}


def _lines(data: bytes | None) -> list[str]:
    """The lines without their ends, since git may convert them on checkout."""
    try:
        return decode(data or b"", "").text.splitlines()
    except GitthreadsError:
        return [repr(data)]  # not text, so equal only to the same bytes


def fragments_would_help(repository: Repository, conflicts: Mapping[str, Stages]) -> bool:
    """Fragments cannot prevent two new threads with one id, or a file that one side deleted."""
    both_have = {path: base for path, (base, ours, theirs) in conflicts.items() if ours and theirs}
    has_clash = any(base is None for path, base in both_have.items() if paths.is_thread_path(path))
    return not is_on(repository) and any(
        bool(base) if paths.is_thread_path(path) else not (has_clash and paths.is_index_path(path))
        for path, base in both_have.items()
    )
