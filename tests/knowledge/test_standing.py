import pytest

from gitthreads import ThreadError
from gitthreads.knowledge.standing import Standing


class Scribe:
    def __init__(self, store, format):
        self.store = store
        self.id = store.open("Gateway", format=format).id

    def add(self, text, type="note", **links):
        return self.store.append(self.id, text, type=type, **links).entries[-1].id

    @property
    def standing(self):
        return Standing(self.store.get(self.id))


@pytest.fixture(params=["silver", "kt"])
def thread(request, store):
    return Scribe(store, request.param)


def texts(entries):
    return [entry.content for entry in entries]


def test_a_kind_is_stored_as_an_old_type_and_an_attribute(thread):
    for kind, type in [("next", "note"), ("dead-end", "finding"), ("constraint", "decision")]:
        thread.add("text", kind)
        stored = thread.standing.thread.entries[-1].to_json()
        assert (stored["type"], stored["kind"]) == (type, kind)
        assert stored["attributes"] == {"kind": kind}


def test_a_step_is_open_through_its_corrections_until_it_is_done(thread):
    first = thread.add("Raise the limit", "next")
    thread.add("Tell support", "next")
    thread.add("Raise it to 60 s", corrects=first)
    assert texts(thread.standing.next_steps) == ["Tell support", "Raise it to 60 s"]
    note = thread.add("", done=first)
    assert texts(thread.standing.next_steps) == ["Tell support"]
    assert thread.standing.thread.entries[-1].content == "Done: Raise it to 60 s"
    with pytest.raises(ThreadError, match="already done"):
        thread.add("again", done=first)
    with pytest.raises(ThreadError, match="not a next step"):
        thread.add("again", done=note)


def test_a_plain_correction_lifts_a_constraint_or_dead_end(thread):
    thread.add("Never on Friday", "constraint", corrects=thread.add("Never", "constraint"))
    thread.add("Redis is allowed", corrects=thread.add("No Redis", "constraint"))
    thread.add("Retries do work", corrects=thread.add("Retries fail", "dead-end"))
    standing = thread.standing
    assert texts(standing.constraints) == ["Never on Friday"]
    assert texts(standing.decisions) == ["Redis is allowed"]
    assert (standing.dead_ends, texts(standing.findings)) == ([], ["Retries do work"])


def test_two_corrections_disagree_until_one_is_corrected(thread, notices):
    first = thread.add("30 s", "decision")
    side = thread.add("35 s", corrects=first)
    thread.add("35 s.", corrects=first)
    assert thread.standing.disagreements == []
    thread.add("40 s", corrects=first)
    (found,) = thread.standing.disagreements
    assert (found.subject.content, texts(found.sides)) == ("30 s", ["35 s", "35 s.", "40 s"])
    thread.add("Measured: 40 s", corrects=side)
    assert thread.standing.disagreements == []
    assert texts(thread.standing.decisions) == ["Measured: 40 s"]
    assert "settles a disagreement" in notices[-1]
