"""Cursor needs a login, so these events are built from its hooks reference."""

import json
from itertools import count

import pytest

from tests.support.repo import Repo
from tests.support.rules import add_rule


@pytest.fixture(params=["cursor", "claude"])
def send(request, repo, store, home, built_once):
    """Run the installed command for one of Cursor's events, from where it runs a user's hooks."""

    def build():
        repo.write("src/pool.py", "SIZE = 12\n")
        repo.run("install", request.param)
        store.open("Gateway timeouts", id="gateway")
        store.open("Invoice rounding drifts by a cent", id="rounding")
        store.append(
            "rounding", "Twelve is the licence limit", type="finding", files=["src/pool.py"]
        )
        store.close("rounding", "Round invoice totals once, with banker's rounding")
        store.open("Style")
        add_rule(store, "Stdout is the protocol", applies_to="src/", forbid=r"print\(")
        add_rule(store, "It is generated", applies_to="src/made.py", no_edit=True)
        repo.commit_all()

    built_once(f"hooks of {request.param}", build, repo.path)
    name = "cursor/hooks" if request.param == "cursor" else "claude/settings"
    installed, numbers = json.loads(repo.read(f".{name}.json"))["hooks"], count()

    def send(event, **fields):
        as_claudes = event.replace("beforeSubmitPrompt", "userPromptSubmit")
        [entry] = installed.get(event) or installed[as_claudes[0].upper() + as_claudes[1:]]
        hook = entry.get("hooks", [entry])[0]["command"].split("gitthreads hook ")[1].split(";")[0]
        fields |= {"conversation_id": "c", "generation_id": str(next(numbers))}
        fields |= {"hook_event_name": event, "workspace_roots": [str(repo.path)]}
        return json.loads(Repo(home).run("hook", hook, stdin=json.dumps(fields)).stdout or "{}")

    return send


def after_reading(send, path="README.md"):
    reply = send("postToolUse", tool_name="Read", tool_input={"file_path": path})
    return reply.get("additional_context", "")


def test_the_briefing_comes_once_and_again_after_a_compaction(send):
    assert "gateway" in send("sessionStart", session_id="c")["additional_context"]
    assert after_reading(send) == ""
    assert send("preCompact", trigger="auto") == {}
    assert ["gateway" in after_reading(send) for _ in range(2)] == [True, False]


def test_what_a_prompt_recalls_comes_with_the_next_tool(send):
    """As in its cloud, which has no session start."""
    assert send("beforeSubmitPrompt", prompt="Why does invoice rounding drift by a cent?") == {}
    told = after_reading(send)
    assert "Active threads" in told and "banker's rounding" in told
    assert after_reading(send) == ""


def test_a_note_comes_with_its_file(send):
    send("sessionStart")
    assert "Twelve is the licence limit" in after_reading(send, "src/pool.py")


def test_a_denial_is_addressed_to_the_model(send, repo):
    write = {"file_path": "src/pool.py", "content": "print(1)\n"}
    reply = send("preToolUse", tool_name="Write", tool_input=write)
    assert reply["permission"] == "deny" and "Stdout is the protocol" in reply["agent_message"]
    shell = {"command": "echo 1 >made.py", "working_directory": str(repo.path / "src")}
    assert (
        "It is generated"
        in send("preToolUse", tool_name="Shell", tool_input=shell)["agent_message"]
    )
    assert send("preToolUse", tool_name="Shell", tool_input={"command": shell["command"]}) == {}


@pytest.mark.parametrize(
    ("status", "loops", "is_sent_back"),
    [("completed", 0, True), ("completed", 1, False), ("aborted", 0, False)],
)
def test_it_is_sent_back_once_or_else_told_later(send, repo, status, loops, is_sent_back):
    send("beforeSubmitPrompt", prompt="Go")
    repo.write("src/pool.py", "print(1)\n")
    reply = send("stop", status=status, loop_count=loops)
    assert ("adds `print(1)`" in reply.get("followup_message", "")) == is_sent_back
    send("beforeSubmitPrompt", prompt="Go on")
    assert ("adds `print(1)`" in after_reading(send)) != is_sent_back
