"""The folders of your private and personal threads, which are outside every repository.

personal/ID.md        for all your repositories
private/NAME/ID.md    for one repository
clones/PLACE/NAME     a clone with that path or address had NAME; it holds the first commit
"""

import os
import re
from contextlib import suppress
from zlib import crc32

from gitthreads.config.folders import data_folder, state_folder
from gitthreads.errors import FileError, GitError, UsageError
from gitthreads.git.history_key import head_key
from gitthreads.git.process import Process
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.index.source import digest_of
from gitthreads.system.files import names_in, read_plain_file, replace_file
from gitthreads.system.lock import WriteLock
from gitthreads.text import PERSONAL, PRIVATE

_ORIGIN = r'(?im)^\s*\[remote "origin"\][^[]*?^\s*url\s*=\s*"?([^"\n]+)'
_SMALL = 1 << 20


def folder_of(repository: Repository, store: str) -> str | None:
    """That of the private or the personal threads, if there is one."""
    name = _private_name(repository) if store == PRIVATE else ""
    folder = os.path.join(data_folder(), store, name or "").rstrip("/")
    return folder if name is not None and os.path.isdir(folder) else None


def writable_folder(repository: Repository, store: str) -> str:
    """The same, made if need be."""
    try:
        _make(data_folder())
        with WriteLock(data_folder()):
            if not (folder := folder_of(repository, store)):
                name = _new_name(repository) if store == PRIVATE else ""
                _make(folder := os.path.join(data_folder(), store, name).rstrip("/"))
    except OSError as error:
        raise _read_only(error.filename or data_folder(), error.strerror) from error
    require_writable(folder)
    return folder


def require_writable(folder: str) -> None:
    if not os.access(folder, os.W_OK):
        raise _read_only(folder, "the folder is read-only")


def no_repository() -> Repository:
    """An empty one that stands in outside a repository, where only personal threads are seen."""
    root = _stand_in()
    if not os.path.exists(f"{root}/.git/HEAD"):
        try:
            _make(root)
        except OSError as error:
            raise _read_only(root, error.strerror) from error
        Process(None, ["init", "--quiet", "--template="], root).wait().checked()
    return Repository(root, f"{root}/.git")


def require_repository(repository: Repository) -> None:
    if repository.root == _stand_in():
        raise UsageError("not in a git repository", hint="change to one, or use --personal")


def note_reader(repository: Repository) -> None:
    """Its index is about to hold your threads, so `redact` must find it."""
    location = f"{state_folder()}/readers/{crc32(os.fsencode(repository.cache_dir)):08x}"
    if not os.path.exists(location):
        with suppress(OSError):
            _write(location, repository.cache_dir)


def readers() -> list[str]:
    """The cache folder of each worktree, in any repository, that has read your threads."""
    folder = f"{state_folder()}/readers"
    named = (_read(f"{folder}/{name}") for name in names_in(folder))
    return [one for one in named if one.endswith("/gitthreads/cache")]


def _private_name(repository: Repository) -> str | None:
    """A clone remembers it. A new clone needs an address or path on record, and the first commit.

    Neither is enough: a path is reused, and projects that began from one template share a commit.
    """
    if not os.path.isdir(f"{data_folder()}/{PRIVATE}"):
        return None
    places = _places(repository)
    name, *known = _read(_marker(repository)).split("\n")
    if len(known) != 4:
        found = (
            (name, _read(f"{_records(place)}/{name}"))
            for place in filter(None, places)
            for name in names_in(_records(place))
        )
        name, first = next((one for one in found if _has(repository, one[1])), ("", ""))
        known = [first, "", "", ""]
    if name and known[1:] != _state(repository, known[0], places):
        with suppress(OSError):
            if known[2] not in ("", places[0]):  # the old address may be a template's
                with suppress(FileNotFoundError):
                    os.unlink(f"{_records(known[2])}/{name}")
            _remember(repository, name, known[0], places)
    return name or None


def _new_name(repository: Repository) -> str:
    places = _places(repository)
    name = re.sub(r"\W+", "-", os.path.basename(_main_folder(repository)))[:40]
    name = f"{name.strip('-')}-{os.urandom(4).hex()}"
    _remember(repository, name, "", places)
    return name


def _remember(repository: Repository, name: str, first: str, places: list[str]) -> None:
    if not first:
        with suppress(GitError):  # there is no commit yet
            roots = TimedGit(repository).ask("rev-list", "--max-parents=0", "HEAD", "--")
            first = roots.text.split()[-1]
    for place in filter(None, places) if first else ():
        _write(f"{_records(place)}/{name}", first)
    try:
        _write(_marker(repository), "\n".join([name, first, *_state(repository, first, places)]))
    except OSError:
        if not first:  # nothing else would lead to the folder
            raise


def _state(repository: Repository, first: str, places: list[str]) -> list[str]:
    """When this changes, the records need writing."""
    return ["" if first else head_key(repository).hex(), *places]


def _has(repository: Repository, commit: str) -> bool:
    """A shallow clone lacks the first commit, so its address must do."""
    if not commit.isalnum():
        return False
    if os.path.exists(f"{repository.common_dir}/shallow"):
        return any(_read(one) == commit for one in _files_in(_records(_places(repository)[0])))
    with suppress(GitError):
        return TimedGit(repository).ask("cat-file", "-e", commit).ok
    return False


def _places(repository: Repository) -> list[str]:
    """For its origin, if it has one, and for its path. The config is read without starting git."""
    origin = re.search(_ORIGIN, _read(f"{repository.common_dir}/config"))
    return [_place(origin[1].strip()) if origin else "", _place(_main_folder(repository))]


def _place(address: str) -> str:
    """The same for the SSH and HTTPS addresses of one repository."""
    address = re.sub(r"(/?\.git)?/*$", "", address.removeprefix("file://"), count=1)
    if remote := re.fullmatch(r"(?:\w[\w+]*://)?(?:[^@/]+@)?([^:/]+)(?::\d+/|[:/])/*(.+)", address):
        address = f"{remote[1]}/{remote[2]}".lower()
    elif os.path.isabs(address):
        address = os.path.realpath(address)
    return f"{digest_of(os.fsencode(address)):016x}"


def _main_folder(repository: Repository) -> str:
    return repository.common_dir.removesuffix("/.git")


def _marker(repository: Repository) -> str:
    return f"{repository.shared_state_dir}/{PRIVATE}"


def _records(place: str) -> str:
    return f"{data_folder()}/clones/{place or 'none'}"


def _stand_in() -> str:
    return os.path.realpath(f"{state_folder()}/{PERSONAL}")


def _files_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in names_in(folder)]


def _read(location: str) -> str:
    return os.fsdecode(read_plain_file(location, _SMALL) or b"")


def _write(location: str, text: str) -> None:
    folder = os.path.dirname(location)
    _make(folder)
    replace_file(location, os.fsencode(text), f"{folder}/.{os.getpid()}.tmp", sync=False)
    os.chmod(location, 0o600)


def _make(folder: str) -> None:
    """`os.makedirs` gives its mode only to the last folder."""
    if not os.path.isdir(folder):
        _make(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)


def _read_only(folder: str, cause: str | None) -> FileError:
    return FileError(
        f"cannot keep private or personal threads: {cause}; nothing was written, "
        "here or in the repository",
        path=folder,
        hint="run this outside the sandbox, or allow writes to that folder",
    )
