"""What the model receives from each agent after `gitthreads install`."""

import pytest

from tests.real_agents.agents import AGENTS

each_agent = pytest.mark.parametrize("agent", AGENTS, indirect=True)
REMINDER = "dead ends"


@pytest.fixture(autouse=True)
def project(agent, repo, store):
    repo.write("src/pool.py", "SIZE = 12\n")
    repo.run("install", agent.name)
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


@each_agent
def test_the_session_text_a_recalled_thread_a_file_note_and_an_append(agent, model, store):
    last = agent.ask(
        "Why does invoice rounding drift by a cent?",
        agent.read("src/pool.py"),
        agent.shell("gitthreads append gateway --type finding 'The proxy gives up first'"),
    )
    first = model.requests[0]
    assert "Gateway timeouts" in first
    assert "with banker's rounding" in first
    assert "Twelve is the licence limit" not in first
    assert "Twelve is the licence limit" in last
    entry = store.get("gateway").entries[-1]
    assert (entry.content, entry.author) == ("The proxy gives up first", "tester")
    assert agent.name in entry.attributes["agent"]
