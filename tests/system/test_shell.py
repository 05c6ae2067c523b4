import signal
import sys
import threading
import tracemalloc

import pytest

from gitthreads.system.shell import run_predicate
from gitthreads.waits import Waits
from tests.support.processes import eventually, is_running

CHILD = "sleep 600 & echo $! >pid"
# Only Linux shows the children that leave the process group.
ESCAPES = [f"setsid {CHILD}", f"set -m; {CHILD}"] if sys.platform == "linux" else []


def run(folder, predicate, seconds=20):
    return run_predicate(predicate, str(folder), seconds, threading.Event())


@pytest.mark.parametrize("start", [CHILD, f"trap '' TERM HUP; {CHILD}", *ESCAPES])
@pytest.mark.parametrize(("then", "status"), [("sleep 0.2; exit 3", 3), ("wait", None)])
def test_no_process_is_left_behind(tmp_path, start, then, status):
    assert run(tmp_path, f"{start}; {then}", 20 if status else 1).status == status
    pid = (tmp_path / "pid").read_text().strip()
    assert eventually(lambda: not is_running(pid))


def test_standard_input_is_empty(tmp_path):
    assert run(tmp_path, '[ -z "$(cat)" ] && ! read -r line').status == 0


def test_endless_output_costs_no_memory(tmp_path):
    tracemalloc.start()
    result = run(tmp_path, "yes; yes >&2", 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.status, result.output[:3]) == (None, "y\ny")
    assert peak < 1 << 20


def test_a_command_that_cannot_be_passed_on_is_broken(tmp_path):
    assert [run(tmp_path, text).status for text in ("a\0b", "x" * 3_000_000)] == [126, 126]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.installed
def test_a_predicate_dies_with_gitthreads(repo, store, how):
    Waits(store).add("w", "y", predicate=f"{CHILD}; wait", expected_by="1d", probe=False)
    check = repo.start("check", "--timeout", 600)
    pid = eventually(lambda: (repo.path / "pid").exists() and repo.read("pid").strip())
    assert is_running(pid)
    check.send_signal(how)
    assert check.communicate(timeout=60) == ("", "")
    assert eventually(lambda: not is_running(pid))
