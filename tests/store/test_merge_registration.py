"""A clone that nobody set up merges threads after its first write."""

import os
import shutil
import subprocess

import pytest

from gitthreads.ledger import Ledger

THREAD = ".planning/threads/t.md"
SAID = "now merges threads"


@pytest.fixture(autouse=True)
def default_settings(repo):
    repo.git("config", "--global", "--unset", "gitthreads.mergeDriver")


def merger(repo, path=THREAD):
    return repo.git("check-attr", "merge", "--", path).split()[-1]


def append_on_two_branches(repo):
    repo.run("open", "t")
    repo.commit_all()
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("switch", branch)
        repo.run("append", "t", f"On {branch}")
        repo.commit_all()


def test_two_appends_merge_with_no_init(repo):
    append_on_two_branches(repo)
    repo.git("merge", "side")
    assert "On side" in repo.read(THREAD) and "On main" in repo.read(THREAD)
    assert repo.git("ls-files").split() == [THREAD, "README.md"]


def test_without_gitthreads_git_merges_in_its_own_way(repo, tmp_path):
    append_on_two_branches(repo)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    repo.git("merge", "side", env={"PATH": str(tmp_path)}, status=1)
    assert all(text in repo.read(THREAD) for text in ("<<<<<<<", "On side", "On main"))


def test_it_is_said_once_for_all_worktrees(repo, tmp_path):
    other = repo.worktree(tmp_path / "other", "other")
    assert SAID in other.run("open", "t").stderr
    assert repo.run("open", "u").stderr == ""
    assert merger(repo) == merger(repo, f"a/b/{THREAD}") == "gitthreads"
    assert "driver" not in repo.run("doctor", status=None).stdout


def test_doctor_does_not_call_a_new_clone_broken(repo):
    repo.write(THREAD, "# Typed\n")
    assert "until its first write" in repo.run("doctor").stdout


def test_a_later_write_starts_no_process(store, monkeypatch):
    store.open("t")
    monkeypatch.setattr(subprocess, "Popen", None)
    store.append("t", "More", author="me", commit=False)


def test_the_ledger_counts_as_a_write(repo):
    Ledger.discover(repo.path).record("leak", "README.md:1", pr=1)
    assert merger(repo, ".ai-dev-baseline/patterns.md") == "gitthreads"


def test_what_the_team_or_the_user_chose_stays(repo):
    repo.write(".gitattributes", "LEARNINGS.md merge=union\n")
    repo.write(".git/info/attributes", "t.md merge=binary")
    repo.git("config", "merge.gitthreads.driver", "mine")
    repo.run("open", "t")
    assert (merger(repo, "LEARNINGS.md"), merger(repo)) == ("union", "binary")
    assert repo.git("config", "merge.gitthreads.driver") == "mine"
    repo.run("init", "--undo")
    assert repo.read(".git/info/attributes") == "t.md merge=binary"


def test_undo_lasts_until_init(repo):
    repo.run("open", "t")
    repo.run("init", "--undo")
    assert repo.run("append", "t", "More").stderr == "" and merger(repo) == "unspecified"
    repo.run("init")
    assert repo.run("append", "t", "Again").stderr == "" and merger(repo) == "gitthreads"


def test_init_after_a_write_still_shares_the_attributes(repo):
    repo.run("open", "t")
    repo.run("init")
    assert ".planning/threads/**/*.md merge=gitthreads" in repo.read(".gitattributes")


def test_a_locked_or_read_only_git_dir_waits_for_a_later_write(repo, monkeypatch):
    lock = repo.write(".git/config.lock", "")
    assert repo.run("open", "t").stderr == ""
    lock.unlink()
    with monkeypatch.context() as patch:  # root may write anywhere
        patch.setattr(os, "access", lambda *_: False)
        assert repo.run("append", "t", "More").stderr == ""
    assert SAID in repo.run("append", "t", "Again").stderr
