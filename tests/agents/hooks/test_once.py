import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitthreads.agents.hooks import once
from tests.support.rules import Session, add_rule

TOUCH = {"tool_name": "Bash", "tool_input": {"command": "touch x"}}


def test_a_second_file_is_not_answered_and_a_retry_is(repo, store):
    add_rule(store, "No markers", forbid_command="^touch ")
    send = Session(repo).send
    assert [bool(send("before-tool", **TOUCH, tool_use_id=id)) for id in "112"] == [1, 0, 1]
    assert send("gate-pr", **TOUCH, tool_use_id="2") == {}
    # With no id of its own, a call cannot be told from its retry.
    assert all(send("before-tool", **TOUCH, prompt_id="1") for _ in range(2))


def test_hooks_that_start_together_give_one_briefing(repo, store):
    store.open("Gateway")
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda _: Session(repo).told("session-start", timestamp="1"), range(4))
        assert sum("gateway" in reply for reply in replies) == 1


def test_the_record_expires_stays_small_and_may_be_damaged(repo, store, monkeypatch):
    monkeypatch.setattr(once, "_BYTES_KEPT", 500)
    for event in range(50):
        assert [once.is_first(store.repository, event, 30) for _ in range(2)] == [True, False]
    assert once.is_first(store.repository, 49, 0)
    record = repo.path / ".git/gitthreads/answered"
    assert record.stat().st_size < 600
    record.unlink()
    record.mkdir()
    assert once.is_first(store.repository, 49, 30)


@pytest.mark.parametrize(
    ("agent", "sign"), [("claude", "prompt_id"), ("copilot", "timestamp"), ("codex", "turn_id")]
)
def test_a_hook_loads_one_adapter_and_no_installer(repo, store, agent, sign):
    store.open("Gateway")
    script = """if True:
        import sys
        from gitthreads.agents.hooks.run import answer
        for hook in ("session-start", "prompt", "before-tool", "file", "stop"):
            answer(hook, SENT)
        print(*sys.modules)
    """.replace("SENT", json.dumps({"session_id": "s", "prompt": "gateway", sign: "1", **TOUCH}))
    loaded = repo.call(sys.executable, "-c", script).stdout.split()
    ours = {name for name in loaded if ".adapters." in name or "agents.install" in name}
    assert ours == {f"gitthreads.agents.adapters.{name}" for name in ("base", agent)}
