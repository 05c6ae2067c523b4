"""Each agent's events become the same neutral event, and only its adapter knows it."""

import ast
import json
import re
import shutil
import sys

import pytest
from hypothesis import given, strategies as st

from gitthreads.agents.adapters import ADAPTERS, WITH_HOOKS, sender_of
from gitthreads.agents.adapters.base import Fields
from gitthreads.agents.event import Edit, Read, Shell
from tests.support.repo import PROJECT

SIGNS = {
    "codex": {"turn_id": "1"},
    "copilot": {"timestamp": "2026-01-01T00:00:00Z"},
    "cursor": {"workspace_roots": ["/r"], "cwd": ""},
    "gemini": {"hook_event_name": "AfterTool", "timestamp": "2026-01-01T00:00:00Z"},
}
IN_VS_CODE = {"filePath": "a", "oldString": "x", "newString": "y"}
CHANGE = {"old_string": "x", "new_string": "y"}
PATCH = """\
*** Begin Patch
*** Update File: a
*** Move to: b
@@ def f():
 kept
-x
+y
@@
+last
*** End of File
*** Add File: c
+new
*** Delete File: d
*** End Patch
"""
PATCHED = [
    Edit("/r/a", "kept\nx\n", "kept\ny\n"),
    Edit("/r/a", "", "last\n"),
    Edit("/r/b", "", ""),
    Edit("/r/c", None, "new\n"),
    Edit("/r/d", None, ""),
]
EDITED, WRITTEN, READ = Edit("/r/a", "x", "y"), Edit("/r/a", None, "y"), Read("/r/a", 5, 7)
EVERYWHERE = EDITED._replace(everywhere=True)
THROUGH_THE_SHELL = f"apply_patch <<'EOF'\n{PATCH}EOF"
CALLS = [
    ("claude", "Read", {"file_path": "/r/a", "offset": 5, "limit": 3}, [READ]),
    ("claude", "Read", {"file_path": "/r/a"}, [Read("/r/a", 1, None)]),
    ("claude", "Edit", {"file_path": "/r/a", **CHANGE, "replace_all": True}, [EVERYWHERE]),
    ("claude", "MultiEdit", {"file_path": "/r/a", "edits": [CHANGE] * 2}, [EDITED] * 2),
    ("claude", "Write", {"file_path": "/r/a", "content": "y"}, [WRITTEN]),
    ("claude", "NotebookEdit", {"notebook_path": "a", "new_source": "y"}, [Edit("/r/a", "", "y")]),
    ("claude", "Bash", {"command": "ls"}, [Shell("ls", "/r")]),
    ("codex", "apply_patch", {"command": PATCH}, PATCHED),
    ("codex", "Bash", {"command": THROUGH_THE_SHELL}, [*PATCHED, Shell(THROUGH_THE_SHELL, "/r")]),
    ("codex", "Bash", {"command": ["ls", "a b"], "workdir": "s"}, [Shell("ls 'a b'", "/r/s")]),
    ("copilot", "Read", {"path": "a", "view_range": [5, 7]}, [READ]),
    ("copilot", "Read", {"path": "a", "view_range": [5, -1]}, [Read("/r/a", 5, None)]),
    ("copilot", "Edit", {"path": "a", "old_str": "x", "new_str": "y"}, [EDITED]),
    ("copilot", "Edit", {"command": "view", "path": "a", "view_range": [5, 7]}, [READ]),
    ("copilot", "Edit", {"command": "create", "path": "a", "file_text": "y"}, [WRITTEN]),
    ("copilot", "Write", {"path": "a", "file_text": "y"}, [WRITTEN]),
    ("copilot", "Bash", {"command": "ls"}, [Shell("ls", "/r")]),
    ("copilot", "read_file", {"filePath": "a", "startLine": 5, "endLine": 7}, [READ]),
    ("copilot", "multi_replace_string_in_file", {"replacements": [IN_VS_CODE] * 2}, [EDITED] * 2),
    ("copilot", "apply_patch", {"input": PATCH}, PATCHED),
    ("copilot", "run_vscode_command", {"command": "ls", "path": "a"}, []),
    ("cursor", "Read", {"file_path": "a", "offset": 5, "limit": 3}, [READ]),
    ("cursor", "Write", {"file_path": "a", "content": "y"}, [WRITTEN]),
    ("cursor", "Write", {"file_path": "a", **CHANGE}, [EDITED]),
    ("cursor", "Delete", {"file_path": "a"}, [Edit("/r/a", None, "")]),
    ("cursor", "Shell", {"command": "ls", "working_directory": "/s"}, [Shell("ls", "/s")]),
    ("gemini", "read_file", {"file_path": "a", "start_line": 5, "end_line": 7}, [READ]),
    ("gemini", "read_file", {"file_path": "a", "offset": 4, "limit": 3}, [READ]),
    ("gemini", "replace", {"file_path": "a", **CHANGE}, [EDITED]),
    ("gemini", "write_file", {"file_path": "a", "content": "y"}, [WRITTEN]),
    ("gemini", "run_shell_command", {"command": "ls", "dir_path": "s"}, [Shell("ls", "/r/s")]),
    ("opencode", "read", {"filePath": "a", "offset": 5, "limit": 3}, [READ]),
    ("opencode", "edit", {"filePath": "a", "oldString": "x", "newString": "y"}, [EDITED]),
    ("opencode", "edit", {"path": "a", "oldString": "x", "newString": "y"}, [EDITED]),
    ("opencode", "write", {"filePath": "a", "content": "y"}, [WRITTEN]),
    ("opencode", "apply_patch", {"patchText": PATCH}, PATCHED),
    ("opencode", "bash", {"command": "ls", "workdir": "/s"}, [Shell("ls", "/s")]),
]


