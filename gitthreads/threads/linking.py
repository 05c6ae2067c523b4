"""Linking another local clone, so that what has landed there is known here."""

import os
import re
from contextlib import suppress

from gitthreads.errors import UsageError
from gitthreads.git.default_branch import UNKNOWN, how_to_tell, landed_ref
from gitthreads.git.repository import Repository
from gitthreads.sources import threads
from gitthreads.sources.others import linked
from gitthreads.store.atomic_write import write_file
from gitthreads.store.links import Link, links_folder, read_links
from gitthreads.system.files import file_errors
from gitthreads.system.lock import lock_state_folder
from gitthreads.text import PERSONAL, PRIVATE, SHARED, one_line
from gitthreads.threads.store import ThreadStore, warn_of_other_stores

Path = str | os.PathLike[str]


def list_links(store: ThreadStore) -> list[Link]:
    return read_links(store.repository)


def link(store: ThreadStore, path: Path, *, name: str | None = None) -> Link:
    """Read another clone's default branch from now on. `name` is by default its folder's."""
    repository, other = store.repository, clone_at(path)
    if other.common_dir == repository.common_dir:
        raise UsageError(f"{path} is this clone", hint="its worktrees are read without a link")
    if not landed_ref(other):
        hint = f"commit there first, or in that clone {how_to_tell(other)}"
        raise UsageError(f"{other.root}: {UNKNOWN}", hint=hint)
    new = Link(name_for(other) if name is None else name, other.root)
    if not re.fullmatch(r"\w[\w.-]{0,39}", new.name) or new.name in (PRIVATE, PERSONAL, SHARED):
        hint = "give another with --name, of letters, digits and dashes"
        raise UsageError(f"a link cannot be called {one_line(new.name, 60)!r}", hint=hint)
    with lock_state_folder(links_folder(repository)):
        for old in read_links(repository):
            if old.path == new.path and name in (None, old.name):
                return old
            if old.path == new.path or (old.name == new.name and not old.gone):
                hint = f"run `gitthreads link --remove {old.name}`"
                hint += ", or choose a --name" * (old.path != new.path)
                raise UsageError(f"{old.name} is already a link to {old.path}", hint=hint)
        write_file(f"{links_folder(repository)}/{new.name}", os.fsencode(new.path))
    warn_of_other_stores(store, store.index(threads, linked))  # read now, so that no hook has to
    return new


def unlink(store: ThreadStore, name: Path) -> Link:
    """By its name or its path."""
    links = read_links(store.repository)
    found = [one for one in links if one.name == os.fspath(name)]
    found += [one for one in links if one.path == os.path.realpath(name)]
    if not found:
        raise UsageError(f"no such link: {name}", hint="`gitthreads link` lists them")
    with file_errors("remove"):
        os.unlink(f"{links_folder(store.repository)}/{found[0].name}")
    store.index(threads, linked)  # its text leaves the index
    with suppress(OSError):  # with the last link gone, hooks look no further
        os.rmdir(links_folder(store.repository))
    return found[0]


def clone_at(path: Path) -> Repository:
    """A folder inside a repository is refused, since a mistyped path often is one."""
    found = Repository.discover(os.path.expanduser(path))
    if found.start:
        raise UsageError(f"{path} is not the root of a clone", hint=f"it is inside {found.root}")
    return found


def name_for(clone: Repository) -> str:
    return re.sub(r"[^\w.-]+", "-", os.path.basename(clone.root)).strip(".-")[:40]
