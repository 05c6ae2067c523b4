"""Writing a redaction, committing it with the rewrite trailer, and naming other copies."""

import os
import shutil
from dataclasses import dataclass, replace
from itertools import filterfalse

from gitthreads.branches.redact.copies import (
    clean_ledger,
    folded_copies,
    is_in_name,
    other_copies,
    returned_fragments,
)
from gitthreads.branches.redact.eraser import Eraser, eraser_for
from gitthreads.branches.redact.past_redactions import TRAILER
from gitthreads.branches.redact.rewriting import redacted_files, rewritten
from gitthreads.errors import CommitError, ThreadError, UsageError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.git.commit import commit_paths
from gitthreads.git.process import literal, run
from gitthreads.git.refs import other_worktrees, read_at, resolve_commit
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.status import changed_paths
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.knowledge.standing import as_it_stands, statements_of
from gitthreads.model import Entry, Thread
from gitthreads.secrets import REDACTED, find_secrets
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.fragments.folder import is_on
from gitthreads.store.fragments.storage import remove_fragment
from gitthreads.store.own_rules import keep_as_own
from gitthreads.store.reading import load, location_of
from gitthreads.store.yours import readers
from gitthreads.system.files import read_file
from gitthreads.text import one_line, shell_word
from gitthreads.threads.elsewhere.committed import read_versions, thread_versions
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write import learnings
from gitthreads.threads.write.editing import title_note
from gitthreads.threads.write.index_json import write_indexes
from gitthreads.threads.write.targets import find_entry
from gitthreads.threads.write.thread_change import FragmentChange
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
    with writer.locked([ref]) as [document]:
        before = document.thread
        target = None if entry is None else find_entry(before, entry)
        whole = whole or bool(target and text is None and not find_secrets(target.content))
        returned = returned_fragments(document)
        is_done = returned and whole and target and target.content == REDACTED
        erase = Eraser() if is_done else eraser_for(document, target, text, whole)
        after = rewritten(document, erase, target if whole and not is_done else None)
        removed = sorted({*returned, *folded_copies(document, erase)})
        is_retitled = after.thread.title != before.title
        note = title_note(writer, before, "The title was redacted.") if is_retitled else None
        if document.changes:
            files = redacted_files(repository, document, after, erase)
        else:
            if note:
                after = parse_file(before.path, after.apply(Edit(note)))
            files = {before.path: (document.source.data, after.source.data)}
        if not may_be_shared(before):
            return _redact_yours(writer, document, after, erase, whole)
        written = write_redacted(repository, files, erase, removed)
        if note and document.changes:
            edit = Edit(note, title=after.thread.title)
            change = FragmentChange(
                repository, load(repository, before.path) or after, lambda _: edit
            )
            change.write()
            after, written = change.result, [*written, *change.files]
        keep_as_own(repository, statements_of(before), statements_of(after.thread))
        writer.after_writing([before.path])
        _clean_waiting_index(repository, paths.folder_of(before.path), erase)
    written += clean_ledger(repository, erase)
    if not written:
        raise _nothing_found(before)
    changed = [old for old, new in zip(before.entries, after.entries, strict=False) if old != new]
    result = Redacted(
        as_it_stands(after.thread),
        [old.number for old in changed],
        written,
        whole,
        _is_committed(repository, before.path, changed, erase)
        or _has_committed(repository, written, removed, erase),
    )
    try:
        for notice in other_copies(repository, document, erase):
            writer.notify(notice)
        return _commit(writer, result, commit, names_thread=not is_in_name(document, erase))
    finally:
        _clear_caches(writer)


def _redact_yours(
    writer: Writer, document: Document, after: Document, erase: Eraser, whole: bool
) -> Redacted:
    """A private or personal thread is one file, which this repository's git never had."""
    thread, was = document.thread, document.source.data
    if after.source.data == was:
        raise _nothing_found(thread)
    location = location_of(writer.repository, thread.path)
    write_if_unchanged(location, after.source.data, was, thread.path)
    try:
        for notice in other_copies(writer.repository, document, erase):
            writer.notify(notice)
    finally:
        _clear_caches(writer, *readers())
    pairs = zip(thread.entries, after.entries, strict=False)
    changed = [old.number for old, new in pairs if old != new]
    return Redacted(as_it_stands(after.thread), changed, [thread.path], whole, False)


def _nothing_found(thread: Thread) -> ThreadError:
    hint = "name an ENTRY, or give the exact text with --text"
    return ThreadError(f"found nothing to redact in {thread.id}", hint=hint)


def write_redacted(
    repository: Repository, files: dict[str, tuple[bytes, bytes]], erase: Eraser, removed: list[str]
) -> list[str]:
    """Replace these files' bytes, clean the lessons, and remove fragments. Hold the lock."""
    lessons = learnings.read_learnings(repository)
    if (cleaned := erase(lessons.text)) != lessons.text:
        files[learnings.learnings_path(repository)] = (lessons.data, lessons.encode(cleaned))
    files = {
        path: pair for path, pair in files.items() if path not in removed and pair[0] != pair[1]
    }
    for path, (was, data) in files.items():
        write_if_unchanged(confined(repository, path), data, was, path)
    for path in removed:
        remove_fragment(repository, path)
    return [*files, *removed]


def _has_committed(
    repository: Repository, written: list[str], removed: list[str], erase: Eraser
) -> bool:
    """Whether HEAD has a removed fragment, or the text in any other of these files."""
    head = resolve_commit(repository, "HEAD")
    for path in filterfalse(os.path.isabs, written):
        text = ((head and read_at(repository, head, path)) or b"").decode(errors="replace")
        if text and (path in removed or erase(text) != text):
            return True
    return False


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


def _commit(
    writer: Writer, result: Redacted, commit: bool | None, *, names_thread: bool
) -> Redacted:
    """By default, only text that was committed needs a commit to take it back."""
    repository, path = writer.repository, result.thread.path
    written = [*filterfalse(os.path.isabs, result.files), paths.index_path(paths.folder_of(path))]
    states = changed_paths(repository, *written)
    if staged := [name for name, state in states.items() if state in ("AM", "MM", "AD")]:
        # Otherwise the next commit would be of the staged copy, which has the text.
        run(repository, "add", "--", *map(literal, staged)).checked()
    lessons = learnings.learnings_path(repository)
    if lessons in result.files and not learnings.has_only_generated_changes(repository):
        writer.notify(f"{lessons} has other uncommitted edits, so commit it yourself")
        states.pop(lessons, None)
    subject = one_line("threads: redact text" + f" in {result.thread.id}" * names_thread, 100)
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


def _clear_caches(writer: Writer, *others: str) -> None:
    """Delete them whole: a database keeps deleted text in its free pages."""
    worktrees = (writer.repository, *other_worktrees(writer.repository))
    for cache in {*(worktree.cache_dir for worktree in worktrees), *others}:
        shutil.rmtree(cache, ignore_errors=True)
        if os.path.lexists(cache):
            writer.notify(f"cannot delete {cache}, which may hold the text")
