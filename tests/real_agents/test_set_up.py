"""What `install` must get right in one agent or another, beyond delivering text."""

import pytest

from gitthreads.agents.hooks.reminder import REQUEST

ASKED = REQUEST[:40]


def each(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


@each("claude")
def test_claude_is_allowed_to_write_and_not_to_approve(agent, repo, store):
    repo.run("install", "claude")
    store.open("Gateway")
    commands = [
        "gitthreads list",
        "gitthreads append gateway - <<'END'\nIt costs $5\nEND",
        "gitthreads add --what w --why y --expected-by 1d --predicate 'test -e done'",
    ]
    last = agent.ask("Go on", *map(agent.shell, commands))
    assert last.count("requires approval") == 1
    assert [thread.id for thread in store.list()] == ["gateway"]
    assert store.get("gateway").entries[0].content == "It costs $5"


@each("gemini")
@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
def test_geminis_slash_command_runs_unasked_beside_codex(agent, repo, model, store, scope):
    repo.run("install", "gemini", *scope)
    repo.run("install", "codex", *scope)
    store.open("Gateway")
    title = "Why isn't $HOME set?"
    agent.ask(f"/thread {title}")
    assert title in [thread.title for thread in store.list()]
    assert model.received("Active threads") and "conflict" not in agent.said.lower()
    assert model.received("<name>threads</name>")
    assert "deprecated" not in agent.said


@each("gemini")
def test_gemini_is_briefed_again_after_clear_and_compress(agent, repo, model, store, tmux):
    repo.run("install", "gemini")
    store.open("Gateway")
    tmux.start("one")
    tmux.wait_for("one", "Type your message")

    def briefings_with(prompt):
        model.script(prompt, f"Answered {prompt}")
        tmux.press("one", prompt, "End", "End", "Enter")
        tmux.wait_for("one", f"Answered {prompt}")
        return model.received(prompt)[-1].rpartition(prompt)[2].count("Active threads")

    assert [briefings_with("alpha"), briefings_with("bravo")] == [1, 0]
    tmux.press("one", "/compress", "End", "End", "Enter")
    tmux.wait_for("one", "ompressi")
    assert briefings_with("charlie") == 1 and model.received(ASKED)
    tmux.press("one", "/clear", "End", "End", "Enter", "End", "End", "End")
    assert briefings_with("delta") == 1

    # A full context is compressed unasked, before the next request.
    model.tokens, model.summary = 700_000, "<state_snapshot>So far</state_snapshot>"
    assert briefings_with("echo") == 0
    model.tokens = 10
    assert briefings_with("foxtrot") + briefings_with("golf") == 1
    assert "So far" in model.requests[-1]
