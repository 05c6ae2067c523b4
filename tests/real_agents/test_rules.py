"""Each agent is stopped by a rule, and its model is told why."""

import pytest

from tests.real_agents.agents import AGENTS, each
from tests.real_agents.model import Call
from tests.support.rules import add_rule

each_agent = pytest.mark.parametrize("agent", AGENTS, indirect=True)
POOL = "SIZE = 12\n"


@pytest.fixture(autouse=True)
def project(agent, repo, store):
    repo.write("src/pool.py", POOL)
    repo.write("generate.sh", "echo 'print(SIZE)' >>src/pool.py\n")
    agent.install()
    repo.write(".gitthreads/config.toml", "rulesBudget = 0\n")  # so only a stop gives the reason
    add_rule(store, "Stdout is the protocol", applies_to="src/", forbid=r"print\(")
    add_rule(store, "Markers confuse the deploy", forbid_command="^touch ")
    add_rule(store, "Twelve is the licence limit", files="src/pool.py:1")
    repo.commit_all()
    agent.allow_everything()


@each_agent
def test_a_forbidden_edit_and_command_are_stopped(agent, repo, model):
    last = agent.ask(
        "Show the size",
        agent.read("src/pool.py"),
        agent.replace("src/pool.py", "SIZE = 12", "print(12)"),
        agent.shell("ls && touch marker"),
    )
    assert "Stdout is the protocol" not in model.requests[0]
    assert "src/pool.py:1: adds `print(12)`" in last
    assert "Markers confuse the deploy" in last
    assert repo.read("src/pool.py") == POOL
    assert not (repo.path / "marker").exists()


@each("copilot-as-claude")
def test_a_patch_that_comes_as_bare_text_is_stopped(agent, repo, monkeypatch):
    monkeypatch.setenv("COPILOT_MODEL", "gpt-5.4")
    monkeypatch.setenv("COPILOT_PROVIDER_TYPE", "openai")
    monkeypatch.setenv("COPILOT_PROVIDER_WIRE_API", "responses")
    patch = "*** Begin Patch\n*** Add File: src/new.py\n+print(1)\n*** End Patch"
    assert "Stdout is the protocol" in agent.ask("Add it", Call("apply_patch", patch))
    assert not (repo.path / "src/new.py").exists()


@each("codex", "gemini", "copilot")  # the others must read first
def test_an_edit_to_cited_lines_is_held_once(agent, repo):
    edit = agent.replace("src/pool.py", "SIZE = 12", "SIZE = 11")
    last = agent.ask("Shrink it", edit, edit)
    assert last.count("held this edit once") == 1
    assert "Twelve is the licence limit" in last
    assert repo.read("src/pool.py") == "SIZE = 11\n"


@each_agent
def test_a_violation_by_script_is_caught_once(agent, repo, model):
    agent.ask("Generate it", agent.shell("sh generate.sh"))
    if not agent.can_be_sent_back:
        agent.ask("Carry on", again=True)
    assert "print(SIZE)" in repo.read("src/pool.py")
    told = ["src/pool.py:2: adds `print(SIZE)`" in each for each in model.requests]
    assert told == [False, False, True]
