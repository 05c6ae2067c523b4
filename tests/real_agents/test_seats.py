"""A seat's name through MCP and Codex's daemon, and life in Codex's sandbox."""

import time
from functools import partial

import pytest

from gitthreads import Store
from gitthreads.watch import Watch
from tests.real_agents.agents import AGENTS, each
from tests.support.processes import eventually

codex = pytest.mark.parametrize("agent", ["codex"], indirect=True)


@pytest.fixture(autouse=True)
def project(agent, repo, store):
    agent.install("--mcp")
    if agent.name == "codex":  # for a loaded machine
        repo.write(
            ".codex/config.toml",
            repo.read(".codex/config.toml") + "startup_timeout_sec = 90\nrequired = true\n",
        )
    store.open("Gateway", id="gateway")
    repo.commit_all()


def authors(repo):
    entries = Store.discover(repo.path).get("gateway").entries
    return {entry.content: entry.author for entry in entries}


def until_written(agent, repo, text):
    """Replies that append through MCP. No agent waits for the server before its first request."""

    def append(pause):
        if text in authors(repo):
            return "Done."
        time.sleep(pause)
        return agent.mcp("append_entry", ref="gateway", text=text)

    return [partial(append, pause) for pause in (0, 0.5, 1, 1, 2, 2, 4, 4, 8, 8)]


@pytest.mark.parametrize("agent", AGENTS, indirect=True)
@pytest.mark.parametrize("seat", ["worker", None])
def test_the_author_through_mcp(agent, repo, store, monkeypatch, seat):
    if seat:
        monkeypatch.setenv("GITTHREADS_AUTHOR", seat)

    agent.ask("Write it down", *until_written(agent, repo, "By MCP"))
    assert authors(repo)["By MCP"] == (seat or "tester")
    assert store.get("gateway").entries[-1].attributes["agent"].startswith(agent.name)


@codex
def test_seats_that_share_the_daemon_keep_their_names(agent, repo, model, store, tmux, tmp_path):
    agent.set_up(daemon=True)
    other, watch = repo.worktree(tmp_path / "other", "side"), Watch(store)
    for seat, worktree in (("first", repo), ("second", other)):
        watch.register(seat, tmux=seat, tmux_socket=tmux.socket)
        tmux.start(seat, folder=worktree.path)
        tmux.get_ready(seat, asks=seat == "first")
    roster = []
    for seat, worktree in (("second", other), ("first", repo)):
        model.script(
            f"Write, {seat}",
            agent.shell("gitthreads append gateway 'By shell'; echo daemon of $GITTHREADS_AUTHOR"),
            agent.mcp("append_entry", ref="gateway", text="By MCP"),
            lambda: roster.append({it.name: it.liveness for it in watch.roster()}) or "Done.",
        )
        watch.ring(seat, f"Write, {seat}")
        eventually(lambda: roster, 180)
        assert "daemon of first" in model.received(f"Write, {seat}")[-1]
        assert authors(worktree) == {"By shell": seat, "By MCP": seat}
        assert [name for name, state in roster.pop().items() if state == "working"] == [seat]

    # Two in one worktree cannot be told apart, so the newcomer is told, and takes neither name.
    tmux.start("third")
    tmux.get_ready("third", asks=False)
    model.script("Write, third", agent.shell("gitthreads append gateway 'By a third'"))
    tmux.press("third", "Write, third", "Enter")
    assert eventually(lambda: authors(repo).get("By a third"), 180) == "tester"
    assert "codex --no-daemon" in model.received("Write, third")[0]


@each("opencode2")
def test_seats_that_share_opencodes_service_keep_their_names(agent, repo, monkeypatch):
    for seat in ("first", "second"):
        monkeypatch.setenv("GITTHREADS_AUTHOR", seat)
        by_shell = agent.shell(f"gitthreads append gateway 'Shell {seat}'")
        agent.ask("Write", by_shell, *until_written(agent, repo, f"MCP {seat}"))
        assert [authors(repo)[f"{way} {seat}"] for way in ("Shell", "MCP")] == [seat, seat]


@codex
def test_the_roster_in_the_sandbox_does_not_report_a_death(agent, repo, monkeypatch):
    repo.run("seat", "register", "worker", "--tmux", "worker")
    monkeypatch.setenv("GITTHREADS_AUTHOR", "worker")
    last = agent.ask(
        "Who is here?", agent.shell("gitthreads roster; gitthreads send worker Hi --thread gateway")
    )
    assert "is stored, but worker cannot be rung from a sandbox" in last
    assert "worker: unknown (cannot see its process from this sandbox)" in last


@codex
def test_a_wait_added_in_the_sandbox_is_watched_and_a_commit_says_what_to_do(agent, repo, model):
    add = "gitthreads add --what Build --why Release --until file-exists:out --expected-by 1s"
    last = agent.ask("Wait", agent.shell(add), agent.shell("gitthreads append gateway Hi --commit"))
    assert "run `gitthreads commit` outside the sandbox" in last
    time.sleep(1)
    assert "Waits that are overdue and not met" in agent.ask("Any news?")
