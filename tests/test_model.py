"""The model's values work with the standard library's tools."""

import copy
import pickle
from dataclasses import FrozenInstanceError, asdict, replace
from pprint import pformat

import pytest

from gitthreads import Entry, Wait

ENTRY = Entry(timestamp=None, author="a", type="note", content="text", attributes={"to": "b"})


@pytest.fixture
def values(store):
    thread = store.open("A slow build", context="text " * 40, tags=["ci"])
    store.append(thread.id, "more " * 40)
    thread = store.get(thread.id)
    return [thread, thread.entries[-1], store.list()[0], Wait(what="a release " * 20)]


def test_values_are_printed_copied_and_pickled(values):
    for value in values:
        assert pformat(value).startswith(f"{type(value).__name__}(")
        assert "id" in asdict(value) or "content" in asdict(value)
        pickled = pickle.loads(pickle.dumps(value))
        for twin in (pickled, copy.copy(value), copy.deepcopy(value), replace(value)):
            assert twin == value
            assert hash(twin) == hash(value)
        with pytest.raises(FrozenInstanceError):
            value.id = "other"


def test_an_entry_is_the_same_at_any_position():
    assert {ENTRY, replace(ENTRY, number=7)} == {ENTRY}
    changed = replace(ENTRY, attributes={})
    assert changed != ENTRY
    assert changed.id != ENTRY.id


def test_a_summary_does_not_equal_its_thread(values):
    thread, _, summary, _ = values
    assert summary.id == thread.id
    assert summary != thread


def test_a_pickled_listing_keeps_its_problems(repo, store, values):
    (repo.path / values[0].path).with_name("broken.md").write_text("---\ntags: [\n---\n# Broken\n")
    listing = pickle.loads(pickle.dumps(store.list()))
    assert listing == [values[2]]
    assert [problem.path.rpartition("/")[2] for problem in listing.problems] == ["broken.md"]
