"""The check at a turn's end."""

import time

import pytest

from tests.support.rules import Session, add_rule

REMINDER = "Nothing from this conversation"


def test_a_change_by_script_sends_the_agent_back_once(ruled, session):
    session.start()
    ruled.write("src/new.py", "x = 1\nprint(x)\n")
    reason = session.stop()
    assert "Log, never print" in reason
    assert "src/new.py:2: adds `print(x)`" in reason
    assert not session.stop(stop_hook_active=True)
    ruled.write("src/new.py", "y = 0\nx = 1\nprint(x)\n")
    assert not session.stop()
    ruled.write("src/new.py", "print(x)\nprint(y)\n")
    assert session.stop().count("adds") == 1


def test_what_was_there_is_not_blamed_even_under_a_later_rule(ruled, store, session):
    ruled.write("src/mine.py", "print(1)\neval(a)\n")
    ruled.write("src/moved.py", "print(2)\n")
    session.start()
    add_rule(store, "No eval", forbid=r"eval\(")
    ruled.write("src/mine.py", "print(1)\neval(a)\nx = 1\n")
    (ruled.path / "src/moved.py").rename(ruled.path / "src/here.py")
    ruled.commit_all()
    assert not session.stop()


def test_nor_is_what_the_user_changed_between_turns(ruled, session):
    session.start()
    ruled.write("src/users.py", "print(1)\n")
    time.sleep(0.02)  # a tick of the file system's clock
    session.told("prompt", prompt="Go on")
    ruled.write("src/agents.py", "print(2)\n")
    reason = session.stop()
    assert ("agents.py" in reason, "users.py" in reason) == (True, False)


@pytest.mark.parametrize("how", ["merge theirs", "merge --no-ff --no-edit theirs", "switch theirs"])
def test_its_own_commits_count_and_those_that_git_brought_do_not(ruled, session, tmp_path, how):
    other = ruled.clone(tmp_path / "other")
    other.write("src/theirs.py", "print(1)\n")
    other.commit_all()
    ruled.git("fetch", other.path, "main:theirs")
    session.start()
    ruled.git(*how.split())
    ruled.write("src/own.py", "print(2)\n")
    ruled.commit_all()
    reason = session.stop()
    assert ("own.py" in reason, "theirs.py" in reason) == (True, False)


def test_a_compaction_forgets_no_change(ruled, session):
    session.start()
    ruled.write("src/new.py", "print(1)\n")
    session.told("session-start", source="compact")
    assert session.stop()


def test_an_agent_that_cannot_be_sent_back_is_told_at_the_next_prompt(ruled, session):
    session.start()
    ruled.write("src/new.py", "print(1)\n")
    assert not session.stop(stop_hook_active=True)
    assert "src/new.py:1" in session.told("prompt", prompt="Go on")
    assert not session.told("prompt", prompt="Go on")


def test_a_missing_companion_is_said_once(ruled, store, session):
    add_rule(store, "Say it in the changelog", applies_to="src/", requires="CHANGES.md")
    session.start()
    ruled.write("src/new.py", "x = 1\n")
    assert "nothing in `CHANGES.md` did" in session.stop()
    ruled.write("src/new.py", "x = 2\n")
    assert not session.stop()


def test_it_can_be_turned_off(ruled, session):
    ruled.git("config", "gitthreads.enforce", "false")
    session.start()
    ruled.write("src/new.py", "print(1)\n")
    assert not session.stop()


@pytest.mark.parametrize("mode", ["line", "stop"])
def test_changes_by_script_count_for_the_reminder(repo, session, mode):
    repo.write(
        ".planning/threads/old.md",
        "# Thread: Old\n\n## Status: RESOLVED\n\n*Created: 2020-01-01*\n",
    )
    repo.git("config", "gitthreads.reminder", mode)
    session.start()
    for name in "abc":
        repo.write(name, "new\n")
    time.sleep(0.01)
    assert (REMINDER in session.stop()) == (mode == "stop")
    assert (REMINDER in session.told("prompt", prompt="Go on")) == (mode == "line")


@pytest.mark.parametrize(
    "how", ["stash pop", "merge --squash theirs", "cherry-pick -n theirs", "checkout theirs -- src"]
)
def test_nor_is_what_git_puts_in_the_work_tree(ruled, store, session, how):
    add_rule(store, "Say so", applies_to="src/app.py", requires="CHANGES.md")
    ruled.commit_all()
    ruled.git("switch", "-c", "theirs")
    ruled.write("src/app.py", ruled.read("src/app.py") + "print(1)\n")
    ruled.write("src/theirs.py", "print(2)\n")
    ruled.git("stash", "-u") if how == "stash pop" else ruled.commit_all()
    ruled.git("switch", "main")
    session.start()
    ruled.git(*how.split())
    assert "print(1)" in ruled.read("src/app.py")
    ruled.write("src/theirs.py", "print(2)\nprint(3)\n")
    assert session.stop().splitlines()[2:-1] == ["  src/theirs.py:2: adds `print(3)`"]


def test_a_commit_on_a_branch_that_was_left_counts(ruled, session):
    session.start()
    ruled.git("switch", "-c", "topic")
    ruled.write("src/new.py", "print(1)\n")
    ruled.commit_all()
    ruled.git("switch", "main")
    assert "src/new.py:1" in session.stop()


def test_so_does_a_worktree_that_the_turn_made(ruled, session, tmp_path):
    session.start()
    session.told("prompt", prompt="Go on")
    other = ruled.worktree(tmp_path / "other", "topic")
    other.write("src/new.py", "print(1)\n")
    assert "src/new.py:1" in Session(other).stop()
