import os
import shlex
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

import gitthreads.watch
from gitthreads import Store, ThreadError
from gitthreads.system import processes
from gitthreads.system.identity import identity_of
from gitthreads.waits import Waits
from gitthreads.watch.errors import StartError
from gitthreads.watch.seats.turns import is_wrapper
from tests.support.processes import eventually, is_running
from tests.watch.helpers import arm_idle, lines_of, states


def test_a_seat_in_a_pane_through_its_whole_life(repo, store, watch, tmux, agent):
    def tell(word):
        count = tmux("capture-pane", "-p", "-t", "worker").count("did")
        tmux("send-keys", "-t", "worker", word, "Enter")
        eventually(lambda: tmux("capture-pane", "-p", "-t", "worker").count("did") > count)
        return states(watch)["worker"].liveness

    program = shlex.join(["env", "GITTHREADS_AUTHOR=worker", f"PATH={os.environ['PATH']}", *agent])
    watch.register("worker", start=f"{tmux.command} new-session -d -s worker {program}")
    store.append("gateway", "Looking", author="worker")
    assert states(watch)["worker"].liveness == "unreachable"
    repo.run("seat", "reopen", "worker", process=True)
    arm_idle(watch, "worker")
    arm_idle(watch, "reviewer")
    assert tell("work") == "working"
    assert "working" in repo.run("seat", "reopen", "worker", status=3).stderr
    assert tell("nested") == "working"
    assert tell("rest") == "between_ticks"
    assert tell("work") == "working"
    repo.run("tick", "--as", "reviewer")

    pid = int(tmux("list-panes", "-t", "worker", "-F", "#{pane_pid}"))
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_running(pid))
    said = repo.run("tick", "--as", "reviewer", status=1).stdout
    assert "worker is unreachable (died in a turn), and owns gateway" in said
    repo.run("seat", "reopen", "worker")
    assert tell("work") == "working"


