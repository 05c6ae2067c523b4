"""Writing a rule through MCP."""

import asyncio

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from gitthreads.agents.mcp.server import build_server
from tests.support.rules import Session


def test_a_rule_is_tried_on_history_and_then_binds(repo, store, monkeypatch):
    monkeypatch.chdir(repo.path)
    store.open("Style")
    terms = {"applies_to": ["*.md", "nothing/"], "forbid": "[s]ample"}
    arguments = {"ref": "style", "text": "No samples", "type": "constraint", **terms}
    with pytest.raises(ToolError, match="no `forbids`; did you mean `forbid`"):
        asyncio.run(build_server().call_tool("append_entry", {**arguments, "forbids": "x"}))
    said = str(asyncio.run(build_server().call_tool("append_entry", arguments)))
    assert "would have stopped 1 of the last 1 commit" in said
    assert "`nothing/` matches no file" in said
    assert "No samples" in Session(repo).write("a.md", "sample\n")


def test_an_agent_audits_a_rule_and_keeps_it(repo, store, monkeypatch):
    monkeypatch.chdir(repo.path)
    store.open("Style")
    store.append("style", "No tabs", type="constraint", applies_to=["nothing/"])
    [item], server = store.audit().items, build_server()
    assert item.id in str(asyncio.run(server.call_tool("audit", {})))
    assert item.id not in str(asyncio.run(server.call_tool("audit", {"keep": [item.id]})))
    assert not store.audit().items
