"""`fold`: moving fragments into their threads and the ledger.

Each file is written before its fragments are removed, and a fragment that its file has already
changes nothing. So a fold can be killed at any point, and run again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from gitthreads.errors import FileError, UsageError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.fragments.replay import pending
from gitthreads.git.commit import commit_paths
from gitthreads.git.default_branch import UNKNOWN, find_default_branch
from gitthreads.git.refs import current_branch, operation_in_progress, resolve_commit
from gitthreads.git.repository import confined
from gitthreads.git.work_tree.nested import holder_of, uncommitted
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.model import Problem, Thread, problem_of
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_unchanged_files
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.applying import parse_file, replayed
from gitthreads.store.fragments.orphans import follow_moves
from gitthreads.store.fragments.storage import Files, parse_files, remove_fragment
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.packages import every_folder
from gitthreads.store.reading import read_thread_file
from gitthreads.store.sparse import hidden_fragments_notice
from gitthreads.store.updating import read_after_git, update_file, wait_for_git
from gitthreads.system.files import too_large
from gitthreads.system.lock import WriteLock
from gitthreads.text import plural
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write import learnings
from gitthreads.threads.write.index_json import is_wanted, write_indexes
from gitthreads.threads.write.writer import Writer, writer_for

_THREADS_AT_ONCE = 100


@dataclass(frozen=True)
class Folded:
    """`fragments` were removed and `files` written. `problems` say why others are still there."""

    fragments: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    commit: str | None = None

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "problems": [problem.to_json() for problem in self.problems]}


def fold(store: ThreadStore, *, commit: bool | None = None) -> Folded:
    """Move fragments into their threads and the ledger. It is meant for the default branch."""
    writer = writer_for(store, None, commit)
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


class _Plan(NamedTuple):
    """What folding one thread comes to. `lessons` is the thread at each `close --learn`."""

    fragments: Files
    errors: Sequence[FileError]
    old: bytes = b""
    new: bytes | None = None  # None if it cannot be folded at all
    folded: Sequence[str] = ()
    lessons: Sequence[Thread] = ()


def _plan(path: str, data: bytes | FileError | None, files: Files) -> _Plan:
    try:
        if isinstance(data, FileError):
            raise data
        if data is None:
            return _Plan(files, list(map(folder.no_thread, files)))
        document = parse_file(path, data, files)
        if len(document.source.data) > limits.THREAD_BYTES:
            raise too_large(path, limits.THREAD_BYTES, "with its fragments the file would be")
        folded = [change.fragment.path for change in document.changes]
        return _Plan(
            files, document.skipped, data, document.source.data, folded, _lessons(document)
        )
    except FileError as error:
        return _Plan(files, [error])


def _lessons(document: Document) -> list[Thread]:
    if not any(change.edit.learn for change in document.changes):
        return []
    stored = document.unfolded or document
    waiting = pending(stored, document.changes)
    parse = partial(parse_file, stored.summary.path)
    closes = [at for at, change in enumerate(waiting, 1) if change.edit.learn]
    states = (replayed(stored, waiting[:at], parse).thread for at in closes)
    return [thread for thread in states if not thread.active]


class _Fold:
    def __init__(self, writer: Writer) -> None:
        self._repository = writer.repository
        self._notify = writer.notify
        self._result = Folded()

    def run(self) -> Folded:
        repository = self._repository
        with WriteLock(repository.root):
            plans = self._plans()
            # Before any write, so that a moved thread gets all its fragments in their order.
            if any(plan.errors for _, plan in plans) and follow_moves(repository):
                self._result.problems.clear()
                plans = self._plans()
            for at in range(0, len(plans), _THREADS_AT_ONCE):
                self._write(dict(plans[at : at + _THREADS_AT_ONCE]))
            for threads in every_folder(repository):
                with self._noting_failure():
                    if is_wanted(repository, threads):
                        self._result.files.extend(write_indexes(repository, threads))
        for target, files in self._targets(ledgers=True).items():
            with self._noting_failure():
                self._fold_ledger(target, list(files))
        return self._result

    def _targets(self, *, ledgers: bool) -> dict[str, Files]:
        """The fragments of each file that has a readable one."""
        targets: dict[str, Files] = {}
        for key, names in folder.listing(self._repository).items():
            if key.endswith(folder.LEDGER) == ledgers:
                files = folder.read_files(self._repository, names)
                readable = (one for item in files.items() for one in parse_files(dict([item]))[0])
                if first := next(readable, None):
                    targets[first.target] = files
                else:
                    self._note(parse_files(files)[1])
        return targets

    def _plans(self) -> list[tuple[str, _Plan]]:
        targets = self._targets(ledgers=False)
        stored = self._read(targets)
        return [(path, _plan(path, stored[path], files)) for path, files in targets.items()]

    def _read(
        self, wanted: Collection[str], written: str | None = None
    ) -> dict[str, bytes | FileError | None]:
        """These threads' files, as they are once git has finished with the work tree."""

        def read(path: str) -> bytes | FileError | None:
            try:
                is_thread = paths.is_thread_path(path)
                return read_thread_file(self._repository, path) if is_thread else None
            except FileError as error:
                return error

        return read_after_git(
            self._repository, lambda: {path: read(path) for path in wanted}, written
        )

    def _write(self, plans: dict[str, _Plan]) -> None:
        """Like `update_file` for each, but it looks for a running git once and not twice a file."""
        repository, locations, wanted = self._repository, {}, {}
        for path, plan in plans.items():
            with self._noting_failure():
                self._record_lessons(plan)
                locations[path] = location = confined(repository, path) if plan.new else ""
                # A file in a submodule has another git to wait for, so it is written alone.
                is_ours = location and holder_of(repository, location) is repository
                if is_ours and plan.new and plan.new != plan.old:
                    wanted[location] = (plan.new, plan.old)
        written = write_unchanged_files(repository, wanted)
        first = next((path for path in locations if locations[path] in written), None)
        for path, data in self._read(locations, first).items():
            plan, wrote = plans[path], False
            with self._noting_failure():
                if plan.new is not None and data != plan.new:
                    plan, wrote = self._write_alone(path, plan.fragments)
                if wrote or locations[path] in written:
                    self._result.files.append(path)
                self._note(plan.errors)
                self._remove(plan.folded)

    def _write_alone(self, path: str, files: Files) -> tuple[_Plan, bool]:
        """For a file that could not be written as planned. It is planned again as it is now."""
        plans = []

        def applied(data: bytes | None) -> bytes | None:
            plans.append(_plan(path, data, files))
            self._record_lessons(plans[-1])
            return plans[-1].new

        wrote = update_file(self._repository, confined(self._repository, path), path, applied)
        return plans[-1], wrote

    def _record_lessons(self, plan: _Plan) -> None:
        for thread in plan.lessons:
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
            self._remove(files)
        for remark in remarks:
            self._notify(remark)

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            remove_fragment(self._repository, name)
            self._result.fragments.append(name)

    def _note(self, errors: Iterable[FileError]) -> None:
        self._result.problems.extend(map(problem_of, errors))

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except FileError as error:  # one bad file must not hold up the others
            self._note([error])


def _warn_unless_on_default_branch(writer: Writer) -> None:
    default, branch = find_default_branch(writer.repository), current_branch(writer.repository)
    if default and branch is None:  # as in CI
        commits = [resolve_commit(writer.repository, ref) for ref in ("HEAD", *default.refs)]
        branch = default.name if commits[0] in commits[1:] else None
    if default is None or branch != default.name:
        where = f"this is not {default.name}" if default else UNKNOWN
        writer.notify(f"{where}: a fold belongs on the default branch, and can conflict elsewhere")


def _commit(writer: Writer, result: Folded) -> str | None:
    """Commit this fold, and whatever an earlier one that was killed left uncommitted."""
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
