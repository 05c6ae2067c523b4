"""What `install` must get right in one agent or another, beyond delivering text."""

import json
import os
import sys

import frontmatter
import pytest

from gitthreads.agents.hooks.reminder import REQUEST
from gitthreads.agents.install.skill_files import SKILLS
from tests.real_agents.agents import each
from tests.support.repo import GITTHREADS

ASKED = REQUEST[:40]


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
def test_gemini_keeps_its_command_and_skills_with_both_installs(agent, model, store):
    agent.install()
    agent.install("--user")
    agent.ask("/thread Gateway timeouts")
    assert [thread.title for thread in store.list()] == ["Gateway timeouts"]
    assert model.received("<name>threads</name>") and "conflict" not in agent.said.lower()


@each("copilot", "opencode2")
def test_the_skill_is_offered_once(agent, repo):
    agent.install()
    repo.run("install", "claude")
    description = frontmatter.load(SKILLS / "threads/SKILL.md")["description"]
    assert agent.ask("Hello").count(description[:50]) == 1


@pytest.fixture
def no_gitthreads(agent, monkeypatch):
    own = f"{os.path.dirname(sys.executable)}:"
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(own, ""))
    agent.configure(".profile", f"PATH={os.environ['PATH']}\n")


@each("claude", "codex", "gemini")
def test_a_teammate_without_gitthreads_is_told_once(agent, repo, model, tmux, no_gitthreads):
    agent.install()
    for seat in ("first", "second"):
        tmux.start(seat)
        tmux.get_ready(seat, asks=seat == "first")
        tmux.ask(seat, f"Hello {seat}")
        assert ("keeps its memory" in tmux.screen(seat)) == (seat == "first")
    assert not model.received("keeps its memory")


@each("copilot", "opencode2")
def test_a_teammate_without_gitthreads_is_not_hindered(agent, repo, no_gitthreads):
    agent.install()
    repo.run("install", "claude")
    agent.allow_everything()
    agent.ask("Go", agent.create("new.txt"), agent.shell("touch marker"))
    assert (repo.path / "new.txt").exists() and (repo.path / "marker").exists()
    assert "advice" not in repo.read(".git/config")


@each("claude")
def test_claudes_cloud_installs_and_briefs_at_once(
    agent, repo, store, tmp_path, monkeypatch, no_gitthreads
):
    record = {"url": "https://example.invalid/gitthreads", "vcs_info": {"commit_id": "abc"}}
    monkeypatch.setattr("gitthreads.agents.install.cloud._record", lambda: record)
    agent.install("--cloud")
    store.open("Gateway")
    uv = tmp_path / "bin/uv"  # there is no network to install from
    uv.write_text(f'#!/bin/sh\necho Installed; ln -s {GITTHREADS} "$UV_TOOL_BIN_DIR"\n')
    uv.chmod(0o755)
    assert "Active threads" not in agent.ask("At home")
    monkeypatch.setenv("CLAUDE_CODE_REMOTE", "true")
    assert "Active threads" in agent.ask("In the cloud")


@each("copilot")
def test_the_entries_of_an_earlier_release_serve_copilot(agent, repo, store):
    command = "command -v gitthreads >/dev/null 2>&1 && gitthreads hook session-start || true"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    store.open("Gateway")
    assert "Active threads" in agent.ask("Hello")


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
