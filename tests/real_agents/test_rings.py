"""Waking an agent that waits at its own prompt in tmux."""

import time

import pytest

from gitthreads.watch import Watch
from tests.real_agents.agents import AGENTS, COPILOTS, each
from tests.support.processes import eventually
from tests.support.repo import PROJECT

RING = "Read your gitthreads inbox"


@pytest.fixture
def watch(agent, repo, store):
    agent.install("--mcp")
    store.open("Gateway", id="gateway")
    repo.commit_all()
    return Watch(store)


def reason(watch, name):
    return next(seat.reason for seat in watch.roster() if seat.name == name)


@pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)
def test_a_ring_starts_a_turn_and_answers_no_question(agent, repo, model, watch, tmux):
    watch.register("worker", tmux="worker", tmux_socket=tmux.socket)
    tmux.start("worker")

    # Each opens with a question, before any turn.
    model.script(RING, agent.shell_that_asks("rm README.md"))
    assert watch.ring("worker")
    tmux.wait_for("worker", agent.first_question)
    time.sleep(5)
    assert agent.first_question in tmux.screen("worker")
    tmux.press("worker", *agent.first_answer)
    tmux.wait_for("worker", "1. Yes")
    assert model.received(RING)

    assert watch.ring("worker", "Second ring") == "it is in a turn"
    # With no record of the turn, as when a subagent asks after it, the screen alone must do.
    [turn] = repo.path.glob(".git/gitthreads/seats/*.turn")
    turn.unlink()
    assert "pane" in watch.ring("worker", "Second ring")
    time.sleep(1)
    assert "1. Yes" in tmux.screen("worker")
    assert (repo.path / "README.md").exists()
    assert not model.received("Second ring")

    tmux.press("worker", "Escape")
    eventually(lambda: model.received("Second ring"))
    assert (repo.path / "README.md").exists()


@each("opencode2", *COPILOTS)
def test_a_ring_leaves_a_question_unanswered(agent, repo, model, watch, tmux):
    question = "Allow once" if agent.name == "opencode" else "1. Yes"
    repo.write("opencode.json", '{"permission": {"bash": "ask"}}')
    watch.register("worker", tmux="worker", tmux_socket=tmux.socket)
    tmux.start("worker")
    tmux.get_ready("worker")
    model.script(RING, agent.shell("rm README.md"))
    watch.ring("worker")
    tmux.wait_for("worker", question)
    assert watch.ring("worker", "Second ring") == "it is in a turn"
    [turn] = repo.path.glob(".git/gitthreads/seats/*.turn")
    turn.unlink()
    assert "pane" in watch.ring("worker", "Second ring")
    assert question in tmux.screen("worker") and not model.received("Second ring")
    tmux.press("worker", "Escape")
    eventually(lambda: model.received("Second ring"))
    assert (repo.path / "README.md").exists()


@each(*AGENTS)
def test_a_card_sent_in_a_turn_rings_after_it(agent, repo, model, watch, tmux):
    watch.register("worker", tmux="worker", tmux_socket=tmux.socket)
    tmux.start("worker")
    tmux.get_ready("worker")
    said = []

    def send_a_card():
        said.append(repo.run("send", "worker", "Look", "--thread", "gateway").stderr)
        return "Done."

    model.script("Begin work", send_a_card)
    watch.ring("worker", "Begin work")
    eventually(lambda: model.received(RING), 180)
    assert "it is in a turn" in said[0]

    eventually(lambda: reason(watch, "worker") == "no heartbeat")
    tmux("kill-session", "-t", "=worker")
    assert "worker is unreachable" in repo.run("tick", status=1).stdout


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_the_manuals_night_shift_runs_as_typed(agent, repo, model, store, tmux):
    script = (PROJECT / "docs/watch.md").read_text().split("```sh\n")[1].split("```")[0]
    repo.call("sh", "-ec", script, env={"TMUX": f"{tmux.socket},0,0"})
    watch = Watch(store)
    for seat in ("worker", "reviewer"):
        tmux.get_ready(seat)
    assert watch.tick("reviewer").triggers == ()

    question = "gitthreads send reviewer 'May I raise it?' --thread gateway --type question"
    model.script("Rename it", agent.shell(question))
    watch.ring("worker", "Rename it")
    eventually(lambda: model.received(RING), 180)
    assert [card.author for card in watch.inbox("reviewer")] == ["worker"]
    model.script("Run gitthreads tick", agent.shell("gitthreads tick"))
    reviewers = next(beat for beat in watch.heartbeats() if beat.seat == "reviewer")
    repo.call(*reviewers.command, env={"GITTHREADS_AUTHOR": "reviewer"})
    eventually(lambda: model.received("May I raise it?") and model.received("Needs attention"), 180)

    tmux("kill-session", "-t", "=worker")
    assert "seat reopen worker" in repo.run("tick", "--as", "reviewer", status=1).stdout
    repo.run("seat", "reopen", "worker", env={"TMUX": f"{tmux.socket},0,0"})
    tmux.wait_for("worker", "Claude Code")
    for seat in ("worker", "reviewer"):
        watch.leave(seat)
