"""What a branch has done to threads and the ledger, for `verify` and `diff`."""

from contextlib import suppress
from dataclasses import replace

from gitthreads.branches.report.fragment_changes import FragmentChanges
from gitthreads.branches.report.pairing import pair_threads
from gitthreads.errors import FileError, GitthreadsError
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.formats.links import without_layout
from gitthreads.formats.markdown.formatters import has_same_names, unformatted
from gitthreads.formats.traits import traits_of
from gitthreads.git.changes import IN_WORK_TREE, changed_blobs
from gitthreads.git.objects import read_objects
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository, confined
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.model import Entry, Thread
from gitthreads.store import paths
from gitthreads.store.fragments import folder
from gitthreads.store.ledger_location import ledger_path, versioned
from gitthreads.store.packages import every_folder
from gitthreads.store.reading import read_thread_file
from gitthreads.system.files import read_file
from gitthreads.threads.elsewhere.committed import parse_committed

STAGED = "--cached"
_LARGEST_FILE = 32 << 20


def _folders_that_lost_a_file(repository: Repository, old: str, new: str) -> set[str]:
    """A package whose threads were all deleted cannot be found in the work tree."""
    states = [old] if new == IN_WORK_TREE else [old, new]
    options = ("-z", "--name-only", "--diff-filter=D", "--no-renames", "--no-relative")
    packages = (f":(glob)*/**/{name}/**" for name in paths.FOLDERS)
    deleted = ask(repository, "diff", *options, *states, "--", *packages).checked().fields
    return set(map(paths.folder_of, deleted))


