import sys

import pytest

from gitthreads import Store, Summary
from gitthreads.threads.elsewhere.worktrees import only_in_other_worktrees
from tests.support.repo import Repo

WAIT = "---\npredicate: 'true'\nexpected_by: 2030-01-01\n---\n# Thread: Deploy\n"


def store_of(repo):
    return Store.discover(repo.path, notify=lambda _: None)


def open_on_branch(repo, branch, title, **options):
    repo.git("switch", "-qc", branch)
    thread = store_of(repo).open(title, **options)
    repo.commit_all()
    repo.git("switch", "-q", "main")
    return thread


def test_lists_each_thread_once_with_its_places(repo, tmp_path):
    store_of(repo).open("Shared", commit=True)
    open_on_branch(repo, "topic", "On a branch")
    other = repo.worktree(tmp_path / "other", "side")
    other.write(".planning/threads/deep/deploy.md", WAIT)
    listing = store_of(repo).list(everywhere=True)
    assert {thread.id: listing.where(thread) for thread in listing} == {
        "shared": ["here", f"worktree {other.path}", "branch topic"],
        "on-a-branch": ["branch topic"],
        "deep/deploy": [f"worktree {other.path}"],
    }
    assert {type(thread) for thread in listing} == {Summary}


def test_a_wait_on_a_branch_carries_its_predicate(repo):
    repo.git("switch", "-qc", "topic")
    repo.write(".planning/threads/deep/deploy.md", WAIT)
    repo.write(".planning/threads/broken.md", "<<<<<<< ours\n")
    repo.commit_all()
    repo.git("switch", "-q", "main")
    result = repo.json("list", "--everywhere", status=4)
    [thread] = result["threads"]
    assert (thread["wait"]["predicate"], thread["where"]) == ("true", ["branch topic"])
    assert "broken.md (branch topic)" in result["problems"][0]["path"]


def test_an_old_branch_does_not_revive_a_thread_closed_here(repo):
    store = store_of(repo)
    store.open("Old", commit=True)
    open_on_branch(repo, "topic", "Tagged", tags=["x"])
    store.close("old", "Done")
    assert [thread.id for thread in store.list(everywhere=True)] == ["tagged"]
    assert store.list("all", tags=["x"], everywhere=True).hidden == 1


def test_two_threads_under_one_id_are_both_listed(repo):
    open_on_branch(repo, "topic", "Theirs", id="KT-001")
    store_of(repo).open("Ours", id="KT-001")
    assert {thread.title for thread in store_of(repo).list(everywhere=True)} == {"Ours", "Theirs"}


def test_show_at(repo):
    open_on_branch(repo, "topic", "Gateway timeout", context="Only there")
    assert repo.json("show", "timeout", "--at", "topic")["thread"]["context"] == "Only there"
    assert "at main" in repo.run("show", "timeout", "--at", "main", status=3).stderr
    assert "no such commit" in repo.run("show", "timeout", "--at", "nope", status=2).stderr


def test_writes_never_reach_another_worktree(repo, tmp_path):
    other = repo.worktree(tmp_path / "other", "side")
    store_of(other).open("Theirs")
    repo.run("append", "theirs", "text", status=3)
    assert store_of(other).get("theirs").entries == ()


@pytest.mark.parametrize("resolved", [1, 25])
def test_only_in_other_worktrees(repo, tmp_path, resolved):
    store = store_of(repo)
    store.open("Shared", commit=True)
    other = repo.worktree(tmp_path / "other", "side")
    store_of(other).open("Theirs")
    for number in range(resolved):
        other.write(f".planning/threads/done-{number}.md", "# Done\n\nStatus: resolved\n")
    assert only_in_other_worktrees(store.repository) == [("theirs", str(other.path))]


def test_a_lone_worktree_needs_no_git(repo):
    script = (
        "from gitthreads.threads.elsewhere.worktrees import *;"
        "print(only_in_other_worktrees(Repository.discover()))"
    )
    assert repo.call(sys.executable, "-c", script, env={"PATH": ""}).stdout == "[]\n"


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_numbers_skip_refs_and_worktrees(tmp_path, options):
    repo = Repo.create(tmp_path / "repo", *options)

    def number():
        return store_of(repo).open("Next", format="kt").id

    open_on_branch(repo, "topic", "On a branch", id="KT-007")
    repo.git("tag", "-am", "Kept", "kept", "topic")
    repo.git("branch", "-D", "topic")
    repo.git("tag", "a-blob", "HEAD:README.md")
    assert number() == "KT-008"
    other = repo.worktree(tmp_path / "other", "side")
    assert store_of(other).open("Uncommitted", format="kt").id == "KT-009"
    assert number() == "KT-010"
    other.write(".aether/data/threads/old/KT-1000.json", "{}")
    repo.git("update-ref", "refs/remotes/origin/x", other.commit_all())
    other.git("reset", "-q", "--hard", "main")
    assert number() == "KT-1001"
