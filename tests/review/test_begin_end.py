"""Going to the head branch, and coming back."""

import os
import shutil

import pytest

from gitthreads.git.repository import Repository
from gitthreads.review import ReviewLoop
from tests.support.github import bad_gateway
from tests.support.github_review import LEDGER, refused
from tests.support.repo import Repo
from tests.support.review_bots import Codex


@pytest.fixture
def repo_on_notes(review):
    review.repo.git("switch", "--quiet", "--create", "notes", "main")
    return review.repo


def branch(repo):
    return repo.git("branch", "--show-current")


def test_a_dirty_tree_is_refused_but_threads_come_along(review, repo_on_notes):
    repo, loop = repo_on_notes, review.loop
    repo.write(".planning/threads/idea.md", "# Thread: Idea\n")
    scratch = repo.write("scratch.txt", "mine\n")
    refused(3, "uncommitted changes: scratch.txt$", loop.begin)
    scratch.unlink()
    assert [loop.begin().start, loop.begin().start, branch(repo)] == ["notes", "notes", "feature"]
    repo.write("scratch.txt", "mine\n")
    assert "stayed on feature" in repo.run("pr", "end").stderr
    scratch.unlink()
    assert repo.json("pr", "end")["branch"] == branch(repo) == "notes"
    assert repo.read(".planning/threads/idea.md") == "# Thread: Idea\n"


def test_end_without_begin_stays_put(review):
    summary = review.loop.end()
    assert (summary.rounds, summary.branch, summary.exit_code) == ([], "feature", 0)


def test_end_falls_back_to_the_base_and_then_the_default(review, repo_on_notes):
    repo = repo_on_notes
    repo.git("branch", "release")
    review.pull["baseRefName"] = "release"
    for start, expected in (("notes", "release"), ("release", "main")):
        review.loop.begin()
        repo.git("branch", "--delete", "--force", start)
        summary = review.loop.end(reason="done")
        assert branch(repo) == expected and f"not {start}" in summary.warnings[0]


def test_a_detached_start(review):
    review.repo.git("switch", "--quiet", "--detach", "main")
    review.loop.begin()
    assert review.loop.end(reason="done").branch is None
    assert review.repo.git("rev-parse", "HEAD") == review.repo.git("rev-parse", "main")


def test_end_goes_back_when_github_is_unreadable(review, repo_on_notes):
    review.loop.begin()
    review.github.fail(None, bad_gateway())
    said = repo_on_notes.run("pr", "end", status=20)
    assert "remaining: unknown" in said.stdout and "502" in said.stderr
    assert branch(repo_on_notes) == "notes"
    summary = repo_on_notes.json("pr", "end", "--pr", 7, status=20)
    assert summary["remaining"] is None and "502" in summary["problems"][0]["message"]


def test_the_starting_branch_outlives_the_cache(review, repo_on_notes):
    review.loop.begin()
    shutil.rmtree(Repository.discover(repo_on_notes.path).cache_dir, ignore_errors=True)
    assert review.loop.end().branch == "notes"


def test_flags_mean_what_they_do_to_the_ledger_commands(review):
    below = Repo(review.repo.write("src/a.py", "").parent)
    below.run("ledger", "record", "--class", "a", "--site", "b", "--pr", 7, "--ledger", "own.md")
    summary = below.json("pr", "end", "--ledger", "own.md", "--reason", "-", stdin="Enough\n")
    stats = below.json("ledger", "stats", "--pr", 7, "--ledger", "own.md")
    assert {"version": 1, **summary["stats"]} == stats
    assert (stats["pr_hits"], summary["ended"]) == (1, "Enough")


def test_begin_overwrites_no_ignored_file(review, tmp_path):
    other = review.remote.clone(tmp_path / "other")
    other.git("switch", "--quiet", "feature")
    other.write(".env", "theirs")
    other.commit_all()
    other.git("push", "--quiet")
    review.repo.write(".git/info/exclude", ".env\n")
    review.repo.write(".env", "mine")
    refused(3, "cannot bring feature up", review.loop.begin)
    assert review.repo.read(".env") == "mine"


def test_another_worktree_has_the_branch(review, tmp_path):
    other = review.repo.worktree(tmp_path / "other", "notes")
    loop = ReviewLoop.discover(other.path, 7)
    refused(3, f"the worktree {review.repo.path}", loop.begin)
    other.git("switch", "--quiet", "--create", "later")
    review.repo.git("switch", "--quiet", "main")
    assert loop.begin().start == "later"


def test_begin_catches_up_with_the_head(review, tmp_path):
    other = review.remote.clone(tmp_path / "other")
    other.git("switch", "--quiet", "feature")
    newest = other.commit_all()
    other.git("push", "--quiet")
    review.loop.begin()
    assert review.repo.git("rev-parse", "HEAD") == newest


def test_begin_reclaims_an_abandoned_lock(review):
    gone = review.repo.call("sh", "-c", "echo $$").stdout.strip()
    lock = review.repo.write(f"{LEDGER}.lock/meta", f"{os.uname().nodename}\t{gone}\n").parent
    os.utime(lock, (0, 0))
    assert review.loop.begin().warnings == ["removed an abandoned lock on the ledger"]
    assert not lock.exists()


def test_a_fork_is_fetched_pushed_and_dated_in_the_fork(review):
    repo, github = review.repo, review.github
    repo.git("remote", "rename", "origin", "upstream")
    github.host_repository(repo, "worker/r", "origin")
    before = review.head
    review.commit()
    repo.git("push", "--quiet", "origin", "feature")
    repo.git("switch", "--quiet", "main")
    review.pull = github.add_pull(7, source="worker/r")
    refused(3, "the local feature follows o/r", review.loop.begin)
    repo.git("branch", "--delete", "--force", "feature")
    review.loop.begin()
    thread = review.finding()
    assert review.settle(review.fixed(thread)).head == github.tip("feature", "worker/r")
    assert review.head == before and thread["isResolved"]
    Codex(github, review.pull).do("approve")
    assert review.loop.observe().state == "clean"


def test_a_remote_that_is_a_path(review, monkeypatch):
    monkeypatch.setenv("GH_REPO", "o/r")
    entry = review.fixed(review.finding())
    review.repo.git("remote", "set-url", "origin", review.repo.path.parent / "nowhere")
    refused(3, "no git remote leads to o/r", review.settle, entry)
    review.repo.git("remote", "set-url", "origin", review.remote.path)
    assert review.settle(entry).pushed
