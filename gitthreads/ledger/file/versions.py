"""The ledger's past versions on the first-parent line, with the fragments of each applied."""

from collections.abc import Iterator
from contextlib import suppress

from gitthreads.errors import FileError
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository
from gitthreads.git.versions import first_parent_changes, first_parent_versions
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.committed import files_among


def ledger_versions(repository: Repository, path: str) -> Iterator[tuple[str, str, bytes]]:
    """Commit, date and bytes, oldest first. A commit that only adds hits may be left out."""
    key = folder.key_of(path, ledger=True)
    log = first_parent_changes(repository, path, folder.FOLDER)
    steps = [
        (commit, date, {name: blob for name, blob in blobs.items() if folder.key_in(name) == key})
        for commit, date, blobs in log
    ]
    if not any(blobs for *_, blobs in steps):
        yield from first_parent_versions(repository, path)
        return
    contents = read_objects(repository, (b for *_, blobs in steps for b in blobs.values() if b))
    rewritten = {commit for commit, _, blobs in log if blobs.get(path)}
    # Those under an earlier name come first.
    versions = first_parent_versions(repository, path)
    data, waiting = None, dict[str, str]()
    for commit, date, blobs in steps:
        for version in versions if commit in rewritten else ():
            data = version[2]
            if version[0] == commit:
                break
            yield version
        waiting = {name: blob for name, blob in (waiting | blobs).items() if blob}
        added = (contents.get(blob, b"") for blob in blobs.values() if blob)
        if commit in rewritten or any(b"change: hit" not in one for one in added):
            with suppress(FileError):  # like a version that is malformed, it says nothing
                yield commit, date, with_fragments(data, files_among(waiting, contents), path)
