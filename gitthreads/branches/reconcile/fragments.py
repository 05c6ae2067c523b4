"""Conflicts in fragments. Only a redaction changes one, so its version wins over the original."""

from contextlib import suppress

from gitthreads.branches.redact.copies import clean_ledger, is_in_ledger, returned_fragments
from gitthreads.branches.redact.eraser import Eraser, eraser_between, eraser_for
from gitthreads.branches.redact.rewriting import rewritten
from gitthreads.branches.redact.run import write_redacted
from gitthreads.errors import FileError
from gitthreads.formats.fragments.change import Change
from gitthreads.formats.fragments.replay import Held
from gitthreads.formats.fragments.text import Fragment, parse_fragment
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.conflicts import Stages
from gitthreads.secrets import REDACTED
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_file
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.fragments.storage import parse_files, remove_fragment
from gitthreads.store.reading import load, read_thread_file
from gitthreads.system.lock import WriteLock

_BY_HAND = "keep it with `git add`, or drop it with `git rm`; see that no redacted text is back"


def resolve_fragment(repository: Repository, path: str, stages: Stages) -> list[str]:
    """The paths to stage. It raises if the conflict is no redaction."""
    versions = sorted({data for data in stages if data}, key=lambda d: d.count(REDACTED.encode()))
    if len(versions) != 2 or len({data.count(REDACTED.encode()) for data in versions}) != 2:
        raise FileError("both sides changed this fragment, or one removed it", hint=_BY_HAND)
    if all(stages[1:]):
        write_file(confined(repository, path), versions[1], path)
        return [path]
    # The other side folded the original, so the text is now in the fragment's file.
    old, new = (parse_fragment(data, path) for data in versions)
    erase = eraser_between(_texts(old), _texts(new))
    if "ledger" in old.values:
        if not (written := clean_ledger(repository, erase)) and is_in_ledger(repository, erase):
            raise FileError("its redaction does not fit the ledger", hint=_BY_HAND)
        remove_fragment(repository, path)
        return [path, *written]
    with WriteLock(repository.root):
        return write_redacted(repository, *_redacted_thread(repository, old, new, erase), [path])


def _redacted_thread(
    repository: Repository, old: Fragment, new: Fragment, erase: Eraser
) -> tuple[dict[str, tuple[bytes, bytes]], Eraser]:
    files = {}
    if paths.is_thread_path(old.target) and (data := read_thread_file(repository, old.target)):
        document = parse_file(old.target, data)
        number = Held(document).number_of(Change(old))
        entry = document.entries[number - 1] if number and new.body == REDACTED else None
        emptied = entry if entry and entry.content != REDACTED else None
        erase = eraser_for(document, emptied, None, whole=True) if emptied else erase
        files[old.target] = (data, rewritten(document, erase, emptied).source.data)
    return files, erase


def remove_returned(repository: Repository) -> list[str]:
    """Remove the fragments that bring redacted text back, and give their paths. Hold the lock."""
    returned = []
    for names in folder.listing(repository).values():
        for first in parse_files(folder.read_files(repository, names[:1]))[0]:
            with suppress(FileError):  # every reader names a file that cannot be read
                document = paths.is_thread_path(first.target) and load(repository, first.target)
                returned += returned_fragments(document) if document else []
    for path in returned:
        remove_fragment(repository, path)
    return returned


def _texts(fragment: Fragment) -> list[str]:
    values = (fragment.values.get(name, "") for name in ("title", "author", "tags", "fields"))
    return [
        *map(str, values),
        *(fragment.body.split("\n") if "ledger" in fragment.values else [fragment.body]),
    ]
