import os
import shlex
import shutil
import signal

import pytest

from gitthreads import ThreadError, UsageError
from gitthreads.watch.errors import RingError, SeatRingError
from tests.support.processes import eventually
from tests.watch.helpers import arm_idle, processes_naming, states

RUNG = "did Read your gitthreads inbox"


@pytest.fixture
def pane(watch, tmux, agent):
    """The seat `worker`, whose stand-in agent is in the tmux session of that name."""

    class Pane:
        command = shlex.join(
            ["env", "GITTHREADS_AUTHOR=worker", f"PATH={os.environ['PATH']}", *agent]
        )

        def start(self, session="worker", then=""):
            tmux("new-session", "-d", "-s", session, self.command + then)
            eventually(lambda: "ready" in self.screen(session))

        def screen(self, session="worker"):
            return tmux("capture-pane", "-p", "-t", f"={session}:")

        def type(self, *keys):
            tmux("send-keys", "-t", "=worker:", *keys)

        def tell(self, word):
            count = self.screen().count("did")
            self.type(word, "Enter")
            eventually(lambda: self.screen().count("did") > count)

    start = f"{tmux.command} new-session -d -s worker {Pane.command}"
    watch.register("worker", tmux="worker", tmux_socket=tmux.socket, start=start)
    return Pane()


def test_a_ring_reaches_only_the_pane_of_that_name(repo, watch, pane):
    pane.start("worker2")
    assert "no tmux pane worker" in repo.run("seat", "ring", "worker", status=6).stderr
    with pytest.raises(RingError):
        watch.send("worker", "Look", thread="gateway")
    pane.start()
    assert repo.run("seat", "ring", "worker", "--text", "Tick; 'now';").stdout == "worker: rung\n"
    watch.send("worker", "Look again", thread="gateway")
    eventually(lambda: RUNG in pane.screen())
    assert "did Tick; 'now';" in pane.screen()
    assert pane.screen("worker2").split() == ["ready"]


def test_rings_in_a_turn_are_held_and_become_one(repo, watch, pane):
    pane.start()
    pane.tell("work")
    assert repo.json("seat", "ring", "worker", process=True)["held"] == "it is in a turn"
    assert "rung later" in repo.run("send", "worker", "Look", "--thread", "gateway").stderr
    assert "inbox" not in pane.screen()
    pane.tell("rest")
    eventually(lambda: RUNG in pane.screen() and not processes_naming(repo.path / ".git"))
    assert pane.screen().count(RUNG) == 1


def test_a_menu_between_turns_is_left_unanswered(watch, pane, monkeypatch):
    monkeypatch.setattr("gitthreads.watch.seats.tmux._ECHO_SECONDS", 1.0)
    pane.start()
    pane.type("menu", "Enter")
    eventually(lambda: "Proceed?" in pane.screen())
    assert watch.ring("worker") == "its pane does not take text now"
    assert "chose" not in pane.screen()
    assert "ring_failed" in [each.kind for each in watch.tick("lead", max_turn=0.01).triggers]
    pane.type("n")
    eventually(lambda: RUNG in pane.screen())
    assert "chose b'n'" in pane.screen()


def test_a_draft_and_copy_mode_hold_a_ring_and_leaving_drops_it(repo, watch, pane, tmux):
    pane.start()
    pane.type("half a thought")
    eventually(lambda: "thought" in pane.screen())
    assert "someone has typed" in watch.ring("worker")
    tmux("copy-mode", "-t", "=worker:")
    assert "copy mode" in watch.ring("worker")
    watch.leave("worker")
    eventually(lambda: not processes_naming(repo.path / ".git"))
    assert "inbox" not in pane.screen()


def test_an_agent_that_is_starting_gets_nothing(repo, watch, pane, tmux, tmp_path):
    (tmp_path / "claude").symlink_to(shutil.which("cat"))
    tmux("new-session", "-d", "-s", "worker", tmp_path / "claude", "-")
    program = ["display-message", "-p", "-t", "=worker:", "#{pane_current_command}"]
    eventually(lambda: tmux(*program) == "claude\n")
    assert watch.ring("worker") == "its agent is starting"
    watch.leave("worker")


def test_a_ring_that_was_typed_but_not_entered_is_finished(watch, pane):
    pane.start()
    pane.type("Read your gitthreads inbox" * 4)
    eventually(lambda: pane.screen().count("inbox") == 4)
    assert watch.ring("worker") is None


