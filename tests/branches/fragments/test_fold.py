"""Writing fragments, combining those of two branches, and folding them."""

import shutil
import sys
import time
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest

from gitthreads import Store, times
from gitthreads.branches import fold
from gitthreads.ledger.errors import MalformedLedgerError
from gitthreads.ledger.prompt import landed_ledger
from gitthreads.store import atomic_write
from gitthreads.system import files
from gitthreads.waits import Waits
from tests.branches.fragments.writes import FOLDER, fragments_in

ONE, TWO = ".planning/threads/one.md", ".aether/data/threads/KT-001.json"
LEDGER = ".ai-dev-baseline/patterns.md"


@contextmanager
def on_branch(repo, name):
    repo.git("switch", "-qc", name, "main")
    yield
    repo.commit_all()
    repo.git("switch", "-q", "main")


def promote(ledger, text, thread):
    ledger.record("leak", "app.py", 1, thread=thread)
    ledger.promote("leak", text, threshold=1, commit=False)


@pytest.fixture
def ticking(monkeypatch):
    began, seconds = times.now(), count()
    monkeypatch.setattr(times, "now", lambda: began + timedelta(hours=7 * next(seconds)))


def test_writes_only_add_files_and_the_fold_writes_what_waited(on, store, ledger):
    store.append("one", "Use a pool", type="decision", commit=True)
    store.close("one", "Done", learn=True, commit=True)
    store.edit("KT-001", title="Second", tags=["db"], commit=True)
    promote(ledger, "Close it.", "T1")
    store.commit()
    assert not on.git("status", "--porcelain")
    changes = on.git("diff", "--name-status", "HEAD~4").splitlines()
    assert changes == [f"A\t{path}" for path in fragments_in(on)] and len(changes) == 5
    assert "+  - `leak` — Close it." in on.git("show")
    assert landed_ledger(store.repository).rules == [("leak", "Close it.")]

    assert len(on.json("fold", "--commit")["fragments"]) == 5
    assert not on.git("status", "--porcelain")
    assert "Use a pool" in on.read("LEARNINGS.md") and "Close it." in on.read(LEDGER)
    assert "Second" in on.read(".aether/data/threads/index.json")
    assert on.run("fold").stderr == "nothing to fold\n"


def test_a_fold_warns_only_off_the_default_branch(on, store, notices):
    store.append("one", "A")
    store.fold()
    on.git("switch", "-qc", "topic")
    assert not notices
    store.append("one", "B")
    store.fold()
    assert "this is not main" in notices[0]


def test_a_repository_without_them_is_left_alone(repo, store, ledger):
    store.init()
    store.append(store.open("One").id, "A")
    ledger.record("leak", "app.py", 1)
    repo.commit_all()
    assert store.fold(commit=True) == fold.Folded()
    assert not (repo.path / ".gitthreads").exists()


def test_turning_them_off_keeps_the_order(on, store):
    store.append("one", "A")
    store.init(undo=True, fragments=True)
    store.append("one", "B")
    store.append("KT-001", "Direct")
    assert len(fragments_in(on)) == 2 and "Direct" in on.read(TWO)
    store.fold()
    store.append("one", "C")
    assert [entry.content for entry in store.get("one").entries] == ["A", "B", "C"]
    assert not fragments_in(on)


def test_init_lets_them_past_an_ignore_rule(repo, store):
    repo.write(".gitignore", ".*\n!.gitignore\n*.txt\n")
    store.init(fragments=True)
    store.append(store.open("One").id, "A")
    repo.commit_all()
    assert {*fragments_in(repo), f"{FOLDER}/README.md"} <= set(repo.committed_files())


@pytest.mark.parametrize("ref", ["one", "KT-001"])
def test_a_late_fragment_takes_its_place_in_time(on, store, ticking, ref):
    for name in "abcdef":
        with on_branch(on, name):
            store.append(ref, name)
    for name in "fbadec":
        on.git("merge", "-q", name)
        store.fold(commit=True)
    assert [entry.content for entry in store.get(ref).entries][-6:] == list("abcdef")


def test_what_two_branches_say_of_one_wait(on, store, ticking):
    Waits(store).add("Canary", "it gates", until="file-exists:ok", expected_by="2031-01-01")
    on.commit_all()
    with on_branch(on, "a"):
        Waits(store).snooze("canary", "2031-09-01")
        store.edit("canary", title="Earlier")
        store.close("canary", "First close")
    with on_branch(on, "b"):
        Waits(store).snooze("canary", "2031-05-01")
        store.close("canary", "Second close")
        store.reopen("canary", "Not yet")
        store.edit("canary", title="Later")
    for order in ("ab", "ba"):
        on.git("switch", "-qC", "both", "main")
        for name in order:
            on.git("merge", "-q", name)
            store.fold(commit=True)
        thread = store.get("canary")
        assert (thread.title, thread.resolution) == ("Later", "First close")
        assert thread.wait.expected_by.startswith("2031-09-01")


