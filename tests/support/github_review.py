"""A pull request under review: a clone, its bare remote, and the mock GitHub."""

import json

import pytest

from gitthreads.errors import GitthreadsError
from gitthreads.review import Plan, ReviewLoop
from tests.support.github import bot
from tests.support.repo import Repo

CODEX = bot("chatgpt-codex-connector")
LEDGER = ".ai-dev-baseline/patterns.md"


class Review:
    """Pull request 7, from `feature`, which is checked out."""

    def __init__(self, repo, github):
        self.repo, self.github = repo, github
        self.remote = Repo(github.bare())
        self.pull = github.add_pull(7)
        self.loop = ReviewLoop.discover(repo.path, pr=7)

    @property
    def head(self):
        return self.github.tip("feature")

    def declare(self, settings):
        """Replace `[reviewers]` on the default branch."""
        self.repo.git("switch", "--quiet", "main")
        self.repo.write("agents.toml", f"[reviewers]\n{settings}\n")
        self.repo.commit_all("Change the reviewers")
        self.repo.git("switch", "--quiet", "-")

    def commit(self, message="Fix it"):
        self.repo.write("app.py", f"# {message}, after {self.repo.git('rev-parse', 'HEAD')}\n")
        return self.repo.commit_all(message)

    def push(self):
        self.commit("Change more")
        self.repo.git("push", "--quiet")

    def finding(self, body="Look at this.", author=CODEX, **fields):
        return self.github.add_thread(self.pull, author, body, **fields)

    def fixed(self, thread, class_name="off-by-one", **fields):
        """Commit a fix, and give the plan's entry for it."""
        return {
            "id": thread["id"],
            "disposition": "fixed",
            "commit": fields.get("commit") or self.commit(),
            "class": class_name,
            "site": "app.py:1",
            "summary": "Stop at the last item",
            **fields,
        }

    def plan_file(self, *threads, rules=None):
        listed = [{"class": name, "rule": rule} for name, rule in (rules or {}).items()]
        path = self.repo.path.parent / "plan.json"
        path.write_text(json.dumps({"pr": 7, "threads": threads, "rules": listed}))
        return path

    def settle(self, *threads, rules=None, **options):
        return self.loop.settle(Plan.read(self.plan_file(*threads, rules=rules)), **options)

    def pushed_ledger(self):
        return self.remote.git("show", f"feature:{LEDGER}", status=None)

    def writes(self):
        return [one.name for one in self.github.requests if "mutation" in (one.query or "")]


def replies(thread):
    return [comment["body"] for comment in thread["comments"][1:]]


def refused(exit_code, words, action, *arguments, **options):
    """Check that the action fails in these words and with this exit code."""
    with pytest.raises(GitthreadsError, match=words) as raised:
        action(*arguments, **options)
    assert raised.value.exit_code == exit_code
    return raised.value


def _push_feature(repo, github):
    repo.write("agents.toml", '[reviewers]\nbots = ["chatgpt-codex-connector"]\n')
    repo.commit_all("Declare the reviewer")
    github.host_repository(repo)
    repo.git("switch", "--quiet", "--create", "feature")
    repo.write("app.py", "# Add the feature\n")
    repo.commit_all("Add the feature")
    repo.git("push", "--quiet", "--set-upstream", "origin", "feature")


@pytest.fixture
def review(repo, github, monkeypatch, built_once):
    monkeypatch.delenv("GH_REPO")  # gh finds the repository by its remote, as it does for users
    built_once("review", lambda: _push_feature(repo, github), repo.path, github.remotes)
    return Review(repo, github)
