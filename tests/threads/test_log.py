from datetime import timedelta

import pytest

from gitthreads import UsageError, times
from tests.branches.helpers import diverge


@pytest.fixture
def history(repo, store, monkeypatch):
    def days_ago(days):
        monkeypatch.setattr(times, "now", lambda: now - timedelta(days=days))

    now = times.now()
    days_ago(30)
    store.open("Gateway", tags=["api"])
    store.open("Report", format="kt")
    for days, ref, text, options in [
        (20, "gateway", "30 s", {"type": "decision", "author": "agent-1"}),
        (10, "KT-001", "No Redis", {"type": "constraint", "author": "agent-10"}),
        (5, "gateway", "Retries", {"type": "dead-end"}),
        (2, "KT-001", "Index it", {"type": "next"}),
        (1, "gateway", "35 s", {"corrects": 1}),
    ]:
        days_ago(days)
        store.append(ref, text, **options)
    days_ago(0)
    repo.write(".planning/threads/typed.md", "# Typed\n## Sessions\nNo date\n")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["35 s", "Index it", "Retries", "No Redis", "30 s", "Report", "No date"]),
        ({"type": "decision"}, ["35 s", "No Redis", "30 s"]),
        ({"type": ["next", "finding"]}, ["Index it", "Retries"]),
        ({"since": "3d"}, ["35 s", "Index it"]),
        ({"since": "yesterday"}, ["35 s"]),
        ({"since": "2000-01-01", "ref": "report"}, ["Index it", "No Redis", "Report"]),
        ({"author": "Agent-1"}, ["30 s"]),
        ({"tags": ["API"], "limit": 2}, ["35 s", "Retries"]),
        ({"limit": 3}, ["35 s", "Index it", "Retries"]),
    ],
)
def test_entries_come_newest_first(history, store, filters, expected):
    assert [row.entry.content for row in store.log(**filters)] == expected


@pytest.mark.parametrize("filters", [{"type": "todo"}, {"since": "soon"}, {"since": "999999w"}])
def test_a_filter_that_means_nothing_is_refused(store, filters):
    with pytest.raises(UsageError):
        store.log(**filters)


def test_the_decision_record_says_what_was_corrected_or_unreadable(history, repo):
    repo.write(".aether/data/threads/KT-002.json", "{")
    result = repo.run("log", "--type", "decision", status=4)
    assert "corrected by entry 3)\n    30 s" in result.stdout
    assert "KT-002.json" in result.stderr


def test_show_takes_a_type_and_a_count(history, repo):
    shown = repo.json("show", "gateway", "--type", "decision", "--last", "1")["thread"]
    assert [entry["number"] for entry in shown["entries"]] == [3]
    text = repo.run("show", "gateway", "--last", "2").stdout
    assert "Entries (2 of 3):\n  2. [dead-end]" in text and "30 s" not in text


@pytest.mark.parametrize("format", ["silver", "kt"])
@pytest.mark.parametrize("link", ["answers", "corrects"])
def test_a_merge_shows_what_the_sides_disagree_on(repo, store, format, link):
    store.init()
    ref = store.open("Gateway", format=format).id
    asked = store.append(ref, "How long?", type="question").entries[-1]
    repo.commit_all()
    links = {link: asked.id}
    diverge(
        repo, lambda: store.append(ref, "30 s", **links), lambda: store.append(ref, "60 s", **links)
    )
    repo.git("merge", "--no-edit", "main")
    assert "Disagreements:" in repo.run("show", ref).stdout
    assert {row.entry.content for row in store.log() if row.disputed} == {"30 s", "60 s"}
    store.append(ref, "Measured: 45 s", corrects=asked.number + 1)
    assert "Disagreements:" not in repo.run("show", ref).stdout


TYPED = """# Queue

Started: 2024-03-01

## Decisions

- Keep one queue.

### 2024-04-02 Retries

Three at most.

## Non-goals

- A dashboard

## Do not reopen

- Kafka

## Next steps

- Measure it.
"""


def test_a_type_also_finds_what_was_typed_by_hand(repo, store):
    def logged(**filters):
        return [(row.entry.date, row.kind, row.entry.content) for row in store.log(**filters)]

    repo.write(".planning/threads/queue.md", TYPED)
    retries = ("2024-04-02", "decision", "2024-04-02 Retries: Three at most.")
    kafka = ("2024-03-01", "constraint", "Do not reopen: Kafka")
    assert logged(type="decision") == [
        retries,
        ("2024-03-01", "constraint", "Non-goals: A dashboard"),
        kafka,
        ("2024-03-01", "decision", "Keep one queue."),
    ]
    assert logged(type="decision", since="2024-04-01") == [retries]
    assert logged() == logged(type="decision", author="ada") == []
    [step] = store.statements("queue", kind="next")
    said = repo.run("log", "--type=next").stdout
    assert f"queue, typed by hand [next] ({step.id}, not done)\n    Measure it." in said
    store.close("queue", "Shipped")
    assert logged(type=["constraint", "next"]) == [kafka]


def test_typed_text_in_an_undated_thread_has_gits_date(repo, store):
    repo.write(".planning/threads/queue.md", "# Queue\n\n## Ruled out\n\n- Polling\n")
    repo.git("add", "--all")
    repo.git("commit", "--message=Queue", "--date=2024-03-05T12:00:00")
    [row] = store.log(type="dead-end", since="2024-01-01")
    assert (row.entry.date, row.entry.number, row.entry.content) == ("2024-03-05", 0, "Polling")
