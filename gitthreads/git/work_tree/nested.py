"""Files that belong to another repository, through a submodule or a linked folder."""

import os
from collections.abc import Iterable
from functools import cache

from gitthreads.errors import UsageError, not_committed
from gitthreads.git.process import ask, literal
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import changed_paths

_SUBMODULE_MODE = "160000"


def holder_of(repository: Repository, location: str) -> Repository | None:
    """The innermost repository around a real location, which need not exist yet."""
    folder = os.path.dirname(location)
    while folder not in (repository.root, os.path.dirname(folder)):
        if os.path.lexists(os.path.join(folder, ".git")):
            try:
                return Repository.discover(folder)
            except UsageError:
                return None
        folder = os.path.dirname(folder)
    return repository if folder == repository.root else None


def uncommitted(repository: Repository, *under: str) -> dict[str, str]:
    """Like `changed_paths` with ignored files, but also through submodules and linked folders."""
    found = {}
    for holder, names in by_holder(repository, under):
        for path, state in changed_paths(holder, *names, ignored=True).items():
            for inner, outer in names.items():
                if f"{path}/".startswith(f"{inner}/") or inner == ".":
                    found[outer + (f"/{path}" if inner == "." else path[len(inner) :])] = state
    return found


def by_holder(
    repository: Repository, paths: Iterable[str]
) -> list[tuple[Repository, dict[str, str]]]:
    """The paths grouped by the repository that holds them, as {path there: path here}."""
    groups: dict[str, tuple[Repository, dict[str, str]]] = {}
    absent = _absent_submodules(repository)
    # A fold commits thousands of files from two folders.
    real_folder = cache(os.path.realpath)
    holder_in = cache(lambda folder: holder_of(repository, os.path.join(folder, "")))
    for path in paths:
        folder, base = os.path.split(repository.path(path))
        real = f"{real_folder(folder)}/{base}"
        if os.path.islink(real) or base in ("", ".", ".."):
            real = os.path.realpath(real)
        holder = holder_in(real if os.path.isdir(real) else os.path.dirname(real))
        if os.path.exists(real):
            if holder is None:
                raise not_committed("no repository holds it", path=path)
            if name := next((name for name in absent if path.startswith(f"{name}/")), None):
                raise not_committed(
                    f"the submodule {name} is not checked out",
                    hint="move its files aside, run `git submodule update --init`, put them back, "
                    "then run `gitthreads commit`",
                )
        if holder:
            names = groups.setdefault(holder.root, (holder, {}))[1]
            names[real.removeprefix(holder.root).lstrip("/") or "."] = path
    return list(groups.values())


def _absent_submodules(repository: Repository) -> list[str]:
    if not os.path.exists(repository.path(".gitmodules")):
        return []
    query = ("config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    names = (record.partition("\n")[2] for record in ask(repository, *query).fields)
    absent = (name for name in names if not os.path.lexists(repository.path(f"{name}/.git")))
    return [
        name
        for name in absent
        if ask(repository, "ls-files", "-s", "--", literal(name)).text.startswith(_SUBMODULE_MODE)
    ]