class Changes:
    """The parsed files that differ between commit `old` and `new`.

    `new` is a commit, STAGED or IN_WORK_TREE.
    `threads` pairs the old and new version of each thread, even if it has moved.
    `broken` has the files that do not parse now, and `was_broken` those that did not before.
    """

    def __init__(self, repository: Repository, old: str | None, new: str) -> None:
        self._repository = repository
        self.ledger_path = ledger_path(repository)
        under = [
            *every_folder(repository),
            *(_folders_that_lost_a_file(repository, old, new) if old else ()),
            *versioned(self.ledger_path),
        ]
        changed = changed_blobs(repository, old, new, [*under, folder.FOLDER])
        self.fragments = FragmentChanges(repository, old, changed)
        unchanged = set(self.fragments.targets.values()) - changed.keys()
        if old and unchanged:  # a file differs if its fragments do
            for path, (_, blob) in changed_blobs(repository, None, old, under).items():
                changed |= {path: (blob, blob)} if path in unchanged else {}
        if self.ledger_path in unchanged:
            changed.setdefault(self.ledger_path, (None, None))
        self._blobs = {
            path: pair
            for path, pair in changed.items()
            if paths.is_thread_path(path) or path == self.ledger_path
        }
        self.paths = self._blobs.keys() - unchanged | self.fragments.blobs.keys()
        stored = (blob for pair in (self._blobs | self.fragments.blobs).values() for blob in pair)
        self._contents = read_objects(repository, (b for b in stored if b and b != IN_WORK_TREE))
        self.broken: dict[str, GitthreadsError] = {}
        self.was_broken: dict[str, GitthreadsError] = {}
        self._parsed: dict[bytes, Document] = {}  # so that a moved file is parsed only once
        self._in_work_tree: dict[str, bytes] = {}
        before, after = self._threads(0, self.was_broken), self._threads(1, self.broken)
        self.old_documents, self.documents = before, after
        self._note_bad_fragments()
        self.threads = pair_threads(
            {path: one.thread for path, one in before.items() if path not in self.broken},
            {path: one.thread for path, one in after.items()},
        )
        self.reformatted: list[str] = []  # `threads` has their old entries in the new layout
        for at, (was, now) in enumerate(self.threads):
            if was and now and (relaid := _in_layout_of(now, was)) is not was:
                self.threads[at] = (relaid, now)
                self.reformatted.append(now.path)
        self.old_ledger = self._ledger(0, self.was_broken)
        self.ledger = self._ledger(1, self.broken)

    def entry_line(self, path: str, entry: Entry) -> int | None:
        """None for an entry that is in a fragment."""
        document = self.documents[path]
        if document.unfolded is None:
            return document.entry_line(entry)
        same = next((one for one in document.unfolded.entries if one == entry), None)
        return document.unfolded.entry_line(same) if same else None

    def texts(self, side: int) -> dict[str, str]:
        """The text of each changed file that has any, before (0) or after (1)."""
        found = {}
        for path, pair in (self._blobs | self.fragments.blobs).items():
            if (blob := pair[side]) is None:
                continue
            data = (
                self._in_work_tree.get(path) if blob == IN_WORK_TREE else self._contents.get(blob)
            )
            with suppress(FileError):  # `broken` has it
                if blob == IN_WORK_TREE and (data := self._in_work_tree.get(path)) is None:
                    data = read_file(confined(self._repository, path), _LARGEST_FILE, path)
                found[path] = decode(data or b"", path).text
        return found

    def _note_bad_fragments(self) -> None:
        sides = ((self.was_broken, self.old_documents), (self.broken, self.documents))
        for (errors, documents), damaged in zip(sides, self.fragments.errors, strict=True):
            skipped = (error for document in documents.values() for error in document.skipped)
            errors |= {error.path or "": error for error in (*damaged, *skipped)}
        for one in self.fragments.after:
            if "thread" in one.values and not (
                one.target in self.documents or one.target in self.broken
            ):
                self.broken[one.path] = folder.no_thread(one.path)

    def _threads(self, side: int, errors: dict[str, GitthreadsError]) -> dict[str, Document]:
        documents = {}
        for path, pair in sorted(self._blobs.items()):
            if path == self.ledger_path or (blob := pair[side]) is None:
                continue
            try:
                if document := self._document(side, path, blob):
                    documents[path] = document
            except FileError as error:
                errors[path] = error
        return documents

    def _document(self, side: int, path: str, blob: str) -> Document | None:
        repository = self._repository
        if blob == IN_WORK_TREE:
            fragments = folder.read_files(repository, folder.fragment_paths(repository, path))
            data = read_thread_file(repository, path)
            self._in_work_tree[path] = data or b""
            if data is None:
                return None
        else:
            fragments, data = self.fragments.of(side, path), self._contents.get(blob)
        if fragments or not data:
            return parse_committed(path, data, fragments)
        same = self._parsed.get(data)
        if same and paths.is_kt(same.summary.path) == paths.is_kt(path):
            return same.moved_to(path, paths.id_of(path))
        self._parsed[data] = parse_committed(path, data)
        return self._parsed[data]

    def _ledger(self, side: int, errors: dict[str, GitthreadsError]) -> grammar.LedgerDocument:
        """Empty when it is absent or unchanged. If malformed, it has the lines that can be read."""
        path = self.ledger_path
        blob = self._blobs.get(path, (None, None))[side]
        data = self._contents.get(blob or "")
        try:
            if blob == IN_WORK_TREE:
                data = storage.read_ledger_file(self._repository, path)
            if path in self._blobs and (files := self.fragments.of(side, path, ledger=True)):
                data = with_fragments(data, files, path)
        except GitthreadsError as error:
            errors[path] = error
        document = grammar.scan(data, path)
        if document.problems:
            errors[path] = grammar.malformed(document.problems, path)
        return document


def _in_layout_of(new: Thread, old: Thread) -> Thread:
    """`old`, with each entry that was only reformatted as `new` has it. Itself if there is none."""
    gone = () if old.entries == new.entries else set(old.entries) - set(new.entries)
    if not gone or not traits_of(new).formatters_change_text:
        return old
    fresh = {without_layout(entry): entry for entry in set(new.entries) - set(old.entries)}
    entries = tuple(
        replace(now, number=entry.number)
        if entry in gone
        and (now := fresh.pop(without_layout(entry), None))
        and has_same_names(entry.content, now.content)
        else entry
        for entry in old.entries
    )
    return old if entries == old.entries else replace(old, entries=entries)


def is_reformatted(old: LedgerHit, new: LedgerHit) -> bool:
    was, now = old.summary or "", new.summary or ""
    same_summary = unformatted(was) == unformatted(now) and has_same_names(was, now)
    return same_summary and old._replace(summary=new.summary) == new
