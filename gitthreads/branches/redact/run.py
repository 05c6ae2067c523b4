"""Writing a redaction, committing it with the rewrite trailer, and naming other copies."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from gitthreads.branches.redact.eraser import Eraser, eraser_for
from gitthreads.branches.redact.past_redactions import TRAILER
from gitthreads.branches.redact.rewriting import redacted_files, rewritten
from gitthreads.errors import CommitError, FileError, GitthreadsError, UsageError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.git.commit import commit_paths
from gitthreads.git.process import literal, run
from gitthreads.git.refs import other_worktrees, resolve_commit
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.status import changed_paths
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.ledger.file.location import ledger_path
from gitthreads.ledger.file.storage import read_ledger
from gitthreads.model import Entry, Thread
from gitthreads.secrets import find_secrets, secrets_in_file
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.fragments.folder import is_on
from gitthreads.store.reading import load
from gitthreads.store.scan import thread_paths
from gitthreads.store.updating import read_after_git
from gitthreads.system.files import read_file
from gitthreads.system.lock import WriteLock
from gitthreads.text import one_line, shell_word
from gitthreads.threads.elsewhere.committed import read_versions, thread_versions
from gitthreads.threads.names.lookup import load_to_write
from gitthreads.threads.names.new_id import slug_of
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write import learnings
from gitthreads.threads.write.editing import title_note
from gitthreads.threads.write.fragment_change import FragmentChange
from gitthreads.threads.write.index_json import write_indexes
from gitthreads.threads.write.targets import find_entry
from gitthreads.threads.write.writer import Writer, writer_for


@dataclass(frozen=True)
class Redacted:
    """`entries` has the numbers of those that changed, and `files` the paths that were written.

    `whole` is whether all of an entry's text went, and `in_history` whether HEAD had the text.
    """

    thread: Thread
    entries: list[int]
    files: list[str]
    whole: bool
    in_history: bool
    commit: str | None = None

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "thread": self.thread.to_json()}


def redact(
    store: ThreadStore,
    ref: str,
    entry: int | str | None = None,
    *,
    text: str | None = None,
    whole: bool = False,
    commit: bool | None = None,
) -> Redacted:
    """Remove an entry's secrets, or its whole text if it has none that is recognised.

    If HEAD has the text, this is committed so that `verify` passes. History still has it.
    """
    writer = writer_for(store, None, commit)
    if whole and (entry is None or text is not None):
        raise UsageError("--whole needs an ENTRY, and no --text")
    if text is not None and not text.strip():
        raise UsageError("the text to redact is empty", hint="give some text")
    repository = writer.repository
    with WriteLock(repository.root):
        document = read_after_git(repository, lambda: load_to_write(repository, ref, writer.notify))
        before = document.thread
        target = None if entry is None else find_entry(before, entry)
        whole = whole or bool(target and text is None and not find_secrets(target.content))
        erase = eraser_for(document, target, text, whole)
        after = rewritten(repository, document, erase, target if whole else None)
        is_retitled = after.thread.title != before.title
        note = title_note(writer, before, "The title was redacted.") if is_retitled else None
        if document.changes:
            files = redacted_files(repository, document, after, erase)
        else:
            if note:
                after = parse_file(before.path, after.apply(Edit(note)))
            files = {before.path: (document.source.data, after.source.data)}
        lessons = learnings.read_learnings(repository)
        if (cleaned := erase(lessons.text)) != lessons.text:
            files[learnings.learnings_path(repository)] = (lessons.data, lessons.encode(cleaned))
        for path, (was, data) in files.items():
            write_if_unchanged(confined(repository, path), data, was, path)
        written = list(files)
        if note and document.changes:
            edit = Edit(note, title=after.thread.title)
            change = FragmentChange(
                repository, load(repository, before.path) or after, lambda _: edit
            )
            change.write()
            after, written = change.result, [*written, *change.files]
        writer.after_writing([before.path])
        _clean_waiting_index(repository, paths.folder_of(before.path), erase)
    changed = [old for old, new in zip(before.entries, after.entries, strict=False) if old != new]
    result = Redacted(
        as_it_stands(after.thread),
        [old.number for old in changed],
        written,
        whole,
        _is_committed(repository, before.path, changed, erase),
    )
    try:
        for notice in _other_copies(repository, document, erase):
            writer.notify(notice)
        return _commit(writer, result, commit)
    finally:
        _clear_caches(writer)


def _clean_waiting_index(repository: Repository, folder: str, erase: Eraser) -> None:
    """With fragments the index waits for a fold, but a secret in it must not."""
    path = paths.index_path(folder)
    data = read_file(confined(repository, path), 1 << 30, path) if is_on(repository) else None
    if data and erase(text := data.decode("utf-8", "replace")) != text:
        write_indexes(repository, folder)


def _is_committed(repository: Repository, path: str, old: list[Entry], erase: Eraser) -> bool:
    head = resolve_commit(repository, "HEAD")
    in_folder = thread_versions(repository, [head], paths.folder_of(path)) if head else {}
    versions = [version for version in in_folder if version[0][0] == path]
    committed = next(iter(read_versions(repository, versions).values()), None)
    if not isinstance(committed, Document):
        return committed is not None
    return not set(old).isdisjoint(committed.entries) or erase.finds_in(committed)


def _other_copies(repository: Repository, document: Document, erase: Eraser) -> Iterator[str]:
    thread = document.thread
    words = {slug_of(secret.lower()) for _, secret, _ in secrets_in_file(thread.title)}
    if erase(thread.title) != thread.title and any(word[:20] in thread.id for word in words):
        yield f"the file's name has it too; rename {thread.path} with `git mv`"
    for error in document.skipped:
        yield f"{error.path} could not be applied, so look for the text there yourself"
    for path in thread_paths(repository):
        with suppress(FileError):  # every listing names a file that cannot be read
            other = None if path == thread.path else load(repository, path)
            if other and erase.finds_in(other):
                yield f"{other.summary.id} has the same text; redact it there too"
    ledger = ledger_path(repository)
    with suppress(GitthreadsError):  # `doctor` names a ledger that cannot be read
        text = (read_ledger(repository, ledger) or b"").decode("utf-8", "replace")
        if erase(text) != text:
            how = f"edit it, and commit with `--trailer '{TRAILER}: REASON'`"
            yield f"{ledger} has the same text; {how}"


def _commit(writer: Writer, result: Redacted, commit: bool | None) -> Redacted:
    """By default, only text that was committed needs a commit to take it back."""
    repository, path = writer.repository, result.thread.path
    written = [*result.files, paths.index_path(paths.folder_of(path))]
    states = changed_paths(repository, *written)
    if staged := [name for name, state in states.items() if state in ("AM", "MM")]:
        # Otherwise the next commit would be of the staged copy, which has the text.
        run(repository, "add", "--", *map(literal, staged)).checked()
    lessons = learnings.learnings_path(repository)
    if lessons in result.files and not learnings.has_only_generated_changes(repository):
        writer.notify(f"{lessons} has other uncommitted edits, so commit it yourself")
        states.pop(lessons, None)
    subject = one_line(f"threads: redact text in {result.thread.id}", 100)
    trailer = f"{TRAILER}: text was redacted"
    words = ["--message", subject, "--trailer", trailer, "--", *states]
    command = f"`git commit {' '.join(map(shell_word, words))}`"
    if not (writer.commits or (result.in_history and commit is None)):
        if result.in_history:
            writer.notify(f"`verify` fails until you run {command}")
        return result
    try:
        made = commit_paths(repository, states, f"{subject}\n\n{trailer}", rewrites=True)
    except CommitError as error:
        error.hint = (error.hint or "").replace("`gitthreads commit`", command)
        error.message += "; the text is redacted in the file, but history still has it"
        error.threads = (result.thread,)
        raise
    return replace(result, commit=made)


def _clear_caches(writer: Writer) -> None:
    """Delete them whole: a database keeps deleted text in its free pages."""
    for worktree in (writer.repository, *other_worktrees(writer.repository)):
        shutil.rmtree(worktree.cache_dir, ignore_errors=True)
        if os.path.lexists(worktree.cache_dir):
            writer.notify(f"cannot delete {worktree.cache_dir}, which may hold the text")
