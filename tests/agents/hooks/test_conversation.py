import json
import os

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation


def test_each_session_and_subagent_has_its_own_record(store):
    def record(**event):
        return Conversation(store.repository, Event(**event))

    record(session="../s").remember("thread:a", "file:x\ny\udc80")
    assert "thread:a" in record(session="../s") and "file:x\ny\udc80" in record(session="../s")
    assert "file:x" not in record(session="../s")
    assert "thread:a" not in record(session="other")
    assert "thread:a" not in record(session="../s", subagent="helper")
    record().remember("thread:a")
    assert "thread:a" not in record()


def test_a_compaction_empties_the_record_and_a_resume_does_not(repo, store):
    event = Event(session="s")
    Conversation(store.repository, event).remember("thread:a")
    for source, kept in (("resume", True), ("compact", False)):
        repo.run("hook", "session-start", stdin=json.dumps({"session_id": "s", "source": source}))
        assert ("thread:a" in Conversation(store.repository, event)) == kept


def test_only_recent_conversations_are_kept(store):
    for number in range(701):
        Conversation(store.repository, Event(session=f"s{number}")).remember("x")
    folder = f"{store.repository.shared_state_dir}/conversations"
    assert len(os.listdir(folder)) == 600
    assert not any(os.stat(record).st_mode & 0o111 for record in os.scandir(folder))
