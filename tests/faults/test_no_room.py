"""A full disk. A limit on file size makes writes fail part way, and needs no privilege."""

import pytest

from tests.faults.helpers import (
    FILES,
    IDS,
    INDEX,
    KIB,
    LEDGER,
    contents,
    dirty,
    record,
    run_limited,
)
from tests.support.repo import GITTHREADS


@pytest.mark.parametrize("command", ["append", "open", "close"])
def test_a_write_that_does_not_fit_changes_nothing(repo, format, command):
    text = "x" * 2 * KIB
    arguments = {
        "append": ["append", IDS[format], text],
        "open": ["open", "gamma", f"--format={format}", f"--context={text}"],
        "close": ["close", IDS[format], f"--resolution={text}"],
    }[command]
    result = run_limited(repo, {"fsize": KIB}, *arguments, status=4)
    assert result.stdout == ""
    assert FILES[format].rpartition("/")[0] in result.stderr
    assert "cannot write: File too large" in result.stderr
    assert dirty(repo) == set()


def test_a_hit_that_does_not_fit_leaves_the_ledger_whole(repo):
    repo.run(*record("T1"))
    repo.commit_all()
    result = run_limited(repo, {"fsize": 100}, *record("T2"), status=20)
    assert f"{LEDGER}: cannot write" in result.stderr
    assert dirty(repo) == set()
    repo.run(*record("T2"))


def test_an_index_that_does_not_fit_does_not_fail_the_write(repo, store):
    for number in range(8):
        store.open(f"thread {number}", format="kt")
    repo.commit_all()
    result = run_limited(repo, {"fsize": KIB}, "append", "KT-001", "kept")
    assert f"{INDEX}: cannot write" in result.stderr and "gitthreads index" in result.stderr
    assert contents(store, "kt")[-1] == "kept"
    assert dirty(repo) == {FILES["kt"]}
    repo.run("index", "--check", status=1)


def test_closing_several_threads_says_which_were_closed(repo, store):
    store.append("KT-001", "x" * 2 * KIB)
    arguments = ["close", "alpha", "KT-001", "--resolution=fixed"]
    result = run_limited(repo, {"fsize": KIB}, *arguments, status=4)
    assert store.get("KT-001").active
    assert not store.get("alpha").active
    assert "already written: alpha" in result.stderr


def test_lessons_that_do_not_fit_do_not_hide_the_close(repo, store):
    repo.write("LEARNINGS.md", "# Learnings\n\n" + "Old text.\n" * 200)
    store.append("alpha", "Pool the connections", type="decision")
    repo.commit_all()
    arguments = ["close", "alpha", "--resolution=fixed", "--learn"]
    result = run_limited(repo, {"fsize": KIB}, *arguments, status=4)
    assert "LEARNINGS.md: cannot write" in result.stderr
    assert dirty(repo) == {FILES["silver"]}
    assert not store.get("alpha").active
    assert "alpha is closed, but its lessons are not recorded" in result.stderr


def test_a_commit_that_does_not_fit_can_be_finished(repo, store, format):
    for number in range(40):  # git's index outgrows the limit
        repo.write(f"source/{number}.txt", "")
    repo.commit_all()
    arguments = ["append", IDS[format], "kept", "--commit"]
    result = run_limited(repo, {"fsize": KIB}, *arguments, status=7)
    assert "written, but not committed" in result.stderr
    assert contents(store, format)[-1] == "kept"
    # The limit kills git with a signal, which a full disk does not, so its locks may remain.
    for lock in (repo.path / ".git").glob("*.lock"):
        lock.unlink()
    repo.run("commit")
    assert dirty(repo) == set()


@pytest.mark.parametrize("command", ["list", "search alpha", "surface", "handoff"])
def test_reading_needs_no_space(repo, command):
    assert "alpha" in run_limited(repo, {"fsize": 0}, *command.split()).stdout
    assert dirty(repo) == set()


def test_output_that_does_not_fit_is_an_error(repo, tmp_path):
    script = 'ulimit -f 0; exec "$0" list > "$1"'
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    result = repo.call("sh", "-c", script, GITTHREADS, tmp_path / "out", status=4, env=env)
    assert "cannot write to standard output" in result.stderr
