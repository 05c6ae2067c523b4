"""Threads and the ledger, after the real prettier and mdformat."""

import re

import pytest

from gitthreads.ledger import Ledger
from gitthreads.model import standing_resolutions
from gitthreads.watch import Watch
from tests.support.formatters import FORMATTERS, PRETTIER, reformat

LONG = (
    "Is *this* question so long that a formatter which wraps prose has to break it, or is it not?"
)
WRONG = "Drop the table in __init__.py \nand then:\n* a > 1.5\n* b\n\n```js\nf('x')\n```"
RULE = "Use a with block in __init__.py, and do so *every* time that you open any file at all."
PURPOSE = "Keep what we found, so that the next milestone does not have to find it all again"
TAGS = [f"a-rather-long-tag-{number}" for number in range(5)]


def letters(text):
    return re.sub(r"[\W_]", "", text)


def add_rules(store, text):
    ledger = Ledger(store.repository)
    for name in ("leak", "race", "typo"):
        for pr in (1, 2):
            ledger.record(name, "src/a b.py:8", pr=pr, thread=f"{name}{pr}", summary=text)
        ledger.promote(name, text, commit=False)
    ledger.retire("typo", text, commit=False)
    return ledger


def add_wait(repo, name, predicate):
    repo.run(
        *("add", "--what", f"{name} is there", "--why", "to ship: now", "--id", name, "--tag", "x"),
        *("--predicate", predicate, "--expected-by", "2020-01-01T00:00:00Z", "--force"),
    )


@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatter_changes_no_meaning(repo, store, formatter):
    store.open("Drop __init__.py", id="drop", context="Why:\n* a\n* b", tags=TAGS)
    store.append("drop", WRONG, type="decision", author="An author with a *long* name")
    store.append("drop", "Keep it", type="decision", corrects=1)
    for question in (LONG, f"{LONG}\nReally?", "[x] or __y__?", "Is it done?"):
        store.append("drop", question, type="question")
    store.append("drop", "Yes", answers=6)
    store.close("drop", "Gone from __init__.py ")
    store.reopen("drop", "It is back")
    store.open("Done", tags=["x"])
    store.close("done", "It was *this*")
    watch = Watch(store)
    watch.register("bob")
    seen = watch.send("bob", "Look at __init__.py \nsoon", thread="drop", author="ann")
    watch.send("bob", "And at *this*", thread="drop", author="ann")
    watch.ack([seen.id], name="bob")
    ledger = add_rules(store, RULE)
    before, hits = store.get("drop"), ledger.hits()
    repo.commit_all()
    repo.git("switch", "--quiet", "--create", "tidy")

    reformat(repo, formatter)
    reformat(repo, formatter)  # a second run may change more

    after = store.get("drop")
    assert after.entries[0].id != before.entries[0].id
    for name in ("status", "tags", "created", "updated", "entry_count", "sections"):
        assert getattr(after, name) == getattr(before, name)
    assert [entry.author for entry in after.entries] == [entry.author for entry in before.entries]
    assert after.linked_by("corrects") == {after.entries[0].id: after.entries[1]}
    assert standing_resolutions(after.entries) == []
    assert [(q.id, q.open) for q in after.questions] == [(q.id, q.open) for q in before.questions]
    assert [letters(card.content) for card in watch.inbox("bob")] == ["Andatthis"]
    assert [thread.id for thread in store.list("resolved")] == ["done"]
    assert [hit[:6] for hit in ledger.hits()] == [hit[:6] for hit in hits]
    [retired] = ledger.retired()
    assert (retired.threads, letters(retired.reason)) == (("typo1", "typo2"), letters(RULE))

    answered = store.append("drop", "No", answers=3, tags=["new"])
    assert answered.entries[-1].targets("answers") == [after.entries[2].id]
    assert (len(answered.open_questions), answered.tags) == (2, (*TAGS, "new"))
    store.reopen("done", "Not yet")
    assert repo.read(".planning/threads/done.md").endswith("## Resolution\n")
    ledger.record("leak", "b.py", pr=3, thread="leak3")
    ledger.retire("leak", "Linted", commit=False)
    assert (len(ledger.hits()), len(ledger.retired()), ledger.verify().problems) == (7, 2, [])


@pytest.mark.parametrize("formatter", ["prettier-wrap", "prettier-narrow", "mdformat-wrap"])
def test_a_rewrapped_header_is_read_and_kept_current(repo, store, formatter):
    headers = {
        "plain": "Status: in_progress\nCreated: 2020-01-02\nLast updated: 2020-01-03",
        "bold": "**Owner:** Sam of ops\n**Created:** 2020-01-02\n**Status:** active\n"
        f"**Purpose:** {PURPOSE}\n**Last updated:** 2020-01-03",
        "marked": f"Status: in_progress\nCreated: 2020-01-02 <!-- uid {'ab' * 64} -->\n"
        "Last updated: 2020-01-03",
    }
    for name, header in headers.items():
        repo.write(f".planning/threads/{name}.md", f"# Thread: T\n\n{header}\n\n## Sessions\n")
    reformat(repo, formatter)
    for name in headers:
        thread = store.get(name)
        dates = (thread.created, thread.updated)
        assert (thread.status, *dates) == ("in_progress", "2020-01-02", "2020-01-03"), name
        if name == "bold":
            assert " ".join(thread.context.split()) == PURPOSE
        else:
            assert thread.sections == ()
        closed = store.close(name, "Done")
        assert (closed.status, closed.created) == ("resolved", "2020-01-02")
        assert "2020-01-03" not in repo.read(closed.path)


