import os
import subprocess
import time

import pytest

from gitthreads.ledger.errors import LedgerFileError, LockHeldError
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.store.ledger_location import DEFAULT_PATH as PATH

HOST = os.uname().nodename
RECORD = ("ledger", "record", "--class", "leak", "--pr", "1", "--site")


@pytest.fixture
def gone():
    """The id of a process that has ended."""
    with subprocess.Popen(["true"]) as process:
        return process.pid


def lock_as_the_other_tool(repo, owner, age):
    folder = repo.path / f"{PATH}.lock"
    (folder / "token").mkdir(parents=True)
    if owner:
        (folder / "meta").write_text(f"{owner}\n")
    os.utime(folder, (time.time() - age,) * 2)
    return folder


def exit_codes(processes):
    for process in processes:
        process.communicate()
    return sorted(process.returncode for process in processes)


def test_sixteen_writers_lose_no_hit(repo, ledger):
    assert exit_codes([repo.start(*RECORD, f"f{n}.py") for n in range(16)]) == [0] * 16
    assert {hit.site for hit in ledger.hits()} == {f"f{n}.py" for n in range(16)}
    assert os.listdir((repo.path / PATH).parent) == ["patterns.md"]


def test_rivals_record_one_thread_once(repo, ledger):
    assert exit_codes([repo.start(*RECORD, "a.py") for _ in range(6)]) == [0] + [10] * 5
    assert len(ledger.hits()) == 1


@pytest.mark.parametrize(
    ("owner", "age", "reason"),
    [
        ("{host}\t{gone}", 200, "s old"),
        ("{host}\t{alive}", 400, "still running"),
        ("elsewhere\t{gone}", 400, "another host"),
        ("{host}\t-1", 400, "does not name"),
        (None, 400, "does not name"),
    ],
)
def test_a_lock_that_may_be_live_is_kept(repo, ledger, find, gone, monkeypatch, owner, age, reason):
    monkeypatch.setenv("ADB_PATTERN_LOCK_WAIT_SECS", "0")
    owner = owner and owner.format(host=HOST, gone=gone, alive=os.getpid())
    folder = lock_as_the_other_tool(repo, owner, age)
    with pytest.raises(LockHeldError, match=reason):
        ledger.reclaim()
    with pytest.raises(LedgerFileError, match=reason):
        find("leak")
    assert folder.is_dir()
    assert not ledger.stats().present


def test_an_abandoned_lock_is_removed(repo, ledger, find, gone):
    folder = lock_as_the_other_tool(repo, f"{HOST}\t{gone}", 400)
    assert (ledger.reclaim(), ledger.reclaim()) == (True, False)
    lock_as_the_other_tool(repo, f"{HOST}\t{gone}", 400)
    find("leak")
    assert os.listdir(folder.parent) == ["patterns.md"]


def test_a_writer_waits_for_the_other_tool(repo, ledger):
    folder = repo.path / f"{PATH}.lock"
    folder.mkdir(parents=True)
    writer = repo.start(*RECORD, "a.py")
    time.sleep(0.7)
    wrote_early = ledger.stats().present
    folder.rmdir()
    assert (exit_codes([writer]), wrote_early, ledger.stats().hits) == ([0], False, 1)


def test_the_other_tool_is_kept_out_during_a_write(repo, ledger):
    with LedgerLock(ledger.repository, PATH).held(), pytest.raises(FileExistsError):
        (repo.path / f"{PATH}.lock").mkdir()


def test_what_a_killed_writer_leaves_holds_nobody_up(repo, ledger, find):
    left = repo.write(f"{PATH}.lock", "")
    find("leak")
    assert (ledger.stats().hits, left.exists()) == (1, False)
