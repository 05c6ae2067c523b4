"""The plan file, and the replies made from it."""

import json

import pytest
from hypothesis import given, strategies as st

from gitthreads.review import Decision, Plan
from gitthreads.review.errors import PlanError
from tests.support.github import person
from tests.support.github_review import refused

FIX = {"id": "T", "disposition": "fixed", "class": "typo", "site": "a.py", "summary": "Café"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_reads_however_it_was_saved(tmp_path, encoding):
    text = json.dumps({"threads": [FIX | {"commit": "abc1234"}]}, indent=2, ensure_ascii=False)
    (tmp_path / "plan.json").write_text(text, encoding, newline="\r\n")
    expected = Decision("T", "fixed", "abc1234", "typo", "a.py", "Café")
    assert Plan.read(tmp_path / "plan.json") == Plan([expected], {})


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ('{\n"threads": [,]}', "plan.json:2: not valid JSON"),
        ('{"threads": [], "threads": []}', 'key "threads" is there twice'),
        ([], "one JSON object"),
        ({"version": 2}, "must be 1"),
        ({"pr": True}, '"pr" must be'),
        ({"thread": []}, 'key "thread"'),
        ({"threads": {}}, "list of objects"),
        ({"threads": [FIX]}, 'T: fixed needs "commit"'),
        ({"threads": [FIX | {"commit": "HEAD"}]}, "7 hex digits"),
        ({"threads": [FIX | {"commit": 1234567}]}, "must be text"),
        ({"threads": [{"id": "T", "disposition": "declined"}]}, 'needs "reason"'),
        ({"threads": [{"id": "T", "disposition": "skip"}] * 2}, "listed twice"),
        ({"rules": [{"class": "typo", "rule": "Spell."}] * 2}, "two rules"),
        ({"rules": [{"class": "typo", "rule": " "}]}, "is empty"),
    ],
)
def test_a_faulty_plan(plan, words):
    text = plan if isinstance(plan, str) else json.dumps(plan)
    refused(2, words, Plan.parse, text, "plan.json")


def test_a_capital_or_a_quoted_number_is_understood():
    plan = Plan.parse('{"pr": "7", "threads": [{"id": " T ", "disposition": "Skip"}]}')
    assert plan == Plan([Decision("T", "skip")], {}, 7)


def test_a_missing_plan(tmp_path):
    refused(2, "no such file", Plan.read, tmp_path / "plan.json")


def test_a_skeleton_cannot_be_settled_unread(review):
    review.finding(isResolved=True)
    ours = review.finding(line=None, originalLine=12)
    review.finding(author=person("reviewer"))
    skeleton = review.loop.plan()
    assert [(one["disposition"], one["site"]) for one in skeleton["threads"]] == [
        ("", "app.py:12"),
        ("skip", "app.py:1"),
    ]
    refused(2, f'{ours["id"]}: "disposition" must be', Plan.parse, json.dumps(skeleton))
    refused(2, "the plan is for #8", review.loop.settle, Plan([], {}, pr=8))


KEYS = st.sampled_from(["threads", "rules", "pr", "id", "disposition", "class", "rule", "reason"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=4) | st.sampled_from(["skip", "fixed"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_json_is_a_sound_plan_or_a_clear_refusal(fields):
    try:
        assert Plan.parse(json.dumps(fields)).faults() == []
    except PlanError as error:
        assert error.hint
