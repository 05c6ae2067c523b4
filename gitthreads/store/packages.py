"""Threads that a monorepo's packages keep in folders of their own."""

import os

from gitthreads.errors import UsageError
from gitthreads.git.process import Process
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.text import one_line, plural, shell_word

_NAMED = 3


def visible_folders(repository: Repository) -> tuple[str, ...]:
    """The root's threads folders, and those of each package that the command started in."""
    found, package = [*paths.FOLDERS], repository.start
    while package:
        folders = (f"{package}/{folder}" for folder in paths.FOLDERS)
        found += [folder for folder in folders if _is_threads_folder(repository, folder)]
        package = package.rpartition("/")[0]
    return tuple(found)


def _is_threads_folder(repository: Repository, folder: str) -> bool:
    return paths.folder_of(f"{folder}/") == folder and os.path.isdir(repository.path(folder))


def search_early(repository: Repository) -> Process | None:
    """Let git look for packages while the caller reads threads. Give it to `packages_notice`."""
    try:
        return _search(repository)
    except UsageError:  # git is missing, which the notice will say
        return None


def _search(repository: Repository) -> Process:
    wanted = [f":(glob)*/**/{folder}/**" for folder in paths.FOLDERS]
    wanted += [f":(exclude,literal){folder}" for folder in visible_folders(repository)]
    # Without these, git lists the root's own threads before it leaves them out.
    skipped = [f"--exclude=/{folder}/" for folder in paths.FOLDERS]
    return Process(repository, ["ls-files", "-zco", "--exclude-standard", *skipped, "--", *wanted])


def other_packages(repository: Repository, search: Process | None = None) -> dict[str, list[str]]:
    """The thread files of each package that is out of sight from here, unless git ignores them."""
    listing = (search or _search(repository)).wait()
    found: dict[str, list[str]] = {}
    for path in sorted(set(filter(paths.is_thread_path, listing.fields))):
        if os.path.lexists(repository.path(path)):
            found.setdefault(paths.package_of(path), []).append(path)
    return found


def every_folder(repository: Repository) -> tuple[str, ...]:
    others = (path for files in other_packages(repository).values() for path in files)
    return (*visible_folders(repository), *dict.fromkeys(map(paths.folder_of, others)))


def packages_notice(repository: Repository, search: Process | None = None) -> str | None:
    packages = other_packages(repository, search)
    if not packages:
        return None
    named = [
        f"{one_line(package, 80)} ({_some([one_line(paths.id_of(path), 60) for path in files])})"
        for package, files in packages.items()
    ]
    count = plural(sum(map(len, packages.values())), "more thread")
    command = command_in(repository, next(iter(packages)))
    return f"{count} in {_some(named)}; see `{command} list`"


def command_in(repository: Repository, package: str) -> str:
    """How a command for that package starts, typed where this one was."""
    way = os.path.relpath(repository.path(package), repository.path(repository.start))
    return f"gitthreads -C {one_line(shell_word(way))}"


def _some(names: list[str]) -> str:
    more = [f"and {len(names) - _NAMED} more"] if names[_NAMED:] else []
    return ", ".join([*names[:_NAMED], *more])
