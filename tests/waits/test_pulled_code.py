"""Nothing that arrives through git is run by a hook, or by a command that needs no permission."""

import pytest

from gitthreads.waits import Waits

SAID = "overdue, not checked since the pull; run `gitthreads check w`"


@pytest.fixture
def ran(repo, store, tmp_path):
    """The file that the code on the branch `theirs` makes."""
    repo.write("check.sh", ". ./lib.sh; exit 1\n")
    repo.write("lib.sh", ":\n")
    Waits(store).add("w", "phase:3", predicate="sh check.sh", expected_by="2020-01-01", id="w")
    repo.commit_all()
    theirs = repo.clone(tmp_path / "theirs")
    theirs.write("lib.sh", f"touch {tmp_path}/ran\n")
    theirs.write("README.md", "Theirs\n")
    theirs.commit_all()
    repo.git("fetch", theirs.path, "main:theirs")
    assert verdict(store) == "orphaned"
    return tmp_path / "ran"


def verdict(store):
    return Waits(store).check("w", unattended=True)[0].verdict


def test_it_waits_for_a_check_that_was_asked_for(repo, store, ran):
    repo.git("merge", "theirs")
    assert SAID in repo.run("hook", "prompt").stdout
    assert SAID in repo.run("suggest-close", "--phase=3").stderr
    assert "unchecked" in repo.run("tick", status=1).stdout
    assert not ran.exists()
    repo.run("check", "w", status=1)
    assert ran.exists() and verdict(store) == "orphaned"


@pytest.mark.parametrize(
    "script",
    [
        "git switch theirs",
        "git reset --hard theirs",
        "git cherry-pick theirs",
        "git checkout theirs lib.sh",
        "git merge --squash theirs && git commit -m Mine",
        "git merge theirs && git commit --amend -m Mine",
        "echo >new && git add new && git commit -m Mine && git rebase theirs",
        "echo Mine >README.md && git commit -am Mine && ! git merge theirs",
        "rm -r .git/logs && git -c core.logAllRefUpdates=false cherry-pick theirs",
    ],
)
def test_however_it_arrives(repo, store, ran, script):
    repo.call("sh", "-c", script)
    assert verdict(store) == "unchecked" and not ran.exists()


def test_another_worktree_is_judged_by_its_own_files(repo, store, ran, tmp_path):
    other = repo.worktree(tmp_path / "other", "other")
    other.git("merge", "theirs")
    assert SAID in other.run("hook", "prompt").stdout and not ran.exists()
    assert verdict(store) == "orphaned"


def test_your_own_work_and_pulled_threads_stop_nothing(repo, store, ran, tmp_path):
    repo.run("check", status=1)
    other = repo.clone(tmp_path / "other")
    other.run("open", "News", "--commit")
    repo.git("pull", other.path, "main")
    assert verdict(store) == "orphaned"
    repo.run("check", status=1)
    repo.git("switch", "-c", "mine")
    repo.write("lib.sh", "exit 0\n")
    assert verdict(store) == "met"
    repo.commit_all()
    assert verdict(store) == "met"
