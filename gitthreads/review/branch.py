"""The head branch in this clone: checking it out, and pushing it."""

from functools import cached_property

from gitthreads.git import remotes
from gitthreads.git.clone import get_config, set_config
from gitthreads.git.process import Result, run
from gitthreads.git.refs import (
    current_branch,
    is_ancestor,
    operation_in_progress,
    other_worktrees,
    resolve_commit,
)
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import changed_paths
from gitthreads.github.client import Project
from gitthreads.review.errors import CheckoutError, PushError
from gitthreads.review.pulls import PullRequest
from gitthreads.store.fragments.folder import is_thread_fragment
from gitthreads.store.paths import folder_of
from gitthreads.text import first_few, one_line, shell_word

_CAREFULLY = ("--quiet", "--no-overwrite-ignore")


class HeadBranch:
    """A pull request's branch, which is the only one ever pushed."""

    def __init__(self, repository: Repository, pull: PullRequest, host: str) -> None:
        if pull.branch in pull.default_branches:
            raise CheckoutError(
                f"#{pull.number} comes from {pull.branch}, a default branch, which is never pushed",
                hint="open the pull request from a branch of its own",
            )
        if pull.source is None:
            raise CheckoutError(f"the repository that #{pull.number} came from has been deleted")
        if pull.branch.startswith("-"):
            raise CheckoutError(f"git cannot check out a branch named {pull.branch}")
        self._repository = repository
        self._pull = pull
        self._host = host
        self._ref = f"refs/heads/{pull.branch}"

    def check_out(self) -> None:
        """Switch to the branch, making it or bringing it up to the head where that is safe."""
        repository, name = self._repository, self._pull.branch
        for other in other_worktrees(repository):
            if current_branch(other) == name:
                raise CheckoutError(
                    f"{name} is checked out in the worktree {other.root}",
                    hint=f"work there: `cd {shell_word(other.root)}`",
                )
        self._fetch(self._pull.head)
        local = resolve_commit(repository, self._ref)
        if local is None:
            remote = self._remote
            switch_to(repository, "--no-track", "--create", name, self._pull.head)
            for key, value in (("remote", remote), ("merge", self._ref)):
                set_config(repository, f"branch.{name}.{key}", value)
            return
        self._require_related(local)
        switch_to(repository, name)
        if not is_ancestor(repository, self._pull.head, local):
            merged = run(repository, "merge", "--ff-only", *_CAREFULLY, self._pull.head)
            _require(merged, f"cannot bring {name} up to the pull request's head")

    def require_checked_out(self) -> None:
        name, number = self._pull.branch, self._pull.number
        if current_branch(self._repository) != name:
            raise CheckoutError(
                f"{name}, the branch of #{number}, is not checked out",
                hint=f"run `gitthreads pr begin --pr {number}`",
            )
        _require_no_operation(self._repository)
        self._fetch(self._pull.head)
        self._require_related(self.tip())
        if not is_ancestor(self._repository, self._pull.head, self.tip()):
            raise CheckoutError(
                f"{name} is behind the pull request's head", hint="run `git pull --ff-only`"
            )

    def tip(self) -> str:
        if commit := resolve_commit(self._repository, self._ref):
            return commit
        raise CheckoutError(f"the local {self._pull.branch} has no commit")

    def push(self, commit: str) -> None:
        answer = remotes.push(self._repository, self._remote, commit, self._ref)
        if not answer.ok:
            raise PushError(
                f"the push failed, so nothing was resolved:\n{answer.errors}",
                hint="fix the error, then run `gitthreads pr settle` with the same plan",
            )

    def contains(self, head: str, commit: str) -> bool:
        """Whether a head that GitHub reports contains the commit."""
        self._fetch(head)
        return is_ancestor(self._repository, commit, head)

    def _require_related(self, local: str) -> None:
        repository, name, head = self._repository, self._pull.branch, self._pull.head
        followed = get_config(repository, f"branch.{name}.remote")
        if followed and get_config(repository, f"branch.{name}.merge") == self._ref:
            # A fork's `develop` is not this clone's `develop`.
            project = Project.from_url(remotes.push_addresses(repository).get(followed, followed))
            if project and not self._is_source(project) and followed != self._remote:
                raise CheckoutError(
                    f"the local {name} follows {project}, and #{self._pull.number} comes from "
                    f"{self._pull.source}",
                    hint=f"rename yours with `git branch -m {shell_word(name)} NEW-NAME`",
                )
        if not (is_ancestor(repository, head, local) or is_ancestor(repository, local, head)):
            raise CheckoutError(
                f"the local {name} and the pull request's head, {head[:7]}, have diverged",
                hint=f"on {name}, run `git merge {head[:12]}`, which keeps the fixes' ids",
            )

    def _fetch(self, commit: str) -> None:
        if resolve_commit(self._repository, commit):
            return
        answer = remotes.fetch(self._repository, self._remote, self._ref)
        if not resolve_commit(self._repository, commit):
            cause = answer.errors or f"it no longer has {commit[:7]}"
            raise PushError(f"cannot fetch {self._pull.branch}: {cause}", hint="try again")

    @cached_property
    def _remote(self) -> str:
        addresses = remotes.push_addresses(self._repository)
        # gh's checkout of a fork names an address here, and no remote.
        for key in ("pushRemote", "remote"):
            chosen = get_config(self._repository, f"branch.{self._pull.branch}.{key}")
            if chosen and chosen != ".":
                addresses = {chosen: addresses.get(chosen, chosen), **addresses}
        projects = {remote: Project.from_url(url) for remote, url in addresses.items()}
        for remote, project in projects.items():
            if project and self._is_source(project) and project.host.lower() == self._host.lower():
                return remote
        # An ssh alias, a renamed repository or a path: accept a remote that has this exact head.
        for remote in sorted(addresses, key=lambda one: not self._is_source(projects[one])):
            if remotes.points_at(self._repository, remote, self._ref, self._pull.head):
                return remote
        raise CheckoutError(
            f"no git remote leads to {self._pull.source}, which holds {self._pull.branch}",
            hint=f"run `git remote add fork https://{self._host}/{self._pull.source}.git`",
        )

    def _is_source(self, project: Project | None) -> bool:
        return str(project).lower() == str(self._pull.source).lower()


def require_clean(repository: Repository) -> None:
    """Uncommitted threads do not count: git carries them along when the branch changes."""
    _require_no_operation(repository)
    dirty = [
        path
        for path in changed_paths(repository)
        if not path.startswith(f"{folder_of(path)}/") and not is_thread_fragment(path)
    ]
    if dirty:
        raise CheckoutError(
            f"the work tree has uncommitted changes: {one_line(first_few(dirty, 1), 100)}",
            hint="commit them, or run `git stash --include-untracked`",
        )


def switch_to(repository: Repository, *arguments: str) -> None:
    _require(run(repository, "switch", *_CAREFULLY, *arguments), "cannot switch branches")


def _require_no_operation(repository: Repository) -> None:
    if operation := operation_in_progress(repository):
        raise CheckoutError(f"a {operation} is in progress", hint="finish it, or abort it")


def _require(answer: Result, what: str) -> None:
    if not answer.ok:
        raise CheckoutError(f"{what}: {answer.errors.removeprefix('error: ')}")
