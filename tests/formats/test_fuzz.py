"""Any file gives a thread or one of our errors, and any edit of a thread loses nothing."""

import json

from hypothesis import example, given, strategies as st

from gitthreads import Entry, FileError, Status
from gitthreads.briefing.full_thread import whole_thread
from gitthreads.briefing.resume import briefing
from gitthreads.formats.edit import Edit
from gitthreads.formats.parse import parse
from gitthreads.knowledge.standing import statements_of
from gitthreads.waits.cogos_import import read_registry
from tests.support.statements import brief_of
from tests.support.texts import HOSTILE_LINES

TYPED_LINES = [
    *("  ```", " ```", "Is it?", "Open Questions", "Sessions", "title: [a] b", "what: x #1"),
    *("# Title", "## Open Questions", "### Open questions", "### 1. Why?", "- a question", "* b"),
    *(
        "## Status",
        "## Status: done",
        "Status:",
        "**Status:** x",
        "- Closed",
        "## Goal",
        "## Notes",
    ),
    *("Updated: 2026-01-01", "Date: 9999-99-99", "## Session 2026-01-02", "Tags: a, b", "words"),
    *(
        "status: open",
        "status:",
        "updated:",
        "tags: [a]",
        "predicate: x",
        "expected_by: 0001-01-01",
    ),
]
lines = st.lists(
    st.sampled_from(HOSTILE_LINES + TYPED_LINES * 2) | st.text(max_size=8), max_size=14
)
markdown = st.one_of(
    lines, st.tuples(lines, lines).map(lambda two: ["---", *two[0][:3], "---", *two[1]])
)
keys = st.sampled_from(
    ["title", "status", "tags", "entries", "content", "timestamp", "threads", "id"]
)
keys |= st.sampled_from(
    ["predicate", "expected_by", "opened", "type", "corrects", "answers", "what"]
)
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["\ud800", "2026-01-01", "question"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=5),
)


def exercise(data, path):
    try:
        document = parse(data, path, "t")
    except FileError as error:
        assert error.path == path
        return
    for kind, status in (("question", Status.IN_PROGRESS), ("resolution", Status.RESOLVED)):
        before = document.thread
        assert briefing(brief_of(before), before) and whole_thread(before, statements_of(before))
        entry = Entry(timestamp="2026-06-01T00:00:00Z", author="a", type=kind, content="new\nline")
        try:
            document = parse(document.apply(Edit(entry, status=status)), path, "t")
        except FileError as error:  # more text can change chardet's guess at random bytes
            assert error.hint == document.source.doubt.hint
            return
        assert list(document.thread.entries) == [*before.entries, entry]
        assert document.thread.title == before.title
        asked = ["new"] if kind == "question" else []
        assert sorted(document.thread.open_questions) == sorted([*before.open_questions, *asked])
    assert (document.thread.status, document.thread.resolution) == ("resolved", "new\nline")


@given(markdown, st.sampled_from(["\n", "\r\n"]))
@example(["---", "# Title", "%", "---"], "\n")
@example(["- **note** (2026-01-01T00:00:00Z, x): above", "# Title"], "\n")
@example(["## Status", "### Open questions", "- a question"], "\n")
@example(["# Title", "Open Questions", "---", "- a question"], "\n")
def test_markdown(typed, newline):
    exercise(newline.join(typed).encode(), "t.md")


@given(st.dictionaries(keys, values, max_size=6), st.sampled_from([None, 2]))
def test_kt(thread, indent):
    exercise(json.dumps(thread, indent=indent).encode(), "KT-001.json")


@given(st.binary(max_size=40), st.sampled_from(["t.md", "KT-001.json"]))
def test_bytes(data, path):
    exercise(data, path)


@given(values)
def test_cogos_registry(threads):
    try:
        records = read_registry(json.dumps({"threads": threads}).encode(), "r.json")
    except FileError as error:
        assert error.line == 1
    else:
        assert len(records) == len(threads)