def test_hooks_keep_no_record_for_a_name_with_no_seat(repo, watch, agent):
    watch.register("worker")
    repo.call(*agent, stdin="work\n", env={"GITTHREADS_AUTHOR": "visitor"})
    assert not list(repo.path.glob(".git/gitthreads/seats/*.turn"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere psutil finds the agent")
@pytest.mark.parametrize("hook", ["warn", "prompt", "stop"])
def test_a_seats_hooks_import_little(repo, watch, hook):
    watch.register("worker")
    env = {"GITTHREADS_AUTHOR": "worker", "PYTHONPROFILEIMPORTTIME": "1"}
    imports = repo.run("hook", hook, stdin="{}", env=env).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "gitthreads.watch.seats.turns" in loaded
    assert not loaded & {"psutil", "gitthreads.watch.watch"}
    assert hook == "prompt" or "subprocess" not in loaded  # that one asks git for its settings


def test_seat_turn_holds_the_lock_for_a_command(repo, watch):
    watch.register("worker")
    turn = partial(repo.run, "seat", "turn", process=True)
    inside = turn("worker", "--", "gitthreads", "roster").stdout
    assert inside.startswith("worker: working (for ")
    script = 'echo "$GITTHREADS_AUTHOR" "$@"; exit 9'
    result = turn("worker", "--", "sh", "-c", script, "sh", "--", "-x", status=9)
    assert result.stdout == "worker -- -x\n"
    turn("worker", "--", "no-such-program", status=127)
    assert states(watch)["worker"].reason == "no heartbeat"
    turn("worker", "--", "sh", "-c", "kill -9 $$", status=137)
    assert states(watch)["worker"].reason == "died in a turn"
    turn("nobody", "--", "true", status=3)


def test_ending_seat_turn_ends_its_command(repo, watch):
    watch.register("worker")
    with repo.start("seat", "turn", "worker", "--", "tail", "-f", repo.path / "README.md") as turn:
        turn.stdout.readline()
        turn.terminate()
        turn.wait(timeout=60)  # leaving the block closes the pipe, which also ends tail
    assert turn.returncode == 143


def test_a_command_that_exits_tidily_on_a_hangup_died_in_its_turn(repo, watch):
    watch.register("worker")
    script = "trap 'exit 0' HUP; echo; while :; do sleep 0.05; done"
    with repo.start("seat", "turn", "worker", "--", "sh", "-c", script, repo.path) as turn:
        turn.stdout.readline()
        turn.send_signal(signal.SIGHUP)
    assert (turn.returncode, states(watch)["worker"].reason) == (0, "died in a turn")


def test_an_exception_in_a_turn_is_a_death(watch):
    watch.register("worker")
    with pytest.raises(KeyError), watch.turn("worker"):
        raise KeyError
    assert states(watch)["worker"].reason == "died in a turn"
    with watch.turn("worker"):
        with watch.turn("worker"):
            pass
        assert states(watch)["worker"].liveness == "working"
    assert states(watch)["worker"].reason == "no heartbeat"


def test_the_roster_counts_what_each_seat_owns(repo, store, other, watch):
    watch.register("worker")
    watch.register("Worker")
    there = Store.discover(other.path, notify=lambda remark: None)
    there.append("gateway", "Mine", author="worker")
    for name, owner in (("build", "worker"), ("deploy", "agent-7")):
        Waits(there).add(name, "why", id=name, until="file-exists:x", expected_by="1h", owner=owner)
    there.append("deploy", "Not mine", author="worker")
    watch.send("worker", "Look", thread="gateway")
    seats = {seat["name"]: seat for seat in repo.json("roster")["seats"]}
    assert {name: seat["liveness"] for name, seat in seats.items()} == {
        "Worker": "unreachable",
        "worker": "unreachable",
        "agent-7": "unknown",
    }
    worker = seats["worker"]
    assert (sorted(worker["threads"]), worker["waits"]) == (["build", "gateway"], ["build"])
    assert (worker["unread"], worker["last_entry"]) == (1, there.get("deploy").last_activity)
    there.close("gateway", "Done")
    assert states(watch)["worker"].threads == ("build",)


def test_the_fourth_reopen_is_refused_until_a_reset(repo, watch, tmp_path):
    starts = tmp_path / "starts"
    watch.register("worker", start=f'echo "$GITTHREADS_AUTHOR" >> {starts}')
    for _ in range(3):
        watch.reopen("worker")
    watch.register("worker", ring="true")
    assert "seat reset worker" in repo.run("seat", "reopen", "worker", status=3).stderr
    assert lines_of(starts) == ["worker"] * 3
    repo.run("seat", "reset", "worker")
    assert repo.json("seat", "reopen", "worker")["seat"]["reopens"] == 1


def test_a_failed_start_is_reported_and_counted(watch):
    watch.register("worker")
    with pytest.raises(ThreadError, match="no start command"):
        watch.reopen("worker")
    watch.register("worker", start="echo no display; exit 2")
    with pytest.raises(StartError, match="exited 2: no display"):
        watch.reopen("worker")
    assert states(watch)["worker"].reopens == 1


def test_a_start_command_may_be_the_agent_itself(repo, watch, tmp_path):
    watch.register("worker", start=f"echo $$ > {tmp_path}/pid; exec tail -f {tmp_path}/pid")
    repo.run("seat", "reopen", "worker")
    identity = identity_of(int((tmp_path / "pid").read_text()))
    assert identity
    processes.end_group(identity)


def test_leaving_stops_heartbeats_and_nothing_is_in_the_work_tree(repo, watch):
    watch.register("worker")
    beat = arm_idle(watch, "worker")
    watch.tick("worker")
    assert repo.git("status", "--porcelain", "--ignored") == ""
    repo.run("seat", "leave", "worker")
    assert (watch.roster(), is_running(beat.pid)) == ([], False)
    assert not (repo.path / ".git/gitthreads/seats").exists()
    repo.run("seat", "leave", "worker", status=3)


@pytest.mark.parametrize("damage", ["", "[]", '{"name": 1}', "\udcff"])
def test_a_damaged_seat_record_is_named_and_registering_fixes_it(repo, watch, damage):
    watch.register("worker")
    [path] = repo.path.glob(".git/gitthreads/seats/*.seat")
    path.write_bytes(os.fsencode(damage))
    assert [Path(problem.path) for problem in watch.roster().problems] == [path]
    watch.register("worker")
    assert watch.roster().problems == []


@pytest.mark.parametrize(
    ("words", "wrapper"),
    [("/bin/zsh -lc x", True), ("sh hook.sh", True), ("-bash", False), ("node cli.js", False)],
)
def test_which_ancestors_are_wrappers(words, wrapper):
    assert is_wrapper(words.split()) == wrapper


def test_every_public_name_resolves():
    for name in gitthreads.watch.__all__:
        assert getattr(gitthreads.watch, name).__name__ == name
