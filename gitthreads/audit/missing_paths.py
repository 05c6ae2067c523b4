"""Paths that a decision record or an instruction file names, and that a commit removed."""

import os
from collections.abc import Iterator

from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.citations.causes import edits_of
from gitthreads.citations.citation import when
from gitthreads.citations.mentions import find_mentions
from gitthreads.citations.reference import on_disk
from gitthreads.errors import FileError
from gitthreads.git.work_tree.status import is_ignored
from gitthreads.index.index import Index
from gitthreads.knowledge.statement import Statement
from gitthreads.sources import registry
from gitthreads.text import one_line


def find(memory: Memory) -> Iterator[Item]:
    """Most of what looks like a path never was one, so history must have had it."""
    repository, sources = memory.repository, (registry.documents, registry.instructions)
    index = Index(repository, *sources, limit=memory.limit)
    if index.unread:
        raise FileError("the documents are not all read yet")
    absent: dict[tuple[str, str], tuple[Statement, list[str]]] = {}
    for one in index.statements(path for source in sources for path in index.records(source)):
        folder = os.path.dirname(one.path)  # the index keeps no citations of instructions
        cited = one.citations or find_mentions(repository, one.markdown or one.text, folder)
        for name in (each.name for each in cited if one.stands):
            beside = os.path.join(folder, name)
            if not (on_disk(repository, name) or on_disk(repository, beside)):
                absent.setdefault((one.path, name), (one, [name, beside]))
    if not absent or not memory.locator.history.head:
        return
    work_tree = memory.locator.work_tree
    ends = {
        path[at + 1 :].rstrip("/")
        for path in (*work_tree.files, *work_tree.folders)
        for at in (-1, *(at for at, char in enumerate(path) if char == "/"))
    }
    absent = {key: value for key, value in absent.items() if key[1].rstrip("/") not in ends}
    paths = {name + end for _, names in absent.values() for name in names for end in ("", "/")}
    paths = {path for path in paths if "//" not in path}
    removals = edits_of(memory.git, paths, "--diff-filter=D") if paths else {}
    for statement, names in absent.values():
        name, own = names[0], (e for n in names for p in (n, f"{n}/") for e in removals.get(p, ()))
        if (edit := next(own, None)) and not is_ignored(repository, name):
            lines = [f"removed {when(edit.commit, edit.time)}: {one_line(edit.subject, 72)}"]
            if (now := memory.locator.find(name)) and on_disk(repository, now):
                lines.append(f"it is now {one_line(now)}")
            lines.append(f"to put it right, edit {one_line(statement.origin)}")
            yield Item("path", [statement], f"{one_line(name)} no longer exists", lines, name)
