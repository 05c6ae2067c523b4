"""A process that reads a share of a large backlog for `Update`. It never opens the saved index."""

import os
from collections.abc import Iterator
from importlib import import_module
from typing import cast

from gitthreads.git.repository import Repository
from gitthreads.index.database import Database
from gitthreads.index.memos import memos_in
from gitthreads.index.source import Source
from gitthreads.index.updating import Prepared, read_record, rows_of
from gitthreads.index.version import code_version
from gitthreads.system.workers import serve


def prepare(
    paths: list[str], repository: Repository, module: str, version: int
) -> Iterator[Prepared | None]:
    """None leaves a file to the parent, which alone decides what an error means."""
    if version != code_version():  # the parent found gitthreads in another place
        return
    source = cast(Source, import_module(module))
    memos, last = Database(Repository(repository.root, os.devnull), create=False), 0
    with memos_in(memos):
        for path in paths:
            digest, record = read_record(repository, source, path)
            made = memos.read("SELECT rowid, name, data FROM memos WHERE rowid > ?", last)
            last = made[-1][0] if made else last
            rows = rows_of(source, path, record)
            yield None if record.errors or record.parts else (digest, rows, [m[1:] for m in made])


if __name__ == "__main__":
    serve(prepare)
