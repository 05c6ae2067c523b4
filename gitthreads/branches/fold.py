"""`fold`: moving fragments into their threads and the ledger.

Each file is written before its fragments are removed, and a fragment that its file has already
changes nothing. So a fold can be killed at any point, and run again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from gitthreads.errors import FileError, UsageError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.fragments.replay import pending
from gitthreads.git.commit import commit_paths
from gitthreads.git.default_branch import UNKNOWN, find_default_branch
from gitthreads.git.refs import current_branch, operation_in_progress, resolve_commit
from gitthreads.git.repository import confined
from gitthreads.git.work_tree.nested import uncommitted
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.ledger.file.location import ledger_path
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.model import Problem, problem_of
from gitthreads.store import paths
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.applying import replayed
from gitthreads.store.fragments.orphans import follow_moves
from gitthreads.store.fragments.storage import parse_files, remove_fragment
from gitthreads.store.packages import every_folder
from gitthreads.store.reading import parse_thread
from gitthreads.store.sparse import hidden_fragments_notice
from gitthreads.store.updating import update_file, wait_for_git
from gitthreads.system.files import too_large
from gitthreads.system.lock import WriteLock
from gitthreads.text import plural
from gitthreads.threads.write import learnings
from gitthreads.threads.write.index_json import is_wanted, write_indexes
from gitthreads.threads.write.writer import Writer


@dataclass(frozen=True)
class Folded:
    """`fragments` were removed and `files` written. `problems` say why others are still there."""

    fragments: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    commit: str | None = None

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "problems": [problem.to_json() for problem in self.problems]}


def fold(writer: Writer) -> Folded:
    repository = writer.repository
    wait_for_git(repository)
    if operation := operation_in_progress(repository):
        raise UsageError(f"a {operation} is in progress", hint="finish it, then fold")
    if notice := hidden_fragments_notice(repository):
        writer.notify(notice)
    if not (folder.is_on(repository) or folder.listing(repository)):
        return Folded()
    result = _Fold(writer).run()
    if result.fragments or result.files:
        _warn_unless_on_default_branch(writer)
    return replace(result, commit=_commit(writer, result)) if writer.commits else result


class _Fold:
    def __init__(self, writer: Writer) -> None:
        self._repository = writer.repository
        self._notify = writer.notify
        self._result = Folded()

    def run(self) -> Folded:
        repository = self._repository
        with WriteLock(repository.root):
            follow_moves(repository)
            for target, names in self._targets(ledgers=False):
                with self._noting_failure():
                    self._fold_thread(target, names)
            for threads in every_folder(repository):
                with self._noting_failure():
                    if is_wanted(repository, threads):
                        self._result.files.extend(write_indexes(repository, threads))
        for target, names in self._targets(ledgers=True):
            with self._noting_failure():
                self._fold_ledger(target, names)
        return self._result

    def _targets(self, *, ledgers: bool) -> Iterator[tuple[str, list[str]]]:
        for key, names in folder.listing(self._repository).items():
            if key.endswith(folder.LEDGER) == ledgers:
                fragments, errors = parse_files(folder.read_files(self._repository, names))
                if fragments:
                    yield fragments[0].target, names
                else:
                    self._result.problems.extend(map(problem_of, errors))

    def _fold_thread(self, path: str, names: list[str]) -> None:
        repository = self._repository
        files = folder.read_files(repository, names)
        seen: list[Document] = []

        def applied(data: bytes | None) -> bytes | None:
            seen[:] = [] if data is None else [parse_thread(repository, path, data, files)]
            if not seen:
                return None
            if len(seen[0].source.data) > limits.THREAD_BYTES:
                raise too_large(path, limits.THREAD_BYTES, "with its fragments the file would be")
            self._record_lessons(seen[0])
            return seen[0].source.data

        if paths.is_thread_path(path) and update_file(
            repository, confined(repository, path), path, applied
        ):
            self._result.files.append(path)
        errors = seen[0].skipped if seen else map(folder.no_thread, names)
        self._result.problems.extend(map(problem_of, errors))
        self._remove([change.fragment.path for document in seen for change in document.changes])

    def _record_lessons(self, document: Document) -> None:
        """Those of the thread as each `close --learn` left it."""
        stored = document.unfolded or document
        waiting = pending(stored, document.changes)
        parse = partial(parse_thread, self._repository, stored.summary.path)
        closes = [at for at, change in enumerate(waiting, 1) if change.edit.learn]
        states = (replayed(stored, waiting[:at], parse).thread for at in closes)
        for thread in (thread for thread in states if not thread.active):
            path = learnings.learnings_path(self._repository)
            is_new = learnings.record_learnings(self._repository, [thread])
            if is_new and path not in self._result.files:
                self._result.files.append(path)

    def _fold_ledger(self, path: str, names: list[str]) -> None:
        repository = self._repository
        # A fragment arrives by pull, so it may not choose a new place for a ledger.
        if path != ledger_path(repository) and (
            path.startswith("/") or not storage.read_ledger_file(repository, path)
        ):
            hint = "to start that ledger, name it in ADB_PATTERN_LEDGER and fold again"
            raise FileError("this fragment has no ledger", path=names[0], hint=hint)
        remarks: list[str] = []

        def applied(data: bytes | None) -> bytes:
            known = grammar.parse(data, path).remarks()
            data = with_fragments(data, files, path)
            remarks[:] = [one for one in grammar.parse(data, path).remarks() if one not in known]
            return data

        with LedgerLock(repository, path).held():
            files = folder.read_files(repository, names)
            location = storage.location_of(repository, path)
            if update_file(repository, location, path, applied, size_limit=storage.SIZE_LIMIT):
                self._result.files.append(path)
            self._remove(list(files))
        for remark in remarks:
            self._notify(remark)

    def _remove(self, names: list[str]) -> None:
        for name in names:
            remove_fragment(self._repository, name)
            self._result.fragments.append(name)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except FileError as error:  # one bad file must not hold up the others
            self._result.problems.append(problem_of(error))


def _warn_unless_on_default_branch(writer: Writer) -> None:
    default, branch = find_default_branch(writer.repository), current_branch(writer.repository)
    if default and branch is None:  # as in CI
        commits = [resolve_commit(writer.repository, ref) for ref in ("HEAD", *default.refs)]
        branch = default.name if commits[0] in commits[1:] else None
    if default is None or branch != default.name:
        where = f"this is not {default.name}" if default else UNKNOWN
        writer.notify(f"{where}: a fold belongs on the default branch, and can conflict elsewhere")


def _commit(writer: Writer, result: Folded) -> str | None:
    """With what a fold that was killed has left uncommitted."""

    repository = writer.repository
    lessons = learnings.learnings_path(repository)
    changed = uncommitted(repository, folder.FOLDER, *every_folder(repository), lessons)
    removed = [path for path in changed if folder.is_fragment_path(path) and "D" in changed[path]]
    keys = set(map(folder.key_in, removed))
    files = {path for path in changed if paths.is_index_path(path) or folder.key_of(path) in keys}
    files |= {*result.files, *removed}
    if folder.key_of(ledger := ledger_path(repository), ledger=True) in keys:
        files.add(ledger)
    files.discard(lessons)
    if changed.get(lessons, "!!") != "!!" and learnings.has_only_generated_changes(repository):
        files.add(lessons)
    elif lessons in result.files:
        writer.notify(f"{lessons} has other uncommitted edits, so it is left out of the commit")
    count = len({*removed, *result.fragments})
    subject = f"fold {plural(count, 'fragment')}" if count else "update the index"
    return commit_paths(repository, files, f"threads: {subject}")
