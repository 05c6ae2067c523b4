"""The bytes of a ledger that has fragments. The result is cached, for the hooks' sake."""

from collections.abc import Callable
from zlib import crc32

from gitthreads.git.repository import Repository
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import UNSETTLED
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import Files, files_in
from gitthreads.store.scan import fragment_stamps


def in_work_tree(
    repository: Repository, path: str, read: Callable[[], bytes | None]
) -> bytes | None:
    key = folder.key_of(path, ledger=True)
    stamp = fragment_stamps(repository, key).get(key)
    if stamp is None:
        return read()

    def compute() -> bytes | None:
        files = folder.read_files(repository, folder.fragment_paths(repository, path, ledger=True))
        return _applied(read(), files, path)

    if stamp == UNSETTLED:
        return compute()
    return _cached(repository, "ledger", (path, stamp, read()), compute)


def in_commit(repository: Repository, path: str, data: bytes | None, tree: str) -> bytes | None:
    """`tree` is that commit's folder of fragments."""

    def compute() -> bytes | None:
        return _applied(data, files_in(repository, tree, folder.key_of(path, ledger=True)), path)

    # A few slots, since the review loop and the hooks ask about different commits.
    return _cached(repository, f"ledger-{crc32(tree.encode()) % 4}", (path, tree, data), compute)


def _applied(data: bytes | None, files: Files, path: str) -> bytes | None:
    if not files:
        return data
    return with_fragments(data, files, path)


def _cached(
    repository: Repository, name: str, key: object, compute: Callable[[], bytes | None]
) -> bytes | None:
    if (saved := read_memo(repository, f"text:{name}", key)) is None:
        write_memo(repository, f"text:{name}", key, saved := [compute()])
    data: bytes | None = saved[0]
    return data
