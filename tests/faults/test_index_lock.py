"""Another git process holds index.lock."""

import os

import pytest

from tests.faults.helpers import FILES, IDS, contents, dirty
from tests.support.processes import eventually


@pytest.fixture
def lock(repo, monkeypatch):
    monkeypatch.setattr("gitthreads.git.work_tree.activity._UNSEEN_SECONDS", 0.2)
    monkeypatch.setattr("gitthreads.git.commit._GIT_LOCK_SECONDS", 0.2)
    return repo.write(".git/index.lock", "someone else's")


def test_only_commits_need_the_lock(repo, lock, format):
    repo.run("append", IDS[format], "kept")
    repo.run("open", "gamma", f"--format={format}")
    assert "Uncommitted changes in 2 threads" in repo.run("surface").stdout
    assert "kept" in repo.run("handoff").stdout
    assert lock.read_text() == "someone else's"


def test_a_commit_waits_for_the_lock(repo, store, lock):
    os.utime(lock, (1, 1))  # or the write itself would wait three seconds first
    writer = repo.start("append", "alpha", "kept", "--commit")
    try:
        assert eventually(lambda: "kept" in contents(store, "silver"))
        store.append("KT-001", "other writers are not held up")
    finally:
        lock.unlink()
        _, errors = writer.communicate()
    assert writer.returncode == 0, errors
    assert repo.committed_files() == [FILES["silver"]]


def test_a_lock_that_stays_is_named_and_left_alone(repo, store, lock):
    for write in (["append", "KT-001", "kept"], ["open", "gamma", "--format=silver"]):
        errors = repo.run(*write, "--commit", status=7).stderr
        assert "written, but not committed" in errors
        assert "index.lock" in errors and "gitthreads commit" in errors
    assert contents(store, "kt")[-1] == "kept"
    assert lock.read_text() == "someone else's"
    lock.unlink()
    repo.run("commit")
    assert {FILES["kt"], store.get("gamma").path} <= set(repo.committed_files())
    assert dirty(repo) == set()


def test_no_reader_writes_gits_index(repo, store):
    """To do so it would take the lock, and the user's own `git add` could fail."""
    repo.write("a.py", "def first():\n    return 'a distinctive line'\n")
    store.append("alpha", "Keep it", type="constraint", files=["a.py:1-2"], forbid="print")
    repo.commit_all()
    repo.write("a.py", "other = 1\n")
    repo.write("b.py", "def first():\n    return 'a distinctive line'\n")
    for name in FILES.values():
        os.utime(repo.path / name, (1, 1))
    index = (repo.path / ".git/index").read_bytes()
    for command in ("surface", "handoff", "lint", "diff", "verify", "audit", "why b.py", "doctor"):
        repo.run(*command.split(), status=None)
        assert (repo.path / ".git/index").read_bytes() == index, command
    assert "0 files changed" in repo.run("verify").stdout
