import shlex

import pytest

from tests.branches.fragments.writes import fragments_in

WRITES = {
    "entry": lambda store, _: store.append("one", "Some words"),
    "tag": lambda store, _: store.edit("one", tags=["words"]),
    "hit": lambda _, ledger: ledger.record("leak", "words.py", 1),
    "rule": lambda _, ledger: ledger.promote("race", "Some words", threshold=1, commit=False),
}


@pytest.fixture(params=WRITES)
def landed(request, on, store, ledger, built_once):
    """The path of a fragment on main, seen from a branch."""

    def build():
        ledger.record("race", "app.py", 1)
        store.fold()
        WRITES[request.param](store, ledger)
        on.commit_all()
        on.git("switch", "-qc", "topic")

    built_once(f"landed {request.param}", build, on.path)
    return fragments_in(on)[0]


def test_a_fold_loses_nothing_and_changes_nothing(on, store, landed):
    store.fold()
    assert store.verify().ok
    found = store.diff()
    assert (found.threads, found.rules, found.hits_added, found.hits_removed) == ([], [], 0, 0)
    on.git("add", "--all")
    assert store.verify(staged=True).ok


@pytest.mark.parametrize("how", ["changed", "dropped"])
def test_a_fragment_that_is_changed_or_dropped(on, store, landed, how):
    on.write(landed, on.read(landed).replace("words", "other"))
    if how == "dropped":
        (on.path / landed).unlink()
    on.git("add", "--all")
    for found in (store.verify(), store.verify(staged=True)):
        assert [(one.kind, one.path) for one in found.errors] == [(f"fragment-{how}", landed)]
    on.commit_all("Redact\n\nThreads-Rewrite: a secret")
    assert store.verify().ok


def test_diff_shows_a_rule_at_its_fragment(on, store, ledger):
    on.git("switch", "-qc", "topic")
    ledger.record("leak", "app.py", 1)
    ledger.promote("leak", "Close it.", threshold=1)
    store.close("one", "Done")
    found = store.diff()
    assert (found.hits_added, found.threads[0].changes) == (1, ["closed"])
    assert "Close it." in on.read(found.rules[0].fragment)
    assert f"file={found.rules[0].fragment}" in on.run("diff", "--format", "github").stdout


@pytest.mark.parametrize("ref", ["one", "KT-001"])
@pytest.mark.parametrize("folds", [0, 1, 2])
def test_redact_reaches_every_copy(on, store, ref, folds):
    store.append(ref, "Is hunter2 the key?", type="question")
    store.edit(ref, title="About hunter2")
    if folds:
        store.fold()
    store.append(ref, "Yes, hunter2", answers=store.get(ref).questions[0].id, tags=["hunter2"])
    store.close(ref, "Changed hunter2")
    if folds == 2:
        store.fold()
    on.commit_all()
    on.git("switch", "-qc", "topic")
    result = store.redact(ref, text="hunter2")
    assert result.commit and not on.git("status", "--porcelain")
    on.git("grep", "hunter2", status=1)
    thread = store.get(ref)
    assert thread == result.thread and thread.title == "About REDACTED"
    assert not thread.open_questions and store.verify().ok
    store.fold(commit=True)
    assert store.get(ref) == thread and store.verify().ok


@pytest.mark.parametrize("remedy", ["redact", "reconcile"])
def test_a_fragment_that_brings_redacted_text_back(on, store, remedy):
    store.append("one", "pin hunter2")
    [path] = fragments_in(on)
    original = on.read(path)
    store.fold(commit=True)
    base = store.redact("one", text="hunter2").commit
    on.write(path, original)  # as a stacked branch does
    on.commit_all()
    assert [(one.kind, one.path) for one in store.verify(base).errors] == [
        ("redaction-undone", path)
    ]
    store.redact("one") if remedy == "redact" else store.reconcile()
    on.git("grep", "hunter2", status=1)
    assert store.verify(base).ok


@pytest.mark.parametrize("ref", ["one", "KT-001"])
@pytest.mark.parametrize("whole", [False, True])
def test_a_redaction_outlasts_a_fold_on_main(on, store, ledger, ref, whole):
    ledger.record("leak", "app.py", 1, summary="Changed hunter2 today")
    number = store.close(ref, "Changed hunter2 today", learn=True).entries[-1].number
    on.commit_all()
    on.git("switch", "-qc", "topic")
    store.redact(ref, number, text=None if whole else "hunter2")
    on.git("switch", "-q", "main")
    store.fold(commit=True)
    on.git("switch", "-q", "topic")
    on.git("merge", "--no-edit", "main", status=1)
    assert store.reconcile().conflicts == []
    on.git("commit", "--no-edit")
    on.git("grep", "hunter2", "HEAD", status=1)
    assert store.verify().ok and on.git("status", "--porcelain") == ""


def test_a_fragment_edited_by_hand_against_a_fold_is_left_as_a_conflict(on, store):
    store.append("one", "Some words")
    on.commit_all()
    [path] = fragments_in(on)
    on.git("branch", "topic")
    store.fold(commit=True)
    on.git("switch", "-q", "topic")
    on.write(path, on.read(path).replace("Some", "Other"))
    on.commit_all()
    on.git("merge", "--no-edit", "main", status=1)
    assert [one.path for one in store.reconcile().conflicts] == [path]


def test_a_revert_after_the_fold_is_reported_until_it_is_retired(on, store, ledger):
    ledger.record("leak", "app.py", 1)
    ledger.promote("leak", "Close it.", threshold=1, commit=False)
    number = store.append("one", "Always use redis", type="constraint").entries[-1].number
    on.write("cache.py", "redis\n")
    added = on.commit_all()
    base = store.fold(commit=True).commit
    on.git("revert", "--no-edit", added)
    found = store.verify(base).warnings
    assert [one.kind for one in found] == ["revert-incomplete"] * 2
    assert on.run("doctor", status=None).stdout.count("was reverted") == 2
    assert f"retire one {number}" in found[1].message
    for one in found:
        on.run(*shlex.split(one.message.split("`")[1])[1:])
    assert store.verify(base).warnings == []


@pytest.mark.parametrize("name", ["archive/one", "uno"])
def test_a_moved_thread_is_read_and_written_with_its_fragments(on, store, name):
    number = store.append("one", "Never drop it", type="constraint").entries[-1].number
    on.commit_all()
    (on.path / ".planning/threads/archive").mkdir()
    on.git("mv", ".planning/threads/one.md", f".planning/threads/{name}.md")
    assert "Never drop it" in store.resume(name)
    store.append(name, "Drop it on Mondays", corrects=number)
    before = store.get(name)
    assert store.fold().problems == [] and store.get(name) == before
