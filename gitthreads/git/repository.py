"""Finding a repository's work tree and git dirs without starting git."""

from __future__ import annotations

import os

from gitthreads.errors import FileError, UsageError


class Repository:
    """One worktree: its root, its own git dir, and the git dir that all worktrees share."""

    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        shared = _read_pointer(os.path.join(git_dir, "commondir"))
        self.common_dir = os.path.realpath(os.path.join(git_dir, shared)) if shared else git_dir

    @classmethod
    def discover(cls, start: str | os.PathLike[str] | None = None) -> Repository:
        """The repository that holds `start`, by default the current folder."""
        try:
            origin = os.path.realpath(start or ".", strict=True)
        except (OSError, ValueError) as error:
            raise UsageError(f"no such folder: {start or 'the current one'}") from error
        folder = origin
        while True:
            if git_dir := _git_dir_of(folder):
                return cls(folder, git_dir)
            if folder == os.path.dirname(folder):
                raise UsageError(
                    f"not in a git repository: {origin}",
                    hint="change to one, name one with `-C PATH`, or run `git init`",
                )
            folder = os.path.dirname(folder)

    def path(self, relative: str) -> str:
        return os.path.join(self.root, relative)

    @property
    def cache_dir(self) -> str:
        """Disposable state of this worktree. It may be missing or read-only."""
        return os.path.join(self.git_dir, "gitthreads", "cache")

    @property
    def shared_state_dir(self) -> str:
        """State of this machine's clone, common to all its worktrees."""
        return os.path.join(self.common_dir, "gitthreads")

    def __repr__(self) -> str:
        return f"Repository({self.root!r})"


def confined(repository: Repository, path: str) -> str:
    """The real location of a root-relative path, unless a link leads it out of the work tree."""
    real = repository.root  # which is real already, so most paths need no resolving
    for name in path.split("/"):
        real = f"{real}/{name}"
        if name in ("", ".", "..") or name.lower() == ".git" or os.path.islink(real):
            break
    else:
        return real
    real = os.path.realpath(repository.path(path))
    inside = real.removeprefix(os.path.join(repository.root, ""))
    if inside == real or ".git" in inside.lower().split(os.sep):
        raise FileError(
            "a symbolic link leads out of the repository, so it is neither read nor written",
            path=path,
            hint="replace the link with what it points to",
        )
    return real


def _git_dir_of(folder: str) -> str | None:
    marker = os.path.join(folder, ".git")
    if os.path.isdir(marker):
        return os.path.realpath(marker) if os.path.lexists(os.path.join(marker, "HEAD")) else None
    pointer = _read_pointer(marker)
    if not pointer.startswith("gitdir:"):
        return None
    return os.path.realpath(os.path.join(folder, pointer.removeprefix("gitdir:").strip()))


def _read_pointer(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(8192)).strip()
    except OSError:
        return ""
