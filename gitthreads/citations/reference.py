"""Places in the code, as they are typed. A folder's path ends in `/`."""

import os
from collections.abc import Iterable

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Reference, split_place

ROOT = "./"


def is_folder(path: str) -> bool:
    return path.endswith("/")


def covers(outer: str, path: str) -> bool:
    """Whether `outer` is the path, or a folder that holds it."""
    return outer in (path, ROOT) or (is_folder(outer) and path.startswith(outer))


def on_disk(repository: Repository, name: str) -> str | None:
    """The name as a path, if the work tree has it."""
    location = f"{repository.root}/{name}"
    if not os.access(location, os.F_OK):
        return None
    return f"{name}/" if not is_folder(name) and os.path.isdir(location) else name


def from_argument(repository: Repository, argument: str | os.PathLike[str]) -> Reference:
    """Read `PATH[:LINE[-LINE]]`. It counts from the current folder if that is in the work tree."""
    typed = os.fspath(argument)
    if not typed.strip() or "\0" in typed:
        raise UsageError("the path is empty or not valid", hint="give PATH or PATH:LINE")
    folder = os.getcwd() if inside(repository, os.path.realpath(".")) else repository.root
    exists = os.path.lexists(os.path.join(folder, typed))
    name, lines = (typed, None) if exists else split_place(typed)
    if lines and not 0 < lines[0] <= lines[1]:
        raise UsageError(f"no such lines: {typed}", hint="count from 1, as in PATH:10-12")
    path = inside(repository, os.path.realpath(os.path.join(folder, name)))
    if path is None:
        raise UsageError(f"{name} is outside the work tree", hint=f"it is {repository.root}")
    path = on_disk(repository, path) or path + "/" * name.endswith("/")
    if lines and is_folder(path):
        raise UsageError(f"{name} is a folder, so it has no lines", hint="name a file in it")
    return Reference(path, lines)


def inside(repository: Repository, location: str) -> str | None:
    """The path from the root of a real, absolute location. None if it is not in the work tree."""
    if location == repository.root:
        return ROOT
    path = location.removeprefix(os.path.join(repository.root, ""))
    return None if path == location or ".git" in path.split("/") else path


def paths_in(repository: Repository, locations: Iterable[str]) -> list[str]:
    paths = (inside(repository, os.path.realpath(location)) for location in locations)
    return list(dict.fromkeys(filter(None, paths)))
