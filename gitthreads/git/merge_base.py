"""Where a branch left the one that it will be merged into."""

from typing import NamedTuple

from gitthreads.errors import UsageError
from gitthreads.git.clone import shallow_commits
from gitthreads.git.default_branch import UNKNOWN, default_refs
from gitthreads.git.refs import current_branch, require_commit, resolve_commit, short_ref
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.conflicts import merge_bases


class MergeBase(NamedTuple):
    """`commits` are the merge bases with `name`: usually one, and none before the first commit."""

    name: str
    commits: list[str]

    @property
    def first(self) -> str | None:
        return self.commits[0] if self.commits else None

    def described(self) -> str:
        if self.first is None:
            return self.name
        commit = self.first[:7]
        return commit if self.name.startswith(commit) else f"{self.name} ({commit})"


def find_base(repository: Repository, revision: str | None) -> MergeBase:
    """Where the branch left `revision`, which is by default the default branch."""
    if revision is not None:
        names, commits = [revision], [require_commit(repository, revision)]
    if resolve_commit(repository, "HEAD") is None:
        return MergeBase("the start", [])
    if revision is None:
        commits = default_refs(repository)
        if not commits:
            raise UsageError(UNKNOWN, hint="name it with --base")
        if f"refs/heads/{current_branch(repository)}" in commits:
            commits = commits[:1]  # on the default branch, compare with its remote
        names = [short_ref(ref) for ref in commits]
    if bases := merge_bases(repository, "HEAD", *commits):
        return MergeBase(names[-1], bases)
    cause = f"HEAD and {names[-1]} have no commit in common"
    if shallow_commits(repository):
        hint = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        raise UsageError(f"{cause} in this shallow clone", hint=hint)
    raise UsageError(cause, hint="name another commit with --base")


def branch_start(repository: Repository) -> str | None:
    """Where the branch left the default one, or else HEAD."""
    try:
        return find_base(repository, None).first
    except UsageError:
        return resolve_commit(repository, "HEAD")