@pytest.mark.parametrize("formatter", ["mdformat", "mdformat-wrap", "prettier-wrap"])
def test_a_wait_that_was_typed_by_hand_outlives_a_formatter(repo, store, formatter):
    keys = 'predicate: "false"\nexpected_by: 2020-01-01\n'
    typed = {
        "comment": f"---\n# Ask first\n{keys}---\n# T\n",
        "between": f"---\ntitle: T\n# Ask first\n{keys}---\n# T\n",
        "capitals": f"---\nTitle: T\n{keys.replace('pre', 'Pre')}---\n# T\n",
        "under": f"# T\n\n---\n{keys}---\n\nText\n",
    }
    for name, text in typed.items():
        repo.write(f".planning/threads/{name}.md", text)
    reformat(repo, formatter)
    for name in typed:
        for thread in (store.get(name), store.append(name, "Still")):
            assert (thread.title, thread.wait.predicate) == ("T", "false"), name
            assert thread.wait.overdue
    assert "# Ask first\n" in repo.read(".planning/threads/between.md")


def test_a_wait_outlives_mdformat(repo, store):
    add_wait(repo, "plain", "test -f out.txt")
    add_wait(repo, "spaced", "test -f 'a  b' && ls *.py")
    repo.write(
        ".planning/threads/gsd.md",
        "---\ntitle: 'A: b'\ntags:\n  - one\n  - two\nstatus: resolved\n---\n\n## Goal\n\nG\n",
    )
    reformat(repo, "mdformat")
    assert "## id: plain" in repo.read(".planning/threads/plain.md")

    said = repo.run("check", status=None).stdout
    assert re.search(r"orphaned.*plain|plain.*orphaned", said)
    assert re.search(r"broken.*spaced|spaced.*broken", said)
    assert "formatter" in store.get("spaced").wait.problem
    gsd = store.get("gsd")
    assert (gsd.title, gsd.tags, gsd.status, gsd.context) == (
        "A: b",
        ("one", "two"),
        "resolved",
        "G",
    )

    assert store.append("spaced", "Still").wait.predicate is None
    assert store.close("plain", "Came").wait.closed_reason == "Came"
    assert repo.read(".planning/threads/plain.md").startswith("---\nid: plain\n")


def test_what_is_written_passes_prettier(repo, store):
    add_wait(repo, "wait", 'test -f "it\'s"')
    for format in ("silver", "kt"):
        store.close(store.open(f"Bare {format}", format=format).id, "Done")
        store.open(f"Many tags {format}", tags=TAGS, format=format)
        thread = store.open(f"Full {format}", context="Why", format=format).id
        asked = store.append(thread, "Which?", type="question", tags=["y z"]).entries[-1]
        store.append(thread, "Use it\nfor now", type="decision", answers=asked.number, tags=TAGS)
        store.close(thread, "It works", learn=True)
        store.reopen(thread, "It does not")
    store.close("wait", "It's here: now")
    store.regenerate_index()
    add_rules(store, "Close it")
    repo.call(*PRETTIER, "--check", ".")


@pytest.mark.parametrize("format", ["silver", "kt"])
@pytest.mark.parametrize("anchored", [True, False])
def test_links_outlive_a_redaction(repo, store, format, anchored, monkeypatch):
    if not anchored:  # as release 0.1.0 wrote them
        for module in ("threads.write.writer", "watch.card_writing"):
            monkeypatch.setattr(f"gitthreads.{module}.anchors_for", lambda *_: "")
    name = store.open("Keys", format=format).id
    wrong = store.append(name, "Use hunter2", type="decision").entries[-1]
    store.append(name, "Use the vault", type="decision", corrects=wrong.id)
    store.append(name, "Is hunter2 safe?", type="question")
    store.append(name, "No", answers=store.get(name).entry_count)
    watch = Watch(store)
    watch.register("bob")
    watch.ack([watch.send("bob", "Try hunter2", thread=name, author="ann").id], name="bob")
    store.close(name, "It was hunter2")
    path = store.reopen(name, "Again").path
    repo.commit_all()
    repo.write(path, repo.read(path).replace("hunter2", "[redacted]"))

    thread = store.get(name)
    corrected = [
        entry.content for entry in thread.entries if entry.id in thread.linked_by("corrects")
    ]
    assert corrected == ["Use [redacted]"]
    assert thread.open_questions == ()
    assert standing_resolutions(thread.entries) == []
    assert watch.inbox("bob") == []


def test_a_card_of_another_worktree_stays_acknowledged(repo, store, tmp_path):
    store.open("Shared", commit=True)
    watch = Watch(store)
    watch.register("bob")
    watch.send("bob", "See __a__", thread="shared", author="ann", commit=True)
    other = repo.worktree(tmp_path / "other", "side")
    other.run("open", "Theirs")
    other.run("send", "bob", "--thread", "theirs", "--author", "ann", f"{LONG}\n{WRONG}")
    reformat(other, "prettier")
    cards = watch.inbox("bob")
    assert len(cards) == 2
    watch.ack([card.id for card in cards], name="bob")
    reformat(other, "prettier-wrap")
    reformat(repo, "prettier-narrow")
    assert watch.inbox("bob") == []


def test_no_break_spaces_hide_neither_an_entry_nor_a_retirement(repo, store):
    path = store.open("Pasted").path
    store.append("pasted", "Keep", type="decision")
    repo.write(
        path, re.sub(r"(?m)^- .*", lambda line: line[0].replace(" ", "\xa0"), repo.read(path))
    )
    assert [(entry.type, entry.content) for entry in store.get("pasted").entries] == [
        ("decision", "Keep")
    ]
    add_rules(store, "Close it")
    start, rule = repo.read(".ai-dev-baseline/patterns.md").split("## Retired")
    repo.write(".ai-dev-baseline/patterns.md", start + rule.replace(" ", "\xa0"))
    assert "U+00A0" in repo.run("ledger", "classes", status=18).stderr
