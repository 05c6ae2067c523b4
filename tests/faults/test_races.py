"""git or an editor changes a file while gitthreads writes it."""

import os
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitthreads import FileError
from gitthreads.ledger import Ledger
from gitthreads.system import swap
from tests.faults.helpers import FILES, IDS, contents
from tests.support.processes import eventually

TRIES = int(os.environ.get("RACE_TRIES", "30"))
RECORD = ("ledger", "record", "--class=leak", "--site=a.py:1", "--pr=1")


def start_git(repo, *arguments, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(["git", *arguments], cwd=repo.path, **quiet, **options)


def on_side_branch(repo, write):
    repo.commit_all()
    repo.git("switch", "-c", "side")
    write()
    repo.commit_all()
    repo.git("switch", "main")


def test_an_append_and_a_merge_at_once_lose_nothing(repo, store, format):
    on_side_branch(repo, lambda: store.append(IDS[format], "theirs"))
    start = repo.git("rev-parse", "HEAD")
    randomly, outcomes, aim = random.Random(1), Counter(), 0.005
    for _ in range(TRIES):
        repo.git("reset", "--hard", start)
        with ThreadPoolExecutor(1) as pool:
            writer = pool.submit(store.append, IDS[format], "ours")
            time.sleep(aim * randomly.uniform(0.5, 1.5))
            merged = start_git(repo, "merge", "--ff-only", "side").wait() == 0
        writer.result()
        found = contents(store, format)
        assert (found.count("ours"), found.count("theirs")) == (1, merged)
        assert store.regenerate_index(check=True) == []
        # Close in on the moment of the write: git refuses once the file has changed.
        aim *= 1.1 if merged else 0.9
        outcomes["merged" if merged else "git refused"] += 1
    print(dict(outcomes))


@pytest.fixture
def slow_merge(repo, tmp_path):
    """Runs a command while git, having found every file clean, is held up on its first."""

    def run(theirs, *command, status=0, process=True):
        repo.write(".git/info/attributes", ".0 filter=slow\n")
        on_side_branch(repo, lambda: (theirs(), repo.write(".0", "sorts first")))
        smudge = f"touch {tmp_path}/held; sleep 1; cat"
        git = start_git(repo, "-c", f"filter.slow.smudge={smudge}", "merge", "--ff-only", "side")
        eventually((tmp_path / "held").exists)
        result = repo.run(*command, status=status, process=process)
        assert git.wait() == 0
        return result

    return run


def test_an_entry_survives_a_running_checkout(store, slow_merge, format):
    slow_merge(lambda: store.append(IDS[format], "theirs"), "append", IDS[format], "ours")
    assert contents(store, format)[-2:] == ["theirs", "ours"]
    assert store.regenerate_index(check=True) == []


def test_a_checkout_is_waited_for_long_after_it_took_the_lock(store, slow_merge, monkeypatch):
    monkeypatch.setattr("gitthreads.git.work_tree.activity._UNSEEN_SECONDS", 0.1)
    slow_merge(lambda: store.append("alpha", "theirs"), "append", "alpha", "ours", process=False)
    assert contents(store, "silver")[-2:] == ["theirs", "ours"]


def test_a_new_thread_and_the_index_survive_a_running_checkout(store, slow_merge):
    slow_merge(lambda: store.open("theirs", format="kt"), "open", "ours", "--format=kt")
    assert {"theirs", "ours"} <= {thread.title for thread in store.list()}
    assert store.regenerate_index(check=True) == []


def test_a_hit_survives_a_running_checkout(repo, slow_merge):
    repo.run(*RECORD, "--thread=first")
    slow_merge(lambda: repo.run(*RECORD, "--thread=theirs"), *RECORD, "--thread=ours")
    assert {"theirs", "ours"} <= {hit.thread for hit in Ledger.discover(repo.path).hits()}


def test_a_lesson_survives_a_running_checkout(repo, store, slow_merge):
    store.append("alpha", "ours", type="decision")
    close = ("close", "alpha", "--resolution=done", "--learn")
    slow_merge(lambda: repo.write("LEARNINGS.md", "theirs\n"), *close)
    assert "theirs" in repo.read("LEARNINGS.md") and "ours" in repo.read("LEARNINGS.md")


def test_a_thread_that_the_checkout_closes_is_not_written(store, slow_merge):
    result = slow_merge(lambda: store.close("alpha", "done"), "append", "alpha", "x", status=3)
    assert "alpha is resolved" in result.stderr


def test_an_entry_survives_a_merge_that_is_in_its_driver(repo, store, tmp_path):
    """git holds no lock here, and resets the work tree if it then finds a changed file."""
    repo.write(".git/info/attributes", "README.md merge=slow\n")
    on_side_branch(repo, lambda: (store.append("alpha", "theirs"), repo.write("README.md", "a")))
    repo.write("README.md", "b")
    repo.commit_all()
    driver = f"merge.slow.driver=touch {tmp_path}/held; sleep 1; true %A"
    git = start_git(repo, "-c", driver, "merge", "--no-edit", "side")
    eventually((tmp_path / "held").exists)
    repo.run("append", "alpha", "ours")
    assert git.wait() == 0
    assert contents(store, "silver")[-2:] == ["theirs", "ours"]


@pytest.mark.parametrize("moment", ["before the swap", "after the swap"])
@pytest.mark.parametrize("by_rename", [True, False])
def test_an_editors_save_is_kept(repo, store, monkeypatch, moment, by_rename):
    path, real = repo.path / FILES["silver"], swap._swap

    def save():
        data = path.read_bytes() + b"\n## Typed\n\nby hand\n"
        if by_rename:
            repo.write("saved", data).rename(path)
        else:
            path.write_bytes(data)

    def swap_once(*names):
        monkeypatch.setattr(swap, "_swap", real)
        if moment == "before the swap":
            save()
        swapped = real(*names)
        if moment == "after the swap":
            save()
        return swapped

    monkeypatch.setattr(swap, "_swap", swap_once)
    store.append("alpha", "ours")
    assert path.read_text().count("by hand") == 1
    assert contents(store, "silver").count("ours") == 1


def test_a_program_that_has_the_file_open_is_waited_for(repo, store):
    with open(repo.path / FILES["silver"], "a") as file:
        late = threading.Timer(0.1, lambda: (file.write("\n## Typed\n\nby hand\n"), file.close()))
        late.start()
        store.append("alpha", "ours")
        late.join()
    assert "by hand" in repo.read(FILES["silver"]) and "ours" in contents(store, "silver")


def test_a_git_that_never_finishes_is_an_error(repo, store, monkeypatch):
    monkeypatch.setattr("gitthreads.store.updating._WAIT_SECONDS", 0.1)
    repo.write(".git/index.lock", "")
    with pytest.raises(FileError, match="nothing was written"):
        store.append("alpha", "ours")
    assert "ours" not in contents(store, "silver")


def test_an_old_lock_is_named(repo):
    os.utime(repo.write(".git/index.lock", ""), (1, 1))
    assert ".git/index.lock exists" in repo.run("append", "alpha", "ours").stderr


@pytest.mark.parametrize(
    ("hook", "command"),
    [
        ("pre-commit", "commit --all --allow-empty --message=x"),
        ("post-checkout", "switch side"),
        ("post-merge", "merge side"),
        ("pre-rebase", "rebase side"),
    ],
)
def test_a_git_hook_can_write(repo, store, hook, command):
    on_side_branch(repo, lambda: repo.write("README.md", "side"))
    repo.hook(hook, "gitthreads append alpha hooked")
    repo.git(*command.split(), status=None)
    assert "hooked" in contents(store, "silver")


def test_a_git_that_waits_for_its_editor_holds_nobody_up(repo, store, tmp_path):
    on_side_branch(repo, lambda: repo.write("README.md", "side"))
    editor = f"core.editor=touch {tmp_path}/held; read line; true"
    git = start_git(repo, "-c", editor, "merge", "--no-ff", "--edit", "side", stdin=subprocess.PIPE)
    eventually((tmp_path / "held").exists)
    store.append("alpha", "ours")
    assert git.poll() is None
    git.communicate(b"\n")
    assert "ours" in contents(store, "silver")
