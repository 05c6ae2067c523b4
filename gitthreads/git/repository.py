"""Finding a repository without starting git, and keeping paths inside its work tree."""

from __future__ import annotations

import os

from gitthreads.errors import FileError, NoRepositoryError, UsageError
from gitthreads.git.process import Process, ask, literal
from gitthreads.system.file_kinds import is_same_kind
from gitthreads.text import one_line, shell_word

# Allows links into one folder outside the work tree. A pull that moves the link is refused again.
LINKED_FOLDER = "gitthreads.linkedFolder"
_LINKABLE = ("/.planning", "/.aether", "/.aether/data", "/threads", "/.ai-dev-baseline")


class Repository:
    """One worktree: its root, its own git dir, and the git dir that all worktrees share."""

    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.start = ""  # the root-relative folder that it was found from
        self.linked_folders: list[str] | None = None  # read when a link is first in doubt
        self.thread_stamps: dict[str, int] = {}  # from the last scan
        shared = _read_pointer(os.path.join(git_dir, "commondir"))
        self.common_dir = os.path.realpath(os.path.join(git_dir, shared)) if shared else git_dir

    @classmethod
    def discover(cls, start: str | os.PathLike[str] | None = None) -> Repository:
        """The repository that holds `start`. By default the one that git's options name, as in
        `git --git-dir=X --work-tree=Y threads`, or else the one that holds the current folder.
        """
        try:
            origin = os.path.realpath(start or ".", strict=True)
        except (OSError, ValueError) as error:
            raise UsageError(f"no such folder: {start or 'the current one'}") from error
        try:
            named = _named_by_environment()
        except (UsageError, OSError):
            if start is None:
                raise
            named = None
        folder = named[0] if named and start is None else origin
        while True:
            if named and folder == named[0]:
                found = cls(*named)
                break
            if git_dir := _git_dir_of(folder):
                found = cls(folder, git_dir)
                break
            if folder == os.path.dirname(folder):
                raise NoRepositoryError(
                    f"not in a git repository: {origin}",
                    hint="change to one, name one with `-C PATH`, or run `git init`",
                )
            folder = os.path.dirname(folder)
        if origin.startswith(inside := os.path.join(folder, "")):
            found.start = origin.removeprefix(inside)
        return found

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


def confined(repository: Repository, path: str) -> str:
    """The real location of a file that we read or write, unless a link leads to another kind."""
    real = in_work_tree(repository, path)
    target = real.removeprefix(os.path.join(repository.root, ""))
    if target == path or _keeps_its_place(path, target) or _is_allowed(repository, real):
        return real
    if not (os.path.isdir(real) or is_same_kind(path, target)):
        cause = "another kind of file"
    elif _has_ignored(repository, target):
        cause = "what git ignores"
    else:
        return real
    command = f"git config --add {LINKED_FOLDER} {one_line(shell_word(target))}"
    raise FileError(
        f"a symbolic link leads to {cause}, so it is neither read nor written",
        path=path,
        hint=f"remove the link, or if it is your own, allow its target in this clone: `{command}`",
    )


def in_work_tree(repository: Repository, path: str) -> str:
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
    leads_out = inside == real or ".git" in inside.lower().split(os.sep)
    if leads_out and not _is_allowed(repository, real):
        raise _link_refusal(repository.root, path, real)
    return real


def _keeps_its_place(path: str, target: str) -> bool:
    """A threads folder that is kept elsewhere, as with `.planning -> docs/plans`."""
    _, found, rest = f"{path}/".partition("/threads/")
    return bool(found) and f"/{target}/".endswith(found + rest)


def _is_allowed(repository: Repository, real: str) -> bool:
    if repository.linked_folders is None:
        repository.linked_folders = _linked_folders(repository)
    return any(_is_within(real, folder) for folder in repository.linked_folders)


def _has_ignored(repository: Repository, target: str) -> bool:
    """Whether git ignores this file or folder, or anything in it that we might read."""
    if ask(repository, "check-ignore", "-q", "--", f"./{target}").ok:
        return True
    if not os.path.isdir(repository.path(target)):
        return False
    inside = ask(repository, "ls-files", "-zoi", "--exclude-standard", "--", literal(target)).fields
    return any(name.lower().endswith((".md", ".json", "/")) for name in inside)


def _named_by_environment() -> tuple[str, str] | None:
    """The root and git dir that GIT_DIR and GIT_WORK_TREE name.

    git also sets them for its hooks, which may change folder. So where they say only that the
    work tree is "here", a repository that is here comes first.
    """
    git_dir, root = os.environ.get("GIT_DIR"), os.environ.get("GIT_WORK_TREE")
    if not (git_dir or root):
        return None
    folder = here = os.getcwd()
    while not (own := _git_dir_of(folder)) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if not (git_dir := os.path.realpath(git_dir) if git_dir else own):
        return None
    if root is None and git_dir != own:
        found = Process(None, ["--git-dir", git_dir, "rev-parse", "--show-toplevel"]).wait()
        root = found.text if found.ok and found.text != here else None  # core.worktree
    if own and root in (None, "."):
        return None
    if not (git_dir := _git_dir_at(git_dir)) or not os.path.isdir(root or here):
        raise UsageError(
            "GIT_DIR and GIT_WORK_TREE do not name a repository and its work tree",
            hint="correct or unset them, or git's --git-dir and --work-tree",
        )
    return os.path.realpath(root or here), git_dir


def _git_dir_of(folder: str) -> str | None:
    return _git_dir_at(os.path.join(folder, ".git"))


def _git_dir_at(marker: str) -> str | None:
    if os.path.isdir(marker):
        return os.path.realpath(marker) if os.path.lexists(os.path.join(marker, "HEAD")) else None
    pointer = _read_pointer(marker)
    if not pointer.startswith("gitdir:"):
        return None
    target = pointer.removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(os.path.dirname(marker), target))


def _read_pointer(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(8192)).strip()
    except OSError:
        return ""


def _linked_folders(repository: Repository) -> list[str]:
    named = ask(repository, "config", "--local", "--path", "-z", "--get-all", LINKED_FOLDER).fields
    return [os.path.realpath(os.path.join(repository.root, name)) for name in named if name]


def _is_within(real: str, folder: str) -> bool:
    return f"{real}/".startswith(f"{folder}/") and ".git" not in real.lower().split("/")


def _link_refusal(root: str, path: str, real: str) -> FileError:
    hint, above = "replace the link with what it points to", path
    while above:
        location = os.path.join(root, above)
        folder = os.path.realpath(location)
        if location.endswith(_LINKABLE) and os.path.islink(location) and _is_within(real, folder):
            command = f"git config --add {LINKED_FOLDER} {one_line(shell_word(folder))}"
            hint = f"if you trust that folder, allow it in this clone: `{command}`"
        above = above.rpartition("/")[0]
    cause = "a symbolic link leads out of the repository, so it is neither read nor written"
    return FileError(cause, path=path, hint=hint)
