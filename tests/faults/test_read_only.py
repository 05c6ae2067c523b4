"""A git dir, a home or a work tree that cannot be written, as in an agent's sandbox."""

import json
from contextlib import contextmanager
from functools import partial

from tests.faults.helpers import (
    FILES,
    IDS,
    INDEX,
    LEDGER,
    as_plain_user,
    contents,
    dirty,
    plain_users_gitthreads,
    record,
)

WAIT = ["add", "--id=build", "--what=the build", "--why=it blocks us", "--expected-by=2020-01-01"]


@contextmanager
def read_only(repo, *folders):
    """Gives a way to run gitthreads for which these folders are read-only."""
    prefix = as_plain_user()
    repo.call("chmod", "-R", "a-w", *folders)
    try:
        for folder in folders:
            repo.call(*prefix, "touch", f"{folder}/probe", status=1)
        yield partial(repo.call, plain_users_gitthreads())
    finally:
        repo.call("chmod", "-R", "u+w", *folders)


def test_a_whole_life_needs_only_the_work_tree(repo, store, home, format):
    with read_only(repo, ".git", home) as run:
        opened = run("open", "gamma", f"--format={format}").stdout.strip()
        run("append", opened, "kept")
        assert "kept" in run("handoff").stdout
        run("close", opened, "--resolution=mended")
        run(*record("T1"))
    thread = store.get(opened)
    assert [entry.content for entry in thread.entries][-2:] == ["kept", "mended"]
    assert dirty(repo) - {INDEX} == {thread.path, LEDGER}


def test_a_commit_into_a_read_only_git_dir_can_be_finished(repo, store, format):
    with read_only(repo, ".git") as run:
        result = run("append", IDS[format], "kept", "--commit", status=7)
    assert "Permission denied" in result.stderr and "gitthreads commit" in result.stderr
    assert contents(store, format)[-1] == "kept"
    repo.run("commit")
    assert dirty(repo) == set()


def test_init_says_what_it_could_not_set(repo):
    with read_only(repo, ".git") as run:
        result = run("init", status=None)
    assert "Permission denied" in result.stderr
    repo.run("init")
    assert "gitthreads" in repo.git("config", "--get-regexp", r"^merge\..*\.driver$")


def test_a_wait_that_cannot_be_approved_says_so_and_never_runs(repo, home):
    with read_only(repo, home) as run:
        result = run(*WAIT, "--predicate=touch ran", "--no-probe", status=None)
        assert "approval" in result.stderr and "Permission denied" in result.stderr
        assert (result.returncode == 0) == bool(dirty(repo))
        run("check", status=None)
    assert not (repo.path / "ran").exists()


def test_hooks_speak_with_nowhere_to_write(repo, home):
    repo.run(*WAIT, "--predicate=false")
    event = json.dumps({"cwd": str(repo.path), "session_id": "one"})
    with read_only(repo, repo.path, home) as run:
        for name in ("session-start", "warn"):
            reply = json.loads(run("hook", name, stdin=event).stdout)
            assert "it blocks us" in reply["hookSpecificOutput"]["additionalContext"]


def test_a_read_only_work_tree_is_read_but_not_written(repo, format):
    with read_only(repo, repo.path) as run:
        assert IDS[format] in run("list").stdout
        result = run("append", IDS[format], "refused", status=4)
    assert f"{FILES[format]}: cannot write: Permission denied" in result.stderr
    assert dirty(repo) == set()
