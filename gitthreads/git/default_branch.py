"""The one way to find the default branch. It asks no remote."""

from gitthreads.git.clone import get_config
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository

_USUAL_NAMES = ("main", "master", "trunk")
_LOCAL = "refs/heads/"
_REMOTE = "refs/remotes/"
UNKNOWN = "cannot tell which branch is the default"


class DefaultBranch:
    """`refs` are the full refs that this clone has of it: the remote-tracking, then the local."""

    def __init__(self, repository: Repository, name: str, commits: dict[str, str]) -> None:
        self._repository = repository
        self._commits = commits
        self.name = name
        self.refs = list(commits)

    def newest_first(self) -> list[str]:
        """The remote-tracking ref first, unless the local branch has all of its commits."""
        commits = list(self._commits.values())
        local_has_all = (
            len(set(commits)) == 1
            or ask(self._repository, "merge-base", "--is-ancestor", *commits).ok
        )
        return self.refs[::-1] if local_has_all else self.refs


def find_default_branch(repository: Repository) -> DefaultBranch | None:
    """What a remote's HEAD names, else main, master, trunk or `init.defaultBranch`."""
    refs = _Refs(repository, "HEAD", *_USUAL_NAMES)
    for head in refs.remote("HEAD"):
        prefix, target = head.removesuffix("HEAD"), refs.targets[head]
        if target.startswith(prefix):
            name = target.removeprefix(prefix)
            return (refs if name in _USUAL_NAMES else _Refs(repository, name)).branch(name, target)
    if usual := next(filter(None, map(refs.branch, _USUAL_NAMES)), None):
        return usual
    configured = get_config(repository, "init.defaultBranch")
    return _Refs(repository, configured).branch(configured) if configured else None


def default_refs(repository: Repository) -> list[str]:
    branch = find_default_branch(repository)
    return branch.refs if branch else []


def landed_ref(repository: Repository) -> str | None:
    """The full ref to read for what has landed, or None when that cannot be told."""
    branch = find_default_branch(repository)
    return branch.newest_first()[0] if branch else None


def how_to_tell(repository: Repository) -> str:
    """The next step when the default branch cannot be told."""
    remotes = ask(repository, "remote").text.split()
    if not remotes:
        return "name it with `git config init.defaultBranch NAME`"
    remote = "origin" if "origin" in remotes else "REMOTE"
    return (
        f"run `git remote set-branches {remote} '*' && git fetch {remote} "
        f"&& git remote set-head {remote} --auto`"
    )


class _Refs:
    """The local and remote-tracking branches with these names."""

    def __init__(self, repository: Repository, *names: str) -> None:
        self._repository = repository
        patterns = [prefix + name for prefix in (_LOCAL, f"{_REMOTE}*/") for name in names]
        fields = "--format=%(refname) %(objectname) %(symref)%(upstream)"
        listing = ask(repository, "for-each-ref", fields, *patterns).checked().text
        rows = [line.split(" ") for line in listing.split("\n") if line]
        self._commits = {ref: commit for ref, commit, _ in rows}
        # What a HEAD points to, or a local branch follows.
        self.targets = {ref: target for ref, _, target in rows}

    def remote(self, name: str) -> list[str]:
        found = (ref for ref in self._commits if ref.startswith(_REMOTE))
        named = (ref for ref in found if ref.split("/", 3)[3] == name)
        return sorted(named, key=lambda ref: not ref.startswith(f"{_REMOTE}origin/"))

    def branch(self, name: str, tracking: str = "") -> DefaultBranch | None:
        local = _LOCAL + name
        if local in self._commits:  # any other remote may be a stranger's fork
            remotes = [self.targets[local], f"{_REMOTE}origin/{name}"]
        else:
            remotes = [tracking, *self.remote(name)]
        refs = [*[ref for ref in remotes if ref in self.remote(name)][:1], local]
        commits = {ref: self._commits[ref] for ref in refs if ref in self._commits}
        return DefaultBranch(self._repository, name, commits) if commits else None
