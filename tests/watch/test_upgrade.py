"""Upgrading in place, under processes that 0.1.0 started and scripts copied from it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from gitthreads.waits import Waits
from tests.support.processes import eventually, is_running
from tests.support.repo import PROJECT, Repo
from tests.watch.helpers import lines_of, states

RELEASE = "fcd434c"
PROGRAM = """
import sys
from gitthreads import Store, __version__
from gitthreads.watch import Watch

watch = Watch(Store.discover())
watch.heartbeats()  # imports what `arm` needs
with watch.turn("worker"):
    print(__version__, flush=True)
    input()
    print(watch.arm("late", ["true"], interval=0.05, name="worker").armed, flush=True)
    input()
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder with 0.1.0 in it, from which every new process imports gitthreads."""
    project, folder = Repo(PROJECT), tmp_path / "site"
    git = ["git", "-c", f"safe.directory={PROJECT}"]
    if project.call(*git, "cat-file", "-e", RELEASE, status=None).returncode:
        pytest.skip("this checkout has no history; run `git fetch --unshallow`")
    folder.mkdir()
    project.call(*git, "archive", "-o", tmp_path / "old.tar", RELEASE, "gitthreads", "hooks")
    project.call("tar", "-xf", tmp_path / "old.tar", "-C", folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder


def upgrade(site):
    (site / "gitthreads").rename(site / "removed")
    (site / "gitthreads").symlink_to(PROJECT / "gitthreads")


def arm_with_the_release(repo, *command):
    repo.call("python", "-c", "import gitthreads.watch.processes")  # only 0.1.0 has this module
    words = ["heartbeat", "--json", "--as=worker", "--label=night", "--interval=0.1s", "--"]
    # The installed command names this release's entry point, which 0.1.0 lacks.
    armed = repo.call(sys.executable, "-m", "gitthreads", *words, *command)
    return json.loads(armed.stdout)["heartbeat"]["pid"]


def test_a_heartbeat_goes_on_and_can_be_stopped(repo, watch, site, tmp_path):
    beats, hang = tmp_path / "beats", tmp_path / "hang"
    watch.register("worker")
    pid = arm_with_the_release(repo, "sh", "-c", f"echo $$ >> {beats}; ! tail -f {hang}")
    upgrade(site)
    count = len(lines_of(beats))
    eventually(lambda: len(lines_of(beats)) > count + 2)
    [beat] = watch.heartbeats()
    assert (beat.pid, beat.armed, beat.last_exit) == (pid, True, 0)
    assert states(watch)["worker"].liveness == "between_ticks"

    hang.write_text("a run in progress\n")
    eventually(lambda: "a run in progress" in repo.read(beat.log))
    watch.stop("night")
    assert not is_running(pid)
    assert not is_running(lines_of(beats)[-1])


def test_a_heartbeat_can_replace_itself(repo, watch, site):
    again = "gitthreads heartbeat --label night --interval 0.1s -- sh -c 'exit 7'"
    pid = arm_with_the_release(repo, "sh", "-c", f"test -L {site}/gitthreads && {again}")
    upgrade(site)
    eventually(lambda: watch.heartbeats()[0].last_exit == 7)
    eventually(lambda: not is_running(pid))


def test_a_running_program_keeps_its_turn_and_can_still_arm(repo, watch, site):
    watch.register("worker")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], cwd=repo.path, **pipes) as program:
        assert program.stdout.readline() == "0.1.0\n"
        upgrade(site)
        assert states(watch)["worker"].liveness == "working"
        program.stdin.write("\n")
        assert program.stdout.readline() == "True\n"
        eventually(lambda: watch.heartbeats()[0].last_exit == 0)
        program.communicate("\n")
    assert (program.returncode, states(watch)["worker"].liveness) == (0, "between_ticks")


@pytest.mark.parametrize("hook", ["warn", "session-start", "gate-pr"])
def test_a_copied_hook_script_still_works(repo, store, site, home, hook):
    Repo(home).write(".config/gitthreads/config.json", '{"enforce_pr_create_thread": true}')
    Waits(store).add("late", "why", predicate="false", expected_by="2020-01-01", probe=False)
    shutil.rmtree(home / ".local")  # without its approval, the wait does not satisfy the gate
    upgrade(site)
    script = site / f"hooks/threads-{hook}.py"
    event = json.dumps({"tool_input": {"command": "gh pr create"}})
    # By import, with no gitthreads command to fall back on; then by the command alone.
    imported = repo.call(sys.executable, script, stdin=event, env={"PATH": os.defpath})
    launched = repo.call(sys.executable, "-I", "-S", script, stdin=event)
    assert "hookSpecificOutput" in imported.stdout
    assert "hookSpecificOutput" in launched.stdout
