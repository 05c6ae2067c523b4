"""What happened to the fragments between two states."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.formats.fragments.change import Change
from gitthreads.formats.fragments.replay import Held
from gitthreads.formats.fragments.text import Fragment
from gitthreads.git.changes import IN_WORK_TREE, changed_blobs
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule
from gitthreads.ledger.file.fragments import read_change
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import files_among, parse_files

Blobs = Mapping[str, tuple[str | None, str | None]]


class Loss(NamedTuple):
    """`lost` is as in `VerifyFinding`."""

    how: str
    path: str
    lost: object


class FragmentChanges:
    """A side is 0 for before and 1 for after. `blobs` has the fragments that differ."""

    def __init__(self, repository: Repository, old: str | None, changed: Blobs) -> None:
        self._repository = repository
        self.blobs = {path: pair for path, pair in changed.items() if folder.is_fragment_path(path)}
        is_used = old and changed and (self.blobs or folder.listing(repository))
        before = changed_blobs(repository, None, old, [folder.FOLDER]) if old and is_used else {}
        versions = {path: (blob, blob) for path, (_, blob) in before.items()} | self.blobs
        self._by_key = folder.by_key(filter(folder.is_fragment_path, versions))
        self._versions = versions
        stored = (blob for pair in versions.values() for blob in pair if blob)
        self._contents = read_objects(repository, (b for b in stored if b != IN_WORK_TREE))
        parsed = [parse_files(self._files(side, self.blobs)) for side in (0, 1)]
        self._before, self.after = (fragments for fragments, _ in parsed)
        self.errors = [errors for _, errors in parsed]
        self.targets = {one.path: one.target for one in (*self._before, *self.after)}

    def of(self, side: int, target: str, *, ledger: bool = False) -> dict[str, bytes | FileError]:
        names = self._by_key and self._by_key.get(folder.key_of(target, ledger=ledger))
        return self._files(side, names) if names else {}

    def holding(self, line: Rule | Retired) -> str | None:
        """The new fragment that has this line of the ledger."""
        return next((one.path for one in self.after if one.body == str(line)), None)

    def losses(
        self,
        before: Mapping[str, Document],
        after: Mapping[str, Document],
        ledgers: Mapping[str, LedgerDocument],
    ) -> Iterator[Loss]:
        """The fragments that were changed, or removed and not folded."""
        if not self._before:
            return
        now = {one.id: one for one in self.after}
        unreadable = {error.path for error in self.errors[1]}
        held = {path: Held(document) for path, document in after.items()}
        for old in self._before:
            new = now.get(old.id)
            if old.path in unreadable or (new and _content(new) == _content(old)):
                continue
            how = "changed" if new else "dropped"
            with suppress(FileError):  # one that was damaged held nothing
                if "ledger" in old.values:
                    lost = _lost_lines(old, new, ledgers.get(old.target))
                else:
                    lost = _lost_change(Change(old), new, before, after, held)
                yield from (Loss(how, old.path, one) for one in lost)

    def _files(self, side: int, names: Iterable[str]) -> dict[str, bytes | FileError]:
        blobs = {name: blob for name in names if (blob := self._versions[name][side])}
        here = [name for name, blob in blobs.items() if blob == IN_WORK_TREE]
        stored = {name: blob for name, blob in blobs.items() if blob != IN_WORK_TREE}
        return {**files_among(stored, self._contents), **folder.read_files(self._repository, here)}


def _content(fragment: Fragment) -> object:
    """All but its thread's path, which follows a move."""
    return {**fragment.values, "thread": None}, fragment.body


def _lost_change(
    change: Change,
    new: Fragment | None,
    before: Mapping[str, Document],
    after: Mapping[str, Document],
    held: Mapping[str, Held],
) -> list[object]:
    target = change.fragment.target
    is_in_place = target in after and change.is_for(after[target].summary, after[target].uids)
    if new is None and any(change in held[path] for path in ([target] if is_in_place else held)):
        return []
    # The key of the entry's own finding, so that one loss is reported once.
    if change.edit.entry and target in before:
        return [(before[target].summary.opened, change.edit.entry)]
    return [change.fragment.id]


def _lost_lines(old: Fragment, new: Fragment | None, ledger: LedgerDocument | None) -> list[object]:
    lines = read_change(old).lines
    if new is not None:
        lines = [line for line in lines if str(line) not in new.body.split("\n")] or lines
    elif ledger is None:  # a ledger other than the one that is compared
        return []
    elif isinstance(lines[0], LedgerHit):
        threads = {hit.thread for hit in ledger.hits}
        lines = [
            line for line in lines if isinstance(line, LedgerHit) and line.thread not in threads
        ]
    elif ledger.has_folded(old.mark):
        return []
    return [*lines]
