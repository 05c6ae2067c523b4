"""The head branch in this clone: going to it, coming back, and pushing it."""

import os

from gitthreads.git.process import Answer, ask, run
from gitthreads.git.refs import (
    current_branch,
    operation_in_progress,
    other_worktrees,
    resolve_commit,
)
from gitthreads.git.repository import Repository
from gitthreads.git.settings import get_config
from gitthreads.git.status import changed_paths
from gitthreads.github import Project
from gitthreads.review.errors import CheckoutError, PushError
from gitthreads.review.pulls import PullRequest
from gitthreads.store.paths import FOLDERS
from gitthreads.text import one_line, shell_word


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
        self._found_remote: str | None = None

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
            remote = self._remote()
            switch(repository, "--no-track", "--create", name, self._pull.head)
            for key, value in (("remote", remote), ("merge", self._ref)):
                run(repository, "config", f"branch.{name}.{key}", value).checked()
            return
        self._require_related(local)
        switch(repository, name)
        if not is_ancestor(repository, self._pull.head, local):
            merged = run(repository, "merge", "--ff-only", "--quiet", self._pull.head)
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
        return ask(self._repository, "rev-parse", "--verify", self._ref).checked().text

    def push(self, commit: str) -> None:
        # A full refspec, so that no setting can add another branch, a tag or a force.
        arguments = ("--no-follow-tags", "--", self._remote(), f"{commit}:{self._ref}")
        answer = self._talk("push", "--quiet", *arguments)
        if not answer.ok:
            raise PushError(
                f"the push failed, so nothing was resolved:\n{answer.errors}",
                hint="mend that, then run this again with the same plan",
            )

    def holds(self, head: str, commit: str) -> bool:
        """Whether a head that GitHub reports contains the commit."""
        self._fetch(head)
        return is_ancestor(self._repository, commit, head)

    def _require_related(self, local: str) -> None:
        repository, name, head = self._repository, self._pull.branch, self._pull.head
        followed = get_config(repository, f"branch.{name}.remote")
        if followed and get_config(repository, f"branch.{name}.merge") == self._ref:
            # A fork's `develop` is not this clone's `develop`.
            project = Project.from_url(self._remotes().get(followed, followed))
            if project and not self._is_source(project) and followed != self._remote():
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
        answer = self._talk("fetch", "--quiet", "--no-tags", "--", self._remote(), self._ref)
        if not resolve_commit(self._repository, commit):
            cause = answer.errors or f"it no longer has {commit[:7]}"
            raise PushError(f"cannot fetch {self._pull.branch}: {cause}", hint="try again")

    def _remote(self) -> str:
        self._found_remote = self._found_remote or self._find_remote()
        return self._found_remote

    def _find_remote(self) -> str:
        remotes = self._remotes()
        # gh's checkout of a fork names an address here, and no remote.
        for key in ("pushRemote", "remote"):
            chosen = get_config(self._repository, f"branch.{self._pull.branch}.{key}")
            if chosen and chosen != ".":
                remotes = {chosen: remotes.get(chosen, chosen), **remotes}
        projects = {remote: Project.from_url(url) for remote, url in remotes.items()}
        for remote, project in projects.items():
            if project and self._is_source(project) and project.host.lower() == self._host.lower():
                return remote
        # An ssh alias, a renamed repository or a path: it is the one if it has this very head.
        for remote in sorted(remotes, key=lambda one: not self._is_source(projects[one])):
            listed = self._talk("ls_remote", "--", remote, self._ref)
            if f"{self._pull.head}\t{self._ref}" in listed.text.split("\n"):
                return remote
        raise CheckoutError(
            f"no git remote leads to {self._pull.source}, which holds {self._pull.branch}",
            hint=f"run `git remote add fork https://{self._host}/{self._pull.source}.git`",
        )

    def _remotes(self) -> dict[str, str]:
        """Each remote's address for pushing, `origin` first."""
        lines = ask(self._repository, "remote", "--verbose").checked().text.split("\n")
        pairs = (line.removesuffix(" (push)").split("\t", 1) for line in lines if "(push)" in line)
        return dict(sorted(((name, url) for name, url in pairs), key=lambda p: p[0] != "origin"))

    def _is_source(self, project: Project | None) -> bool:
        return str(project).lower() == str(self._pull.source).lower()

    def _talk(self, command: str, *arguments: str) -> Answer:
        """Run a command that reaches a remote, and may ask for a password only on a terminal."""
        quiet = None if os.isatty(0) else {"GIT_TERMINAL_PROMPT": "0"}
        return run(self._repository, command, *arguments, environment=quiet)


def require_clean(repository: Repository) -> None:
    """Uncommitted threads do not count: they follow their writer from branch to branch."""
    _require_no_operation(repository)
    folders = tuple(f"{folder}/" for folder in FOLDERS)
    dirty = [path for path in changed_paths(repository) if not path.startswith(folders)]
    if dirty:
        more = f" and {len(dirty) - 1} more" if len(dirty) > 1 else ""
        raise CheckoutError(
            f"the work tree has uncommitted changes: {one_line(dirty[0], 80)}{more}",
            hint="commit them, or run `git stash --include-untracked`",
        )


def switch(repository: Repository, *arguments: str) -> None:
    answer = run(repository, "switch", "--quiet", "--no-overwrite-ignore", *arguments)
    _require(answer, "cannot switch branches")


def is_ancestor(repository: Repository, older: str, newer: str) -> bool:
    if older == newer:
        return True
    answer = ask(repository, "merge-base", "--is-ancestor", older, newer)
    return answer.status != 1 and answer.checked().ok


def _require_no_operation(repository: Repository) -> None:
    if operation := operation_in_progress(repository):
        raise CheckoutError(f"a {operation} is in progress", hint="finish it, or abort it")


def _require(answer: Answer, what: str) -> None:
    if not answer.ok:
        raise CheckoutError(f"{what}: {answer.errors.removeprefix('error: ')}")
