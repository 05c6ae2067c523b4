"""A reference to code, as it is typed and as an entry stores it. A folder's path ends in `/`."""

from __future__ import annotations

import os
import re
from collections import namedtuple

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    Span = tuple[int, int]  # the first and last line, from 1

ROOT = "./"
# Statements up to this rank bind whoever edits the code.
BINDING = 3


class Reference(namedtuple("Reference", "name lines fingerprint", defaults=(None, ""))):
    """`name` is a path from the root, or in a thread's text perhaps only the end of one."""

    name: str
    lines: Span | None
    fingerprint: str

    def __str__(self) -> str:
        if not self.lines:
            return self.name
        first, last = self.lines
        return f"{self.name}:{first}" if first == last else f"{self.name}:{first}-{last}"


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
    name, lines = (typed, None) if exists else _split(typed)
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


def to_attributes(references: Iterable[Reference]) -> dict[str, str]:
    """`file`, `file2` and so on. The backticks keep a formatter off a name like `__init__.py`."""
    return {
        f"file{number if number > 1 else ''}": f"`{reference}` {reference.fingerprint}"
        for number, reference in enumerate(dict.fromkeys(references), 1)
    }


def from_attributes(attributes: Mapping[str, object]) -> list[Reference]:
    found = []
    for key, value in attributes.items():
        if key.rstrip("0123456789") == "file" and isinstance(value, str) and value.isprintable():
            stored = re.fullmatch(r"`(.+)` ([0-9a-f.-]+)", value)
            place, fingerprint = stored.groups() if stored else (value.strip("`"), "")
            name, lines = (place, None) if fingerprint.isalnum() else _split(place)
            if name and not name.startswith("/") and ".." not in name.split("/"):
                found.append(Reference(name, lines, fingerprint))
    return found


def from_site(site: str) -> Reference:
    """Where a review finding was, which is `FILE` or `FILE:LINE` and perhaps more words."""
    return Reference(*_split(re.sub(r"(:[0-9]+(?:-[0-9]+)?)\D.*", r"\1", site).removeprefix("./")))


def _split(text: str) -> tuple[str, Span | None]:
    parts = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", text)
    return (parts[1], (int(parts[2]), int(parts[3] or parts[2]))) if parts else (text, None)