def test_two_promotions_give_one_rule_and_a_remark(on, store, ledger, notices):
    for name in ("First", "Second"):
        with on_branch(on, name):
            promote(ledger, f"{name}.", "SAME")
    on.git("merge", "-q", "First")
    on.git("merge", "-q", "Second")
    assert "promoted twice" in store.diff("First").rules[0].warning
    assert "promoted twice" in on.run("ledger", "checklist").stderr
    assert any("promoted twice" in finding.cause for finding in store.doctor().findings)
    store.fold()
    assert "promoted twice" in notices[-1] and "Second." in on.read(LEDGER)
    assert (ledger.checklist(), len(ledger.hits())) == ([("leak", "First.")], 1)
    assert store.verify("Second").ok and store.verify("First").ok


def test_fragments_that_come_back_change_nothing(on, store, ledger, tmp_path):
    store.edit("one", tags=["a"])
    store.edit("KT-001", tags=["a"], title="Old")
    store.close("one", "Done with hunter2", learn=True)
    promote(ledger, "Close it.", "T1")
    shutil.copytree(on.path / FOLDER, tmp_path / "kept")
    store.fold()
    store.edit("one", untags=["a"])
    store.edit("KT-001", untags=["a"], title="New")
    store.reopen("one", "Again")
    ledger.retire("leak", "Linted", commit=False)
    store.fold()
    store.redact("one", text="hunter2")
    on.commit_all()
    before = store.get("one"), store.get("KT-001"), ledger.checklist(), ledger.hits()
    shutil.copytree(tmp_path / "kept", on.path / FOLDER, dirs_exist_ok=True)
    assert (store.get("one"), store.get("KT-001"), ledger.checklist(), ledger.hits()) == before
    assert len(store.fold().fragments) == 5 and not on.git("status", "--porcelain")


def test_a_fold_can_stop_at_any_step(on, store, ledger, tmp_path, monkeypatch):
    store.edit("one", tags=["a"])
    store.append("one", "Why?", type="question")
    store.edit("one", untags=["a"])
    store.close("one", "Done", learn=True)
    promote(ledger, "Close it.", "T1")
    on.commit_all()
    expected, remove, trees = store.get("one"), fold.remove_fragment, set()
    for stop in range(6):
        steps = count()

        def dying(*arguments, stop=stop, steps=steps):
            if next(steps) == stop:
                raise KeyboardInterrupt
            remove(*arguments)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(fold, "remove_fragment", dying)
            store.fold()
        assert store.get("one") == expected
        store.fold(commit=True)
        assert not on.git("status", "--porcelain")
        trees.add(on.git("rev-parse", "HEAD^{tree}"))
        on.git("reset", "-q", "--hard", "HEAD~")
    assert len(trees) == 1


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_save_that_crosses_a_fold_loses_neither(on, store, monkeypatch, moment):
    store.append("one", "From a fragment")
    file, write = on.path / ONE, fold.write_unchanged_files
    saved = file.read_text().replace("The first", "Saved by an editor")

    def crossed(*arguments):
        if moment == "before":
            file.write_text(saved)
        written = write(*arguments)
        file.write_text(saved)
        return written

    monkeypatch.setattr(fold, "write_unchanged_files", crossed)
    assert store.fold().files.count(ONE) == 1
    assert "Saved by an editor" in file.read_text() and "From a fragment" in file.read_text()
    assert not fragments_in(on)


@pytest.mark.parametrize("name", ["no/such/folder{}", "one name for all"])
def test_files_that_are_written_at_once_share_no_temporary_name(on, store, monkeypatch, name):
    paths = [f".planning/threads/t{number}.md" for number in range(12)]
    for path in paths:
        on.write(path, f"# {path}\n")
        store.append(path, f"About {path}")
    replace, in_use = files._replace_through, set()

    def slowly(temporary, *others):
        assert temporary not in in_use
        in_use.add(temporary)
        try:
            time.sleep(0.005)
            replace(temporary, *others)
        finally:
            in_use.remove(temporary)

    monkeypatch.setattr(files, "_replace_through", slowly)
    monkeypatch.setattr(atomic_write, "_name_in", lambda git, file: f"{git}/{name.format(file)}")
    assert set(paths) <= set(store.fold().files)
    assert [(on.path / path).read_text().count(path) for path in paths] == [2] * len(paths)


@pytest.mark.parametrize(
    "late",
    [
        "atexit.register(store.fold)",
        "threading.Thread(target=lambda: threading.main_thread().join() or store.fold()).start()",
    ],
)
def test_a_script_can_fold_after_its_main_thread_has_ended(on, store, late):
    store.append("one", "A late note")
    script = f"import atexit, threading, gitthreads; store = gitthreads.Store.discover(); {late}"
    assert on.call(sys.executable, "-c", script).stderr == ""
    assert "A late note" in (on.path / ONE).read_text()
    assert not fragments_in(on)


