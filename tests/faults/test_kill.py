"""Writers killed with SIGKILL. FAULT_KILLS sets the kills per random test; FAULT_SEED seeds it."""

import itertools
import json
import os
import random
import signal
import subprocess
import time

import pytest

from tests.faults.helpers import FILES, IDS, INDEX, LEDGER, contents, dirty, record
from tests.support.processes import eventually

KILLS = int(os.environ.get("FAULT_KILLS", "10"))
SEED = os.environ.get("FAULT_SEED", "0")
PADDING = "\nmore text" * 200

# It does nothing but write, so a kill lands in a write and not in Python's start-up.
BUSY_WRITER = """
import itertools, os, sys
from gitthreads import Store

ref, prefix, padding = sys.argv[1:]
store = Store.discover()
for number in itertools.count():
    store.append(ref, f"{prefix}-{number}{padding}")
    os.write(1, f"{prefix}-{number}\\n".encode())
"""

# The real command, which kills itself just before its Nth change to a name in the file system.
DOOMED_COMMAND = """
import os, signal, sys
from gitthreads.cli.main import main

left = int(sys.argv[1])

def count(event, _):
    global left
    if event in ("os.link", "os.rename", "os.remove"):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)

sys.dont_write_bytecode = True
sys.addaudithook(count)
sys.exit(main(sys.argv[2:]))
"""


def test_random_kills_lose_no_reported_write(repo, store, format):
    rng = random.Random(f"{SEED} {format}")
    for round in range(KILLS):
        before = contents(store, format)
        command = ["forked-python", BUSY_WRITER, IDS[format], str(round), PADDING]
        with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as writer:
            first = writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.03))
            writer.kill()
            reported = [name + PADDING for name in (first + writer.stdout.read()).split()]
        assert first and writer.returncode == -signal.SIGKILL
        unreported = f"{round}-{len(reported)}{PADDING}"
        assert contents(store, format) in ([*before, *reported], [*before, *reported, unreported])
        assert not store.list().problems
        assert json.loads(repo.read(INDEX))["threads"][0]["id"] == "KT-001"
    repo.run("append", IDS[format], "afterwards")
    repo.run("index", "--check")
    assert dirty(repo) - {INDEX} == {FILES[format]}


def test_random_kills_of_commands_spare_a_rival(repo, store, format):
    rng = random.Random(f"{SEED} {format}")
    started = time.monotonic()
    repo.call("gitthreads", "append", IDS[format], "first")
    lifetime = time.monotonic() - started
    reported = {"first"}
    for round in range(KILLS):
        texts = [f"victim {round}", f"rival {round}"]
        victim, rival = (repo.start("append", IDS[format], text) for text in texts)
        time.sleep(rng.uniform(0.5, 1.5) * lifetime)
        victim.kill()
        said, _ = victim.communicate()
        _, errors = rival.communicate()
        assert rival.returncode == 0, errors
        reported.update(texts if said else texts[1:])
        found = contents(store, format)
        assert reported <= set(found)
        assert len(found) == len(set(found))


def kills_at_each_step(repo, arguments):
    """Run the command afresh and kill it one step later each time, yielding after each kill."""
    for step in itertools.count(1):
        repo.git("reset", "--hard", "--quiet")
        repo.git("clean", "--force", "-d", "--quiet")
        result = repo.call("forked-python", DOOMED_COMMAND, step, *arguments, status=None)
        if result.returncode != -signal.SIGKILL:
            assert result.returncode == 0, result.stderr
            assert step > 1
            return
        yield


@pytest.mark.parametrize("command", ["open", "close"])
def test_a_kill_at_any_step_leaves_the_old_thread_or_the_new(repo, store, format, command):
    arguments = {
        "open": ["open", "gamma", f"--format={format}"],
        "close": ["close", IDS[format], "--resolution=mended"],
    }[command]
    old = {("alpha", None), ("beta", None)}
    title = store.get(IDS[format]).title
    new = old | {("gamma", None)} if command == "open" else old ^ {(title, None), (title, "mended")}
    for _ in kills_at_each_step(repo, arguments):
        listing = store.list("all")
        assert not listing.problems
        assert {(thread.title, thread.resolution) for thread in listing} in (old, new)
        assert store.open("next", format=format).title == "next"
        assert store.regenerate_index(check=True) == []
        assert all(path.endswith((".md", ".json")) for path in dirty(repo))


@pytest.mark.parametrize(
    "arguments",
    [["append", "alpha", "text"], ["append", "KT-001", "text"], record("T1")],
    ids=["silver", "kt", "ledger"],
)
def test_a_kill_at_any_step_leaves_no_litter_in_git_status(repo, arguments):
    seen = set()
    for _ in kills_at_each_step(repo, arguments):
        seen |= dirty(repo)
    assert seen - {*FILES.values(), INDEX, LEDGER} == set()


def test_a_kill_at_any_step_does_not_lock_the_ledger(repo):
    repo.run(*record("T1"))
    repo.commit_all()
    for _ in kills_at_each_step(repo, record("T2")):
        repo.run(*record("T3"), env={"ADB_PATTERN_LOCK_WAIT_SECS": "0"})
        assert "`T1`" in repo.read(LEDGER) and "`T3`" in repo.read(LEDGER)
        assert dirty(repo) == {LEDGER}


def test_a_kill_during_the_commit_blocks_nothing(repo, store, format, tmp_path):
    reached, release = tmp_path / "reached", tmp_path / "release"
    repo.hook("pre-commit", f"touch '{reached}'; until [ -e '{release}' ]; do sleep 0.02; done")
    writer = repo.start("append", IDS[format], "first", "--commit")
    try:
        assert eventually(reached.exists)
    finally:
        writer.kill()
        release.touch()
        writer.communicate()
    repo.run("append", IDS[format], "second", "--commit")
    assert contents(store, format)[-2:] == ["first", "second"]
    assert dirty(repo) == set()
