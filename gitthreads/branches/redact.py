"""`redact`: taking text out of a thread, and committing that with the rewrite trailer."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from gitthreads.branches.identity import written_entries
from gitthreads.branches.redact_fragments import redacted_files
from gitthreads.branches.redactions import TRAILER
from gitthreads.errors import CommitError, FileError, GitthreadsError, ThreadError, UsageError
from gitthreads.formats.document import Document, Edit
from gitthreads.formats.links import FORMER_IDS
from gitthreads.git.commit import commit_paths
from gitthreads.git.process import literal, run
from gitthreads.git.refs import other_worktrees, resolve_commit
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.status import changed_paths
from gitthreads.ledger.file.location import ledger_path
from gitthreads.ledger.file.storage import read_ledger
from gitthreads.model import Entry, Thread
from gitthreads.secrets import find_secrets, secrets_in_file
from gitthreads.store import paths
from gitthreads.store.elsewhere.committed import read_versions, thread_versions
from gitthreads.store.fragments.folder import is_on
from gitthreads.store.fragments.writing import FragmentChange
from gitthreads.store.names.lookup import load_to_write
from gitthreads.store.names.new_id import slug_of
from gitthreads.store.reading import load, parse_thread
from gitthreads.store.scan import thread_paths
from gitthreads.store.write import learnings
from gitthreads.store.write.editing import title_note
from gitthreads.store.write.files import write_if_unchanged
from gitthreads.store.write.index import write_indexes
from gitthreads.store.write.linking import find_entry
from gitthreads.store.write.updating import read_after_git
from gitthreads.store.write.writer import Writer
from gitthreads.system.files import read_file
from gitthreads.system.lock import WriteLock
from gitthreads.text import first_line, one_line, shell_word

# A bare word, which means nothing in markdown, YAML, JSON or a URL.
MARK = "REDACTED"
_DISTINCTIVE_CHARACTERS = 8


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


class _Eraser:
    """Replaces some secrets, or some text, wherever a file repeats it."""

    def __init__(self, *, secrets: set[str] | None = None, pattern: str = "") -> None:
        self._secrets = secrets or set()
        # A password such as `admin` goes only where it is a password.
        copies = [
            _spelled(secret)
            for secret in sorted(self._secrets, key=len, reverse=True)
            if len(secret) >= _DISTINCTIVE_CHARACTERS * (2 if secret.isalpha() else 1)
        ]
        self._pattern = pattern or "|".join(copies)

    def __call__(self, text: str) -> str:
        for start, end, _ in reversed(find_secrets(text) if self._secrets else ()):
            if text[start:end] in self._secrets:
                text = text[:start] + MARK + text[end:]
        if not self._pattern:
            return text
        return re.sub(
            self._pattern, lambda found: (found.groupdict().get("lead") or "") + MARK, text
        )


def redact(
    writer: Writer,
    ref: str,
    name: int | str | None,
    *,
    text: str | None,
    whole: bool,
    commit: bool | None,
) -> Redacted:
    if whole and (name is None or text is not None):
        raise UsageError("--whole needs an ENTRY, and no --text")
    if text is not None and not text.strip():
        raise UsageError("the text to redact is empty", hint="give some text")
    repository = writer.repository
    with WriteLock(repository.root):
        document = read_after_git(repository, lambda: load_to_write(repository, ref, writer.notify))
        before = document.thread
        entry = None if name is None else find_entry(before, name)
        whole = whole or bool(entry and text is None and not find_secrets(entry.content))
        erase = _eraser(document, entry, text, whole)
        after = _rewritten(repository, document, erase, entry if whole else None)
        is_retitled = after.thread.title != before.title
        note = title_note(writer, before, "The title was redacted.") if is_retitled else None
        if document.changes:
            files = redacted_files(repository, document, after, erase)
        else:
            after = (
                parse_thread(repository, before.path, after.apply(Edit(note))) if note else after
            )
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
        after.thread,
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


def _clean_waiting_index(repository: Repository, folder: str, erase: _Eraser) -> None:
    """With fragments the index waits for a fold, but a secret in it must not."""
    path = paths.index_path(folder)
    data = read_file(confined(repository, path), 1 << 30, path) if is_on(repository) else None
    if data and erase(text := data.decode("utf-8", "replace")) != text:
        write_indexes(repository, folder)


def _eraser(document: Document, entry: Entry | None, text: str | None, whole: bool) -> _Eraser:
    if text is not None:
        erase = _Eraser(pattern=_spelled(text))
        if entry and erase(entry.content) == entry.content:
            hint = "copy it exactly, or leave out --text to redact the whole entry"
            raise ThreadError(f"entry {entry.number} does not hold that text", hint=hint)
        return erase
    if entry is None:
        texts = _texts_of(document)
        return _Eraser(secrets={one[a:b] for one in texts for a, b, _ in find_secrets(one)})
    secrets = {entry.content[start:end] for start, end, _ in find_secrets(entry.content)}
    if not whole:
        return _Eraser(secrets=secrets)
    if entry.content == MARK:
        raise ThreadError(f"entry {entry.number} is already redacted")
    # A question's bullet and a finished step's note repeat the first line.
    copies = [entry.content, *[first_line(entry.content)] * (entry.kind in ("question", "next"))]
    as_line = rf"(?m)(?P<lead>^(?:[ \t]*|- (?:~~)?\\?|Done: ))(?:{'|'.join(map(_spelled, copies))})"
    pattern = as_line + r"(?=(?:~~)?[ \t\r]*$)"
    if len(entry.content) >= 2 * _DISTINCTIVE_CHARACTERS or entry.prose:
        pattern += rf"|(?<!\w){_spelled(entry.content)}(?!\w)"
    return _Eraser(pattern="|".join([pattern, *(_spelled(one) for one in secrets if one[15:])]))


def _texts_of(document: Document) -> list[str]:
    """Every text in the file, as it reads once unescaped."""
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    document.rewritten(collect, {})
    for entry in document.entries:
        texts += [entry.content, entry.author, *map(str, entry.attributes.values())]
    return texts


def _spelled(text: str) -> str:
    """A pattern for the text, however its lines are indented or wrapped."""
    return r"\s+".join(map(re.escape, text.split()))


def _rewritten(
    repository: Repository, document: Document, erase: _Eraser, emptied: Entry | None
) -> Document:
    thread = document.thread
    changed = {}
    for old in written_entries(thread):
        # A short text, such as "Yes", is no copy when another entry says it too.
        is_alike = emptied and old.content == emptied.content and not old.content[15:]
        content = MARK if old is emptied else old.content if is_alike else erase(old.content)
        author = old.author if emptied else erase(old.author)
        attributes = {
            key: erase(value) if isinstance(value, str) and not emptied else value
            for key, value in old.attributes.items()
        }
        if (content, author, attributes) != (old.content, old.author, old.attributes):
            attributes[FORMER_IDS] = f"{old.attributes.get(FORMER_IDS, '')} {old.id}".strip()
            changed[old.number] = replace(
                old, content=content, author=author, attributes=attributes
            )
    data = document.rewritten(erase, changed)
    if data == document.source.data:
        raise ThreadError(
            f"found nothing to redact in {thread.id}",
            hint="name an ENTRY, or give the exact text with --text",
        )
    with suppress(FileError):
        after = parse_thread(repository, thread.path, data)
        expected = [changed.get(old.number, old) for old in written_entries(thread)]
        if (
            written_entries(after.thread) == expected
            and _shape(after.thread) == _shape(thread)
            and not (emptied and after.entries[emptied.number - 1] == emptied)
        ):
            return after
    raise FileError(
        "this redaction would change more than the text, so nothing was written",
        path=thread.path,
        hint=f"edit the file, and commit with `--trailer '{TRAILER}: REASON'`",
    )


def _shape(thread: Thread) -> tuple[object, ...]:
    counts = thread.entry_count, len(thread.open_questions)
    return thread.status, thread.opened, thread.wait is None, counts


def _is_committed(repository: Repository, path: str, old: list[Entry], erase: _Eraser) -> bool:
    head = resolve_commit(repository, "HEAD")
    in_folder = thread_versions(repository, [head], paths.folder_of(path)) if head else {}
    versions = [version for version in in_folder if version[0][0] == path]
    committed = next(iter(read_versions(repository, versions).values()), None)
    if not isinstance(committed, Document):
        return committed is not None
    return not set(old).isdisjoint(committed.entries) or _holds(committed, erase)


def _holds(document: Document, erase: _Eraser) -> bool:
    return any(erase(text) != text for text in _texts_of(document))


def _other_copies(repository: Repository, document: Document, erase: _Eraser) -> Iterator[str]:
    thread = document.thread
    words = {slug_of(secret.lower()) for _, secret, _ in secrets_in_file(thread.title)}
    if erase(thread.title) != thread.title and any(word[:20] in thread.id for word in words):
        yield f"the file's name has it too; rename {thread.path} with `git mv`"
    for error in document.skipped:
        yield f"{error.path} could not be applied, so look for the text there yourself"
    for path in thread_paths(repository):
        with suppress(FileError):  # every listing names a file that cannot be read
            other = None if path == thread.path else load(repository, path)
            if other and _holds(other, erase):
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