def sent(agent, tool, tool_input):
    call = {"tool_name": tool, "tool_input": tool_input}
    return Fields({"cwd": "/r", **call, **SIGNS.get(agent, {})})


@pytest.mark.parametrize(("agent", "tool", "tool_input", "expected"), CALLS)
def test_a_tool_call_is_the_same_from_every_agent(agent, tool, tool_input, expected):
    fields = sent(agent, tool, tool_input)
    assert sender_of(fields).name == agent
    event = ADAPTERS[agent].parse("file", fields)
    assert [*event.reads, *event.edits, *filter(None, [event.shell])] == expected


@given(st.sampled_from(CALLS), st.sampled_from([None, 3, -1, True, "", "a\0", [3], {"a": 1}]))
def test_a_value_of_the_wrong_type_counts_as_missing(call, value):
    agent, tool, tool_input, _ = call
    for key in tool_input:
        event = ADAPTERS[agent].parse("file", sent(agent, tool, {**tool_input, key: value}))
        assert all(path.startswith("/r/") for path in event.files())


def test_copilot_sends_a_patch_as_bare_text():
    assert list(ADAPTERS["copilot"].parse("file", sent("copilot", "Edit", PATCH)).edits) == PATCHED


def test_the_files_and_lines_that_a_shell_command_reads(repo):
    first, second = str(repo.write("src/a", "")), str(repo.write("b", ""))
    script = "bash -lc 'cd src; sed -n 5,7p a missing' && cat <b; echo 'cat src/a'"
    assert list(Shell(script, str(repo.path)).files()) == [Read(first, 5, 7), Read(second)]


def test_only_the_adapters_know_an_agent():
    private = {"hook_event_name", "tool_name", "tool_input", "turn_id", "agent_id", "llm_request"}
    private |= {"stop_hook_active", "hookSpecificOutput", "old_string", "file_path", "filePath"}
    for agent in WITH_HOOKS:
        private |= {agent.name, f".{agent.name}", agent.title, agent.shell_variable}
        private |= {*agent.session_variables, *(wiring.event for wiring in agent.wiring)}
    # Also one of our hooks, a word of terminals and databases, and a folder of documents to read.
    private -= {"stop", "cursor", ".cursor"}
    in_a_name = re.compile("|".join(private & set(ADAPTERS)), re.IGNORECASE)
    naming, found = {"id", "attr", "name", "module"}, []
    for path in (PROJECT / "gitthreads").rglob("*.py"):
        if {"adapters", "review"} & set(path.relative_to(PROJECT).parts):  # review bots share names
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            words = re.split("[|/]", str(node.value)) if isinstance(node, ast.Constant) else []
            names = [str(vars(node)[key]) for key in vars(node).keys() & naming]
            if private.intersection(words) or any(map(in_a_name.search, names)):
                found.append(f"{path}:{node.lineno}")
    assert found == []


NEW_AGENT = """
from gitthreads.agents.adapters.base import Adapter, Paths, Wiring

class Novel(Adapter):
    name = title = "novel"
    wiring = (Wiring("session-start", "begin"),)
    shell_variable = "NOVEL"

    def context_reply(self, event, text):
        return {event.name: text}

    def project_paths(self):
        return Paths(".novel/hooks.json", ".novel", ".novel/mcp.json")

    def user_paths(self, home, custom):
        return Paths(*(f"{home}/{path}" for path in self.project_paths()[:3]))

ADAPTER = Novel()
"""


def test_a_new_agent_is_one_new_file_and_its_sign(repo, store, tmp_path):
    package = shutil.copytree(PROJECT / "gitthreads", tmp_path / "site/gitthreads")
    (package / "agents/adapters/novel.py").write_text(NEW_AGENT)
    senders, first = package / "agents/adapters/__init__.py", '    if "workspace_roots"'
    sign = '    if sent.flag("novel"): return "novel"\n'
    senders.write_text(senders.read_text().replace(first, sign + first))

    def run(*words, **options):
        env = {"PYTHONPATH": str(package.parent), "NOVEL": "1"}
        return repo.call(sys.executable, "-m", "gitthreads", *words, env=env, **options).stdout

    store.open("Gateway")
    run("install", "novel", "--mcp")
    assert "gitthreads hook session-start" in repo.read(".novel/hooks.json")
    assert "gateway" in json.loads(run("hook", "session-start", stdin='{"novel": 1}'))["begin"]
    run("append", "gateway", "Seen")
    assert store.get("gateway").entries[0].attributes["agent"] == "novel"
    assert "no agent is shown" not in run("doctor", status=None)
    run("uninstall", "novel")
    assert not (repo.path / ".novel").exists()
