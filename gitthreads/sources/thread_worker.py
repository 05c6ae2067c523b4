"""A process that reads a share of a large backlog of threads. It never opens the saved index."""

import gc
import os
from collections.abc import Iterator
from contextlib import suppress

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.index.database import Database
from gitthreads.index.memos import memos_in
from gitthreads.index.updating import Batch, file_digest, rows_of
from gitthreads.index.version import code_version
from gitthreads.sources import threads
from gitthreads.sources.thread_record import statements_in, thread_record
from gitthreads.store.reading import load
from gitthreads.system.workers import serve


def work(batches: list[list[str]], repository: Repository, version: int) -> Iterator[object]:
    """For each batch, its files and the memos that reading them made."""
    memos = Database(Repository(repository.root, os.devnull), create=False)  # so it is in memory
    with memos_in(memos):
        for paths in batches if version == code_version() else ():  # else it is another install
            yield _prepared(repository, paths), memos.read("SELECT * FROM memos")
            memos.write("DELETE FROM memos")


def _prepared(repository: Repository, paths: list[str]) -> Batch:
    """None leaves a file to the parent: one that has an error, or changed while it was read."""
    documents, digests = {}, {}
    for path in paths:
        digests[path] = digest = file_digest(repository, threads, path)
        with suppress(FileError):
            document = load(repository, path)
            if (
                document
                and not document.skipped
                and digest == file_digest(repository, threads, path)
            ):
                documents[path] = document
    # Taking all the files through each step in turn saves a sixth, in the processor's caches.
    built = [document.thread for document in documents.values()]
    statements = [statements_in(repository, thread) for thread in built]
    records = dict(zip(documents, map(thread_record, documents.values(), statements), strict=True))
    rows = {path: (digests[path], rows_of(threads, path, one)) for path, one in records.items()}
    return {path: rows.get(path) for path in paths}


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as a command does
    serve(work)
