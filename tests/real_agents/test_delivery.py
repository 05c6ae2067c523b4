"""What the model receives from each agent after `gitthreads install`."""

import time

import pytest

from tests.real_agents.agents import AGENTS, COPILOTS, each
from tests.support.processes import eventually
from tests.support.repo import PROJECT

each_agent = pytest.mark.parametrize("agent", AGENTS, indirect=True)
SESSION_TEXT = "Active threads: gateway"
REMINDER = "Nothing from this conversation"


@pytest.fixture(autouse=True)
def project(agent, repo, store):
    repo.write("src/pool.py", "SIZE = 12\n")
    agent.install()
    repo.commit_all()
    store.open("Gateway timeouts", id="gateway")
    store.open("Invoice rounding drifts by a cent", id="rounding")
    store.append("rounding", "Invoice totals drift as each line is rounded half up", type="finding")
    store.close("rounding", "Round invoice totals once, with banker's rounding")
    store.open("Connections", id="connections")
    store.append(
        "connections", "Twelve is the licence limit", type="decision", files=["src/pool.py"]
    )
    store.close("connections", "Settled")
    repo.commit_all()
    time.sleep(1)  # an entry from the second in which a conversation starts counts as its own


@each_agent
def test_the_session_text_a_recalled_thread_a_file_note_and_an_append(agent, model, store):
    last = agent.ask(
        "Why does invoice rounding drift by a cent?",
        agent.read("src/pool.py"),
        agent.shell("gitthreads append gateway --type finding 'The proxy gives up first'"),
    )
    first = model.requests[0]
    assert SESSION_TEXT in first
    assert "with banker's rounding" in first
    assert "Twelve is the licence limit" not in first
    assert "Twelve is the licence limit" in last
    entry = store.get("gateway").entries[-1]
    assert (entry.content, entry.author) == ("The proxy gives up first", "tester")
    assert agent.name in entry.attributes["agent"]
    # Gemini CLI tells its shell nothing of the conversation.
    assert (":" in entry.attributes["agent"]) == (agent.name != "gemini")
    assert REMINDER not in last


@each("claude", "codex", "copilot", "gemini", "opencode", "opencode2")
def test_an_event_is_answered_once_whichever_files_wire_it(agent, repo, model):
    agent.install("--user")
    if agent.name == "claude":
        agent.use_options("--plugin-dir", PROJECT, *agent.editing_options)
    else:
        agent.allow_edits()
        repo.run("install", "claude")
    last = agent.ask("Make the files", *(agent.create(f"{name}.txt") for name in "abc"))
    assert last.count(SESSION_TEXT) == 1
    assert [REMINDER in each for each in model.requests] == [False] * 3 + [True]  # three edits


@each_agent
def test_the_reminder_comes_once(agent, repo, model):
    agent.allow_edits()
    agent.ask("Make the files", *(agent.create(f"{name}.txt") for name in "abcde"))
    assert len(list(repo.path.glob("?.txt"))) == 5
    assert [each.count(REMINDER) for each in model.requests] == [0, 0, 0, 1, 1, 1]
    last = agent.ask("Carry on", agent.create("f.txt"), again=True)
    assert "Make the files" in last
    assert last.count(REMINDER) == 1


@each("claude", "codex", "gemini", "opencode2", *COPILOTS)
def test_the_reminder_can_come_at_the_end_of_the_turn(agent, repo, model):
    repo.git("config", "gitthreads.reminder", "stop")
    agent.allow_edits()
    agent.ask("Make the files", *(agent.create(f"{name}.txt") for name in "abcd"))
    assert [REMINDER in each for each in model.requests] == [False] * 5 + [True]


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_a_compaction_brings_the_session_text_and_the_reminder(agent):
    assert REMINDER not in agent.ask("Begin the work")
    agent.ask("/compact", again=True)
    last = agent.ask("Carry on", again=True)
    _, after = last.split(REMINDER)
    assert SESSION_TEXT in after.splitlines()[2]  # continuing adds another, further on


@each("opencode2", *COPILOTS)
def test_the_session_text_comes_again_after_a_compaction_in_the_terminal(agent, model, tmux):
    tmux.start("one")
    tmux.get_ready("one", asks=False)
    model.summary = "## Objective\n- So far"
    tmux.ask("one", "Begin the work")
    before = len(model.bodies)
    model.script("Begin the work", model.summary)
    tmux.press("one", "/compact", "Enter")
    eventually(lambda: len(model.bodies) > before)
    tmux.wait_for("one", "Compaction")
    last = tmux.ask("one", "Carry on")
    assert "So far" in last
    assert (last.count(SESSION_TEXT), last.count(REMINDER)) == (1, 1)


@each("claude", "codex", "opencode", "opencode2", *COPILOTS)
def test_a_subagent_is_briefed(agent, model):
    def subagents():
        return [each for each in model.received("Count the files") if "Delegate this" not in each]

    agent.ask(
        "Delegate this",
        agent.delegate("Count the files"),
        lambda: eventually(subagents) and "Done.",
    )
    assert subagents()[0].count(SESSION_TEXT) == 1


@pytest.mark.parametrize("agent", ["gemini"], indirect=True)
def test_gemini_still_runs_a_slash_command(agent, repo, model):
    repo.write(".gemini/commands/greet.toml", 'prompt = "The command was expanded"\n')
    agent.ask("/greet")
    assert "The command was expanded" in model.requests[0]
    assert SESSION_TEXT in model.requests[0]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"], indirect=True)
def test_a_session_in_a_subfolder_is_briefed_once_installed_for_the_user(agent, repo):
    if agent.name in ("claude", "gemini"):
        assert "--user" in repo.run("-C", "src", "doctor", status=None).stdout
        agent.install("--user")
    assert SESSION_TEXT in agent.ask("Hello", folder="src")
