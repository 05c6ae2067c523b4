import pytest

from gitthreads.agents.hooks import run
from gitthreads.agents.hooks.reminder import REQUEST

INPUT = {"file_path": "a.py", "filePath": "a.py", "command": "*** Add File: a.py"}
SIGNS = {"replace": {"hook_event_name": "AfterTool"}, "apply_patch": {"turn_id": "1"}}


@pytest.fixture
def said(repo):
    """A hook's text, in-process."""

    def said(name, **event):
        reply = run.answer(name, {"cwd": str(repo.path), "session_id": "abcdefgh-1", **event}) or {}
        return reply.get("reason") or reply.get("hookSpecificOutput", {}).get(
            "additionalContext", ""
        )

    return said


def edits(said, count, tool="Edit", **event):
    call = {"tool_name": tool, "tool_input": INPUT, **SIGNS.get(tool, {}), **event}
    return [REQUEST in said("file", **call) for _ in range(count)]


@pytest.mark.parametrize("tool", ["Edit", "Write", "apply_patch", "replace", "write"])
def test_it_comes_once_after_edits_even_with_no_thread(said, tool):
    assert not any(edits(said, 9, "Read"))
    assert edits(said, 7, tool) == [False, False, True, False, False, False, False]
    assert said("prompt") == said("stop") == ""


def test_many_prompts_are_work_too(said):
    assert [said("prompt") for _ in range(10)] == [""] * 7 + [REQUEST, "", ""]


def test_a_subagents_edits_count_and_its_parent_is_asked(said):
    assert not any(edits(said, 4, agent_id="sub"))
    assert said("prompt") == REQUEST


@pytest.mark.parametrize(
    ("options", "is_asked"),
    [
        ({}, False),
        ({"attributes": {"agent": "claude:abcdefgh"}, "author": "seat"}, False),
        ({"attributes": {"agent": "claude:another1"}}, True),
        ({"author": "a teammate"}, True),
    ],
)
def test_only_its_own_writing_spares_it(said, store, options, is_asked):
    store.open("Gateway")
    said("prompt")
    store.append("gateway", "Found it", **options)
    assert any(edits(said, 3)) == is_asked


def test_opening_a_thread_is_writing_and_resuming_one_is_not(said, store):
    store.open("Gateway")
    said("prompt")
    store.mark_resumed("gateway")
    assert any(edits(said, 3))
    said("prompt", session_id="two")
    store.open("Another")
    assert not any(edits(said, 3, session_id="two"))


def test_it_comes_again_after_a_compaction_and_not_after_clear(said, store):
    assert any(edits(said, 3))
    assert said("session-start", source="compact") == REQUEST
    assert not any(edits(said, 3))
    assert said("session-start", source="clear") == ""
    said("prompt")
    store.open("Gateway")
    assert REQUEST not in said("session-start", source="compact")
    assert any(edits(said, 3))


def test_a_setting_moves_it_to_the_end_of_the_turn_or_turns_it_off(said, repo):
    repo.git("config", "gitthreads.reminder", "stop")
    assert said("stop") == "" and not any(edits(said, 4))
    assert said("stop", stop_hook_active=True) == said("stop", hook_event_name="Interrupt") == ""
    assert [said("stop"), said("stop")] == [REQUEST, ""]
    assert [said("session-start", source="compact"), said("stop")] == ["", REQUEST]
    repo.git("config", "gitthreads.reminder", "off")
    assert not any(edits(said, 4, session_id="two")) and said("stop", session_id="two") == ""


def test_a_subagent_is_briefed_and_told_to_recall(said, store):
    assert said("subagent", agent_id="sub") == ""
    store.open("Gateway")
    store.append("gateway", "Never restart it", type="constraint")
    text = said("subagent", agent_id="sub")
    assert "Never restart it" in text and "gitthreads recall" in text


@pytest.mark.parametrize("name", ["prompt", "warn"])
def test_gemini_is_briefed_with_the_next_prompt(said, store, monkeypatch, name):
    def briefed():
        return ["Active" in said(name, hook_event_name="BeforeAgent") for _ in range(2)]

    def request(first):
        said("compress", llm_request={"messages": [{"role": "user", "content": first}]})

    monkeypatch.setenv("GEMINI_SESSION_ID", "abcdefgh-1")
    store.open("Gateway")
    for source in ("startup", "resume", "clear"):
        assert said("session-start", source=source) == "" and briefed() == [True, False]
    said("compress", trigger="auto")
    request("Hello")
    assert briefed() == [False, False]
    said("compress", trigger="manual")
    assert briefed() == [True, False]
    for summary, is_new in (("manual", False), ("automatic", True), ("automatic", False)):
        request(f"<state_snapshot>{summary}</state_snapshot>")
        assert briefed() == [is_new, False]
