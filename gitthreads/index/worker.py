"""A process that reads a share of a large backlog for `Update`. It never opens the saved index."""

import os
from collections.abc import Iterator
from importlib import import_module
from typing import cast

from gitthreads.git.repository import Repository
from gitthreads.index.database import Database
from gitthreads.index.memos import memos_in
from gitthreads.index.source import Source
from gitthreads.index.updating import read_record, rows_of
from gitthreads.index.version import code_version
from gitthreads.system.workers import serve


def prepare(
    batches: list[list[str]], repository: Repository, module: str, version: int
) -> Iterator[object]:
    """For each batch, its files' digests and rows, and the memos that reading them made."""
    if version != code_version():  # the parent found gitthreads in another place
        return
    source = cast(Source, import_module(module))
    memos = Database(Repository(repository.root, os.devnull), create=False)  # so it is in memory
    for paths in batches:
        with memos_in(memos):
            read = {path: read_record(repository, source, path) for path in paths}
        # None leaves a file to the parent, which alone decides what an error means.
        prepared = [
            None if record.errors or record.parts else (digest, rows_of(source, path, record))
            for path, (digest, record) in read.items()
        ]
        yield prepared, memos.read("SELECT * FROM memos")
        memos.write("DELETE FROM memos")


if __name__ == "__main__":
    serve(prepare)
