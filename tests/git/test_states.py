"""Repositories in unusual states and layouts."""

import os
import shutil
import subprocess

import pytest

from tests.support.repo import PROJECT, Repo

THREAD = ".planning/threads/t.md"


def open_on_two_branches(repo):
    for branch in ("side", "main"):
        repo.git("switch", "-C", branch, "main")
        repo.run("open", "t", f"--context=from {branch}", "--commit")


@pytest.mark.parametrize("then", ["status", "add --all", "reset"])
def test_conflict_markers_from_a_squash_are_not_committed(repo, then):
    open_on_two_branches(repo)
    head = repo.git("rev-parse", "HEAD")
    repo.git("merge", "--squash", "side", status=1)
    repo.git(*then.split())
    assert "merge conflict" in repo.run("commit", status=7).stderr
    assert repo.git("rev-parse", "HEAD") == head


def test_a_thread_that_quotes_markers_is_committed(repo):
    repo.write(THREAD, "# T\n\n```\n<<<<<<< what git writes\n```\n")
    repo.run("commit")
    assert repo.committed_files() == [THREAD]


def test_a_squash_is_not_split(repo):
    repo.git("switch", "-c", "side")
    repo.write("README.md", "side")
    repo.commit_all()
    repo.git("switch", "main")
    repo.git("merge", "--squash", "side")
    assert "squash merge is in progress" in repo.run("open", "t", "--commit", status=7).stderr


def test_no_commit_is_made_during_a_bisect(repo):
    commits = [repo.commit_all(str(number)) for number in range(3)]
    repo.git("bisect", "start", commits[-1], commits[0])
    assert "bisect" in repo.run("open", "t", "--commit", status=7).stderr


@pytest.fixture
def reftable(tmp_path, monkeypatch):
    """A repository whose refs are not files, with a git that is new enough for it."""
    for git in (shutil.which("git"), PROJECT / ".tools/reftable/bin/git"):
        probe = [git, "init", "--ref-format=reftable", tmp_path / "probe"]
        if os.path.exists(git) and not subprocess.run(probe, capture_output=True).returncode:
            (tmp_path / "bin").mkdir()
            (tmp_path / "bin/git").symlink_to(git)
            monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
            return Repo.create(tmp_path / "reftable", "--ref-format=reftable")
    pytest.skip("no git here has reftable; run scripts/install-tools")


@pytest.mark.parametrize("operation", ["revert", "cherry-pick", "merge", "rebase"])
def test_no_commit_is_made_in_mid_operation_with_reftable(reftable, operation):
    repo = reftable
    repo.run("open", "t", "--commit")
    for branch in ("side", "main"):
        repo.git("switch", "-C", branch, "main")
        repo.write("README.md", branch)
        repo.commit_all()
    repo.git(operation, "side", status=1)
    head = repo.git("rev-parse", "HEAD")
    assert f"a {operation} is in" in repo.run("append", "t", "x", "--commit", status=7).stderr
    assert repo.git("rev-parse", "HEAD") == head


@pytest.mark.parametrize("start", ["other", "plain", "repo/deep"])
@pytest.mark.parametrize("relative", [True, False])
def test_gits_own_options_choose_the_repository(repo, tmp_path, start, relative):
    other = Repo.create(tmp_path / "other")
    here = Repo(tmp_path / start)
    here.path.mkdir(exist_ok=True)
    root = os.path.relpath(repo.path, here.path) if relative else repo.path
    here.git(f"--git-dir={root}/.git", f"--work-tree={root}", "threads", "open", "t", "--commit")
    assert repo.committed_files() == [THREAD]
    assert other.git("status", "--short") == repo.git("status", "--short") == ""


@pytest.mark.parametrize("named_by", ["option", "config", "folder"])
def test_a_git_dir_apart_from_its_work_tree(repo, tmp_path, named_by):
    git_dir = f"--git-dir={(repo.path / '.git').rename(tmp_path / 'apart')}"
    if named_by == "config":
        repo.git(git_dir, "config", "core.worktree", repo.path)
    here = repo if named_by == "folder" else Repo.create(tmp_path / "other")
    options = [f"--work-tree={repo.path}"] if named_by == "option" else []
    here.git(git_dir, *options, "threads", "open", "t", "--commit")
    assert repo.git(git_dir, "show", "--format=", "--name-only") == THREAD


def test_a_wrong_git_dir_is_refused_and_dash_c_wins(repo):
    wrong = {"GIT_DIR": "nowhere", "GIT_WORK_TREE": str(repo.path)}
    assert "GIT_DIR" in repo.run("open", "t", env=wrong, status=2).stderr
    repo.run("-C", repo.path, "open", "t", env=wrong)


@pytest.fixture
def planning(repo, tmp_path):
    source = Repo.create(tmp_path / "source")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", source.path, ".planning")
    repo.commit_all()
    return Repo(repo.path / ".planning")


def test_threads_in_a_submodule_are_committed_there(repo, planning):
    repo.run("open", "t", "--commit")
    assert (planning.committed_files(), repo.committed_files()) == (["threads/t.md"], [".planning"])
    repo.run("append", "t", "later")
    repo.run("open", "k", "--format=kt")
    repo.run("commit")
    assert "later" in planning.git("show")
    assert repo.git("status", "--short") == ""


def test_a_submodule_on_no_branch_or_not_checked_out_is_refused(repo, planning, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    assert "not checked out" in clone.run("open", "t", "--commit", status=7).stderr
    planning.git("switch", "--detach")
    assert "on no branch" in repo.run("open", "t", "--commit", status=7).stderr


def test_threads_behind_a_link_in_the_repository_are_committed(repo):
    repo.write("docs/plans/keep", "")
    (repo.path / ".planning").symlink_to("docs/plans")
    repo.run("open", "t", "--commit")
    assert repo.committed_files() == ["docs/plans/threads/t.md"]


def test_undoing_init_turns_automatic_commits_off(repo):
    repo.run("init", "--auto-commit")
    assert "autoCommit" in repo.run("init", "--undo").stdout
    repo.run("open", "t")
    assert repo.committed_files() == ["README.md"]
