import asyncio
import sys
from types import SimpleNamespace

import pytest
from mcp import Client
from mcp.types import Implementation

from gitthreads.agents.mcp.server import build_server
from gitthreads.cli.asking import can_prompt
from gitthreads.config.agent import current_agent

CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "1a2b3c4d-0000-4000-8000-000000000000"}
CODEX = "01a0f000-0000-7000-8000-0000deadbeef"


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, None),
        (CLAUDE, "claude:1a2b3c4d"),
        ({"CODEX_SESSION_ID": CODEX, "CODEX_THREAD_ID": "subagent"}, "codex:deadbeef"),
        ({**CLAUDE, "CODEX_THREAD_ID": CODEX}, "codex:deadbeef"),
        ({"GEMINI_CLI": "1"}, "gemini"),
        ({"OPENCODE": "1", "OPENCODE_SESSION_ID": "ses_0123456789abCDEF"}, "opencode:89abCDEF"),
        ({"CLAUDE_CODE_SESSION_ID": "a, b)\n*"}, "claude:ab"),
    ],
)
def test_each_agent_is_known_by_its_variables(monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert current_agent() == expected


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_entries_keep_their_author_and_name_the_agent(repo, store, format):
    thread = repo.run("open", "Gateway", "--format", format, env=CLAUDE).stdout.strip()
    repo.run("append", thread, "Why?", "--type=question", env=CLAUDE)
    repo.run("append", thread, "Because", f"--answers={store.get(thread).entry_count}", env=CLAUDE)
    repo.run("close", thread, "--resolution=Done", env=CLAUDE)
    entries = store.get(thread).entries
    assert {(e.author, e.attributes["agent"]) for e in entries} == {("tester", "claude:1a2b3c4d")}
    assert not store.get(thread).open_questions
    assert "agent claude:1a2b3c4d" in repo.run("show", thread).stdout


@pytest.mark.parametrize(
    ("name", "meta", "expected"),
    [
        ("codex-mcp-client", {"x-codex-turn-metadata": {"session_id": CODEX}}, "codex:deadbeef"),
        ("claude-code", None, "claude:1a2b3c4d"),
        ("Some Editor (1.0)", None, "some-editor-1-0"),
    ],
)
def test_the_mcp_client_is_named(repo, store, monkeypatch, name, meta, expected):
    async def append():
        info = Implementation(name=name, version="1")
        async with Client(build_server(), client_info=info) as client:
            await client.call_tool("append_entry", {"ref": "gateway", "text": "x"}, meta=meta)

    store.open("Gateway")
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", CLAUDE["CLAUDE_CODE_SESSION_ID"])
    asyncio.run(append())
    assert store.get("gateway").entries[0].attributes == {"agent": expected}


def test_nothing_is_asked_on_geminis_terminal(monkeypatch):
    for name in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, name, SimpleNamespace(isatty=lambda: True))
    assert can_prompt()
    monkeypatch.setenv("GEMINI_CLI", "1")
    assert not can_prompt()
