import pytest

from tests.branches.fragments.writes import fragments_in

WRITES = {
    "entry": lambda store, _: store.append("one", "Some words"),
    "tag": lambda store, _: store.edit("one", tags=["words"]),
    "hit": lambda _, ledger: ledger.record("leak", "words.py", 1),
    "rule": lambda _, ledger: ledger.promote("race", "Some words", threshold=1, commit=False),
}


@pytest.fixture(params=WRITES)
def landed(request, on, store, ledger):
    """The path of a fragment on main, seen from a branch."""
    ledger.record("race", "app.py", 1)
    store.fold()
    WRITES[request.param](store, ledger)
    on.commit_all()
    on.git("switch", "-qc", "topic")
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