@pytest.mark.parametrize("length", [1, 30, 200])
def test_git_takes_no_new_fragment_for_a_folded_one(on, store, length):
    text = "word " * length
    store.append("one", text)
    on.commit_all()
    store.fold()
    store.append("one", text)
    on.commit_all()
    assert not on.git("diff", "--find-renames", "--diff-filter=R", "HEAD~")


def test_a_citation_keeps_its_baseline(on, store):
    on.write("app.py", "def pool():\n    return 4\n")
    store.append("one", "The pool in app.py:2 is 4", type="decision")
    on.commit_all()
    on.write("app.py", "def pool():\n    return 8\n")
    on.commit_all()
    before = [citation.state for citation in store.citations()]
    store.fold(commit=True)
    assert [citation.state for citation in store.citations()] == before == ["changed"]


def test_a_package_has_them_too(on, store):
    on.write("svc/.planning/threads/one.md", "# Thread: Inner\n")
    inner = Store.discover(on.path / "svc")
    inner.append("svc/.planning/threads/one.md", "Inside")
    assert not store.list().problems and not store.get("one").entries
    assert [one.entry_count for one in inner.list() if one.title == "Inner"] == [1]
    store.fold()
    assert "Inside" in on.read("svc/.planning/threads/one.md")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
@pytest.mark.parametrize("text", ["é\n\n  id: x\n\tend", "a  \nb", "a\rb\u2028c"])
def test_any_text_however_the_fragment_is_saved(on, store, save, text):
    thread = store.append("KT-001", text, author='[a] "b"', attributes={"k": "v, w"})
    [path] = fragments_in(on)
    on.write(path, save(on.read(path)))
    assert store.get("KT-001") == thread and thread.entries[-1].content == text


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:150],
        lambda text: "<<<<<<< ours\n" + text,
        lambda text: 'fields: {"predicate": "true"}\n' + text,
        lambda text: "tags: [1]\n" + text,
        lambda text: text.replace("time: 2", "time: x"),
        lambda text: text.replace("one.md", "../other.md"),
    ],
)
def test_a_damaged_fragment_is_named_and_kept(on, store, notices, damage):
    store.append("one", "Damaged")
    [path] = fragments_in(on)
    store.append("one", "Whole")
    on.write(path, damage(on.read(path)))
    assert [entry.content for entry in store.get("one").entries] == ["Whole"]
    assert path in notices[-1] and path in str(store.search("whole").problems[0])
    for found in (store.list().problems, store.verify().errors, store.fold().problems):
        assert [problem.path for problem in found] == [path]
    assert path in [finding.path for finding in store.doctor().findings]
    assert fragments_in(on) == [path]


def test_a_damaged_ledger_fragment_is_named(on, store, ledger):
    ledger.record("leak", "app.py", 1)
    [path] = fragments_in(on)
    on.write(path, on.read(path).replace("PR #1", "PR"))
    with pytest.raises(MalformedLedgerError) as raised:
        ledger.hits()
    assert (raised.value.path, raised.value.line) == (path, 4)
    assert [one.path for one in (*store.fold().problems, *store.verify().errors)] == [path] * 2


def test_fragments_follow_a_moved_thread(on, store):
    store.append("one", "Kept")
    base = on.commit_all()
    [path] = fragments_in(on)
    on.git("mv", ONE, ONE.replace("one", "moved"))
    assert f"{path}: this fragment has no thread" in on.run("list", status=4).stderr
    assert not store.verify(base).ok
    store.doctor(fix=True)
    assert store.get("moved").entries[0].content == "Kept" and store.verify(base).ok


def test_fragments_follow_a_renumbered_thread(on, store):
    for name in "ab":
        with on_branch(on, name):
            store.open(name, id="KT-002")
            store.append("KT-002", f"About {name}")
    on.git("merge", "-q", "a")
    on.git("merge", "b", status=1)
    result = store.reconcile()
    assert not result.conflicts and not result.advice and not store.list().problems
    for thread in map(store.get, ("KT-002", "KT-003")):
        said = [entry.content for entry in thread.entries if "About" in entry.content]
        assert said == [f"About {thread.title}"]
    on.git("commit", "-qm", "Merge")
    assert not on.git("status", "--porcelain")


def test_a_conflict_that_they_would_prevent_says_so(repo, store):
    store.open("One")
    repo.commit_all()
    for name in "ab":
        with on_branch(repo, name):
            store.append("one", name)
    repo.git("merge", "-q", "a")
    repo.git("merge", "b", status=1)
    assert "init --fragments" in repo.run("doctor", status=None).stdout
    assert "init --fragments" in repo.run("reconcile").stderr
