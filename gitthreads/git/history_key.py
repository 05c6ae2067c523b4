"""Keys for what is remembered from git: they change when HEAD, a branch or history does."""

import os
from contextlib import suppress

from gitthreads.git.process import ask
from gitthreads.git.repository import Repository

_VARIABLES = ("GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_GRAFT_FILE")


def history_key(repository: Repository) -> list[bytes]:
    """It changes when a clone is deepened, or a commit is grafted or replaced.

    Whatever is remembered from history is keyed on it. git is started only if there may be
    replacements, since a hook asks.
    """
    common = repository.common_dir
    key = [os.environb.get(name.encode(), b"") for name in _VARIABLES]
    base = os.environ.get("GIT_REPLACE_REF_BASE", "refs/replace/")
    grafts = os.environ.get("GIT_GRAFT_FILE", f"{common}/info/grafts")
    key += [_content(f"{common}/shallow"), _content(grafts)]
    is_loose = any(names for _, _, names in os.walk(f"{common}/{base}"))
    is_packed = os.fsencode(f" {base}") in _content(f"{common}/packed-refs")
    if is_loose or is_packed or os.path.isdir(f"{common}/reftable"):
        key.append(ask(repository, "for-each-ref", base).output)
        key.append(ask(repository, "config", "core.useReplaceRefs").output)
    return key


def head_key(repository: Repository) -> bytes:
    """It changes whenever HEAD's commit does, and sometimes besides. It starts no process."""
    common, head = repository.common_dir, _content(f"{repository.git_dir}/HEAD")
    branch = os.fsdecode(head[5:].strip()) if head.startswith(b"ref: ") else ""
    if branch and (commit := _content(f"{common}/{branch}")):
        return commit
    with suppress(OSError):
        info = os.stat(f"{common}/packed-refs")
        head += b"%d %d" % (info.st_ino, info.st_mtime_ns) if branch else b""
    tables = (f"{folder}/reftable/tables.list" for folder in (common, repository.git_dir))
    return head + b"".join(map(_content, tables))


def refs_stamp(repository: Repository) -> list[tuple[int, int, int]]:
    """It changes whenever HEAD, a branch or a remote-tracking branch does, or the clone's config.

    git moves a ref by renaming a file, which shows in that file's folder.
    """
    common, own = repository.common_dir, repository.git_dir
    places = [f"{own}/HEAD", f"{own}/reftable", f"{common}/reftable"]
    places += [f"{common}/packed-refs", f"{common}/config"]
    for kind in ("heads", "remotes"):
        places += [folder for folder, _, _ in os.walk(f"{common}/refs/{kind}")]
    stamp = []
    for place in places:
        with suppress(OSError):
            info = os.stat(place)
            stamp.append((info.st_ino, info.st_size, info.st_ctime_ns))
    return stamp


def _content(location: str) -> bytes:
    with suppress(OSError), open(location, "rb") as file:
        return file.read()
    return b""