def test_among_several_panes_the_agents_own_is_rung(watch, pane, tmux):
    pane.start()
    other = tmux("split-window", "-d", "-P", "-F", "#{pane_id}", "-t", "=worker:", "cat").strip()
    with pytest.raises(SeatRingError, match="names 2 tmux panes"):
        watch.ring("worker")
    pane.tell("rest")
    tmux("set-option", "-w", "-t", "=worker:", "synchronize-panes", "on")
    assert watch.ring("worker") is None
    eventually(lambda: RUNG in pane.screen())
    assert tmux("display-message", "-p", "-t", other, "#{cursor_x} #{cursor_y}") == "0 0\n"


def test_a_panes_id_means_nothing_on_a_new_server(repo, watch, tmux):
    env = {"TMUX": f"{tmux.socket},1,0"}
    assert repo.json("seat", "register", "worker", "--tmux", "%0", env=env)["seat"]["tmux"] == "%0"
    assert watch.ring("worker") is None
    tmux("kill-server")
    eventually(lambda: not processes_naming(tmux.socket))
    tmux("new-session", "-d", "cat")
    with pytest.raises(SeatRingError, match="no tmux pane %0"):
        watch.ring("worker")
    with pytest.raises(ThreadError, match="no tmux pane %7"):
        watch.register("worker", tmux="%7", tmux_socket=tmux.socket)


def test_a_seat_has_one_ring(watch, pane):
    assert watch.register("worker", start="true").tmux == "worker"
    assert watch.register("worker", ring="true").tmux == ""
    assert watch.ring("worker") is None
    assert watch.register("worker", tmux="=worker:").ring == ""
    assert watch.register("worker", tmux="").tmux == ""
    with pytest.raises(SeatRingError, match="has no ring"):
        watch.ring("worker")
    for bad in ({"tmux": "a", "ring": "b"}, {"tmux": ":1"}, {"tmux": "%x"}, {"tmux_socket": "s"}):
        with pytest.raises(UsageError):
            watch.register("worker", **bad)
    for text in ("", "!rm x", "/clear", "two\nlines"):
        with pytest.raises(UsageError):
            watch.ring("worker", text)


def test_an_agent_that_exits_between_turns_is_unreachable_and_reopens(repo, watch, pane, tmux):
    pane.start(then="; cat")
    arm_idle(watch, "worker")
    pane.tell("rest")
    assert states(watch)["worker"].liveness == "between_ticks"
    pane.type("C-d")
    eventually(lambda: states(watch)["worker"].reason == "its agent has exited")
    repo.run("send", "worker", "Look", "--thread", "gateway", status=6)
    assert "inbox" not in pane.screen()
    tmux("kill-session", "-t", "=worker")
    said = repo.run("tick", status=1).stdout
    assert "worker is unreachable (no tmux pane worker), and has 1 unread card" in said
    watch.reopen("worker")
    assert states(watch)["worker"].liveness == "between_ticks"


def test_a_failing_heartbeat_is_a_death_until_the_seat_is_reopened(watch, tmp_path):
    watch.register("worker", start="true")
    watch.arm("worker", ["sh", "-c", "exit 3", str(tmp_path)], interval=1.5, name="worker")
    eventually(lambda: states(watch)["worker"].reason == "its heartbeat exited 3")
    os.kill(pid := watch.heartbeats()[0].pid, signal.SIGSTOP)
    watch.reopen("worker")
    liveness = states(watch)["worker"].liveness
    os.kill(pid, signal.SIGCONT)
    assert liveness == "between_ticks"
    eventually(lambda: states(watch)["worker"].liveness == "unreachable")


def test_a_sandbox_says_that_it_cannot_see(repo, watch):
    sandbox = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if not shutil.which("unshare") or repo.call(*sandbox, "true", status=None).returncode:
        pytest.skip("no pid namespaces here")
    watch.register("worker", start="true")
    watch.register("reviewer")
    arm_idle(watch, "reviewer")
    with watch.turn("worker"):
        roster = repo.call(*sandbox, "gitthreads", "roster").stdout
        repo.call(*sandbox, "gitthreads", "seat", "reopen", "worker", status=3)
    assert roster.count("unknown (cannot see its process from this sandbox)") == 2
