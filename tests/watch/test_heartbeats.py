import json
import os
import shutil
import signal
import subprocess

import pytest

from gitthreads import ThreadError, UsageError
from tests.support.processes import eventually, is_running
from tests.watch.helpers import arm_idle, lines_of, processes_naming, states


def test_it_outlives_the_shell_that_armed_it(repo, watch, tmux, tmp_path):
    beats = tmp_path / "beats"
    repo.write("json.py", "raise SystemExit('imported from the repository')")
    arm = "gitthreads heartbeat --as worker --interval 0.1s --label night --"
    script = f"""{arm} sh -c 'echo "$GITTHREADS_AUTHOR $PWD" >> {beats}'; cat"""
    tmux(
        "new-session", "-d", "-s", "shell", "env", f"PATH={os.environ['PATH']}", "sh", "-c", script
    )
    eventually(lambda: "armed for worker" in tmux("capture-pane", "-p", "-t", "shell"))
    tmux("kill-session", "-t", "shell")
    count = len(lines_of(beats))
    eventually(lambda: len(lines_of(beats)) > count + 3)
    assert lines_of(beats)[0] == f"worker {repo.path}"
    [beat] = repo.json("heartbeat", "--list")["heartbeats"]
    assert (beat["label"], beat["armed"], beat["last_exit"]) == ("night", True, 0)
    assert "every 0.1s " in repo.run("heartbeat", "--list").stdout
    assert repo.run("heartbeat", "--stop", "night").stdout == "night: stopped\n"
    assert not is_running(beat["pid"])
    repo.run("heartbeat", "--stop", "night", status=3)


def test_two_copies_never_run_at_once_even_across_arming_again(watch, tmp_path):
    trace = tmp_path / "trace"
    command = ["sh", "-c", f"echo in >> {trace}; sleep 0.8; echo out >> {trace}"]
    first = watch.arm("night", command, interval=0.05)
    eventually(lambda: lines_of(trace))
    second = watch.arm("night", command, interval=0.05)
    assert not is_running(first.pid)
    assert [beat.pid for beat in watch.heartbeats()] == [second.pid]
    eventually(lambda: len(lines_of(trace)) >= 5)
    assert lines_of(trace)[:5] == ["in", "out", "in", "out", "in"]


def test_arming_at_once_leaves_one(repo, tmp_path):
    arming = [repo.start("heartbeat", "--label", "night", "--", "true") for _ in range(3)]
    for each in arming:
        each.communicate()
    assert len(processes_naming(tmp_path)) == 1


@pytest.mark.parametrize("words", ["--label night -- true", "--stop night"])
def test_a_run_survives_replacing_or_stopping_its_own_heartbeat(repo, watch, tmp_path, words):
    script = f"gitthreads -C {repo.path} heartbeat {words} && touch {tmp_path}/done"
    watch.arm("night", ["sh", "-c", script], interval=0.1)
    eventually((tmp_path / "done").exists)


def test_it_expires_by_itself_and_ends_its_run(repo, watch, tmp_path):
    command = ["sh", "-c", f"touch {tmp_path}/ran; tail -f {tmp_path}/ran"]
    watch.arm("night", command, interval=0.1, expires=2)
    eventually((tmp_path / "ran").exists)
    eventually(lambda: not processes_naming(tmp_path))
    assert watch.heartbeats() == []


def test_stop_ends_a_run_that_ignores_the_first_signal(monkeypatch, watch, tmp_path):
    monkeypatch.setattr("gitthreads.system.processes._GRACE_SECONDS", 0.5)
    command = ["sh", "-c", f"trap '' TERM; touch {tmp_path}/ran; tail -f {tmp_path}/ran"]
    watch.arm("night", command, interval=0.1)
    eventually((tmp_path / "ran").exists)
    watch.stop("night")
    eventually(lambda: not processes_naming(tmp_path))


def test_stop_leaves_alone_a_process_that_only_has_the_same_pid(repo, watch):
    watch.register("worker")
    beat = arm_idle(watch, "worker")
    [path] = repo.path.glob(".git/gitthreads/heartbeats/*.heartbeat")
    os.kill(beat.pid, signal.SIGKILL)
    eventually(lambda: not is_running(beat.pid))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        reused = f"{bystander.pid} an earlier start"
        record = json.loads(path.read_text()) | {"process": reused, "running": reused}
        path.write_text(json.dumps(record))
        assert states(watch)["worker"].liveness == "unreachable"
        assert "not running" in repo.run("heartbeat", "--list").stdout
        assert "already ended" in repo.run("heartbeat", "--stop", "worker").stdout
        assert bystander.poll() is None


def test_a_label_belongs_to_the_seat_that_armed_it(watch):
    beat = arm_idle(watch, "worker")
    with pytest.raises(ThreadError, match="belongs to worker"):
        watch.arm("worker", ["true"], name="reviewer")
    assert watch.heartbeats() == [beat]


def test_a_failing_run_is_recorded_and_the_beat_goes_on(watch):
    watch.arm("night", ["sh", "-c", "exit 4"], interval=0.1)
    eventually(lambda: watch.heartbeats()[0].last_exit == 4)
    assert watch.heartbeats()[0].armed


def test_it_ends_with_its_repository(repo, watch):
    beat = arm_idle(watch, "worker")
    shutil.rmtree(repo.path)
    eventually(lambda: not is_running(beat.pid))
    assert not repo.path.exists()


@pytest.mark.parametrize(
    "options",
    [
        {"interval": "soon"},
        {"interval": "0s"},
        {"interval": "2d"},
        {"expires": "25h"},
        {"command": []},
        {"command": "true"},
        {"command": ["echo hello"]},
        {"label": " "},
    ],
)
def test_bad_arguments_arm_nothing(watch, options):
    with pytest.raises(UsageError):
        watch.arm(**{"label": "night", "command": ["true"], **options})
    assert watch.heartbeats() == []


def test_the_command_is_kept_word_for_word(repo):
    command = ["git", "log", "--json", "--", "a b", "--"]
    result = repo.run("heartbeat", "--json", "--label", "night", "--", *command, process=True)
    assert json.loads(result.stdout)["heartbeat"]["command"] == command
    repo.run("heartbeat", "--label", "night", "--", status=2)


def test_a_damaged_record_is_named_beside_the_rest(repo, watch):
    watch.arm("night", ["true"], interval="1h")
    damaged = repo.write(".git/gitthreads/heartbeats/day.heartbeat", "{")
    listing = repo.json("heartbeat", "--list", status=4)
    assert [beat["label"] for beat in listing["heartbeats"]] == ["night"]
    assert [problem["path"] for problem in listing["problems"]] == [str(damaged)]
