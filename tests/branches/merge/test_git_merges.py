"""Merges by real git, with the installed driver and with `reconcile`."""

import json
import os
import shutil

import pytest

from gitthreads import Store
from gitthreads.branches.merge import driver as driver_module
from gitthreads.branches.report.verify import verify
from tests.branches.helpers import (
    both_formats,
    carry_out,
    diverge,
    edit,
    said,
    with_driver,
    without_driver,
)

LEDGER = ".ai-dev-baseline/patterns.md"
NOTHING_TO_DO = ("mended", "renamed", "conflicts", "warnings")


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_appends_and_hits_from_two_branches(repo, store, ledger, driver, command):
    names = [store.open("One", format=form).id for form in ("silver", "kt")]

    def work(who):
        for name in names:
            store.append(name, f"by {who}", tags=[who])
        ledger.record("leak", "app.py", 1, thread=who)

    diverge(repo, lambda: work("topic"), lambda: work("main"))
    assert carry_out(repo, command, "main") == (0 if driver else 1)
    assert [said(store, name) for name in names] == [["by main", "by topic"]] * 2
    assert [row.class_name for row in ledger.due()] == ["leak"]
    assert verify(store.repository).ok and not store.regenerate_index(check=True)


@both_formats
def test_redaction_revert_and_cherry_pick_mean_what_they_say(repo, store, driver, form):
    thread = store.open("One", format=form, context="Context hunter2")
    store.append(thread.id, "by all: hunter2")
    diverge(
        repo,
        lambda: store.append(thread.id, "by topic"),
        lambda: edit(repo, thread.path, "hunter2", "***"),
    )
    carry_out(repo, "merge", "main")
    assert "hunter2" not in repo.read(thread.path)
    store.append(thread.id, "by mistake", type="question", commit=True)
    store.append(thread.id, "by choice", commit=True)
    carry_out(repo, "revert", "--no-edit", "HEAD~")
    assert sorted(said(store, thread.id)) == ["by all: ***", "by choice", "by topic"]
    assert "mistake" not in repo.read(thread.path)
    repo.git("switch", "-q", "main")
    carry_out(repo, "cherry-pick", "topic~")
    assert said(store, thread.id) == ["by all: ***", "by choice"]


@pytest.mark.parametrize("command", ["merge", "rebase"])
@pytest.mark.parametrize("name", ["KT-003", "same"])
def test_two_clones_that_open_one_id(repo, store, driver, tmp_path, command, name):
    clone = repo.clone(tmp_path / "clone")
    clone.git("config", "core.editor", "true")
    clone.run("init" if driver else "list")
    own = Store.discover(clone.path)
    own.open("Mine", id=name, commit=True)
    own.append(name, "by me", commit=True)
    own.close(name, "by me again", commit=True)
    store.open("Theirs", id=name, commit=True)
    clone.git("fetch", "-q")
    carry_out(clone, command, "origin/main")
    store.append(name, "by them", commit=True)
    clone.git("fetch", "-q")
    carry_out(clone, "merge", "origin/main")
    mine = own.get("Mine")
    assert (own.get(name).title, said(own, name)) == ("Theirs", ["by them"])
    assert said(own, mine.id) == ["by me", "by me again"] and not mine.active
    assert [entry.attributes.get("renamed_from") for entry in mine.entries].count(name) == 1
    assert name == "same" or json.loads(clone.read(mine.path))["id"] == mine.id == "KT-004"
    assert len(own.list("all")) == 2 and verify(own.repository).ok


@without_driver
def test_the_default_branch_keeps_the_id_whichever_way_the_merge_goes(repo, store, driver):
    diverge(repo, lambda: store.open("Topic", id="KT-1"), lambda: store.open("Main", id="KT-1"))
    repo.git("switch", "-q", "main")
    repo.git("merge", "topic", status=1)
    result = repo.run("reconcile")
    assert "renamed KT-001 to KT-002: Topic" in result.stdout
    assert "git merge --continue" in result.stderr
    assert repo.json("reconcile") == {"version": 1} | {key: [] for key in NOTHING_TO_DO}
    assert repo.git("diff", "--name-only") == ""


def test_a_thread_that_two_clones_renamed_differently_becomes_one(repo, store, driver):
    diverge(repo, lambda: store.open("Topic", id="KT-1"), lambda: store.open("Main", id="KT-1"))
    repo.git("branch", "second")
    carry_out(repo, "merge", "main")
    store.append("KT-002", "by first", commit=True)
    first = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-q", "second")
    repo.git("branch", "-D", "topic")
    store.open("Third", id="KT-7", commit=True)
    carry_out(repo, "merge", "main")
    store.append("KT-008", "by second", commit=True)
    assert carry_out(repo, "merge", first) == 1
    assert sorted(thread.title for thread in store.list()) == ["Main", "Third", "Topic"]
    assert sorted(said(store, "Topic")) == ["by first", "by second"]


@both_formats
def test_an_append_follows_a_move_and_a_new_title(repo, store, driver, form):
    thread = store.open("One", format=form, context="Why")
    folder, name = os.path.split(thread.path)

    def move():
        edit(repo, thread.path, "One", "Uno")
        store.append(thread.id, "by main")
        (repo.path / folder / "old").mkdir()
        repo.git("mv", thread.path, f"{folder}/old/{name}")

    store.append(thread.id, "Long enough to be known again. " * 40)
    diverge(repo, lambda: store.append(thread.id, "by topic"), move)
    carry_out(repo, "merge", "main")
    assert [one.id for one in store.list()] == [f"old/{thread.id}"]
    assert said(store, "Uno") == ["by main", "by topic"]


@without_driver
def test_different_threads_merge_in_plain_git(repo, store, driver):
    for form in ("kt", "kt", "kt", "silver"):
        store.open("One", format=form)
    store.regenerate_index()

    def on_topic():
        store.close("KT-001", "Done")
        store.append("KT-003", "by topic", tags=["x"])

    def on_main():
        store.close("KT-002", "Done")
        store.append("one", "by main")

    diverge(repo, on_topic, on_main)
    repo.git("merge", "main")
    assert not store.regenerate_index(check=True)


@with_driver
@pytest.mark.parametrize("script", [None, "#!/no/such/python\n", "#!/bin/sh\nexit 1\n"])
def test_without_gitthreads_a_merge_shows_ordinary_markers(repo, store, driver, tmp_path, script):
    path = store.open("One").path
    diverge(repo, lambda: store.append("one", "by topic"), lambda: store.append("one", "by main"))
    (tmp_path / "git").symlink_to(shutil.which("git"))
    if script:
        repo.write(tmp_path / "gitthreads", script).chmod(0o755)
    repo.git("merge", "main", status=1, env={"PATH": str(tmp_path)})
    assert all(text in repo.read(path) for text in ("<<<<<<<", "by topic", "by main", ">>>>>>>"))


def test_a_fault_in_the_driver_leaves_markers(tmp_path, monkeypatch):
    files = [tmp_path / name for name in ("base", "ours", "theirs")]
    for file in files:
        file.write_text(f"# {file.name}\n")
    monkeypatch.setattr(driver_module, "merge", None)
    assert "could not merge" in driver_module.drive(*map(str, files), "a.md", 9)
    assert files[1].read_text() == "<<<<<<<<< ours\n# ours\n=========\n# theirs\n>>>>>>>>> theirs\n"


def test_reconcile_leaves_a_true_conflict_and_never_undoes_work_by_hand(repo, store, driver):
    path = store.open("One", context="Plain").path

    def work(who):
        edit(repo, path, "Plain", f"Says {who}")
        store.append("one", f"by {who}")

    diverge(repo, lambda: work("topic"), lambda: work("main"))
    repo.git("merge", "main", status=1)
    assert "both sides changed the text under 'Context'" in repo.run("reconcile", status=1).stderr
    assert repo.read(path).count("<<<<<<<") == 1
    edit(repo, path, "Says topic", "Says both")
    assert "edits by hand" in repo.run("reconcile", status=1).stderr
    edit(repo, path, "<<<<<<< ours\nSays both\n=======\nSays main\n>>>>>>> theirs", "Says both")
    whole = repo.read(path)
    repo.write(path, "".join(line for line in whole.splitlines(True) if "by main" not in line))
    assert "without 1 entry" in repo.run("reconcile", status=1).stderr
    repo.write(path, whole)
    assert repo.json("reconcile")["mended"] == [path] and repo.read(path) == whole


def test_a_thread_that_one_side_deleted_is_left_to_a_person(repo, store, driver):
    path = store.open("One").path
    diverge(repo, lambda: store.append("one", "by topic"), lambda: repo.git("rm", path))
    repo.git("merge", "main", status=1)
    assert "does not have" in repo.run("reconcile", status=1).stderr
    assert said(store, "one") == ["by topic"] and repo.git("ls-files", "-u")


@without_driver
def test_reconcile_after_a_stash_keeps_the_checkouts_line_ends(repo, store, driver):
    repo.git("config", "core.autocrlf", "true")
    path = store.open("One", commit=True).path
    store.append("one", "by stash")
    repo.git("stash")
    store.append("one", "by commit", commit=True)
    repo.git("stash", "pop", status=1)
    repo.run("reconcile")
    assert sorted(said(store, "one")) == ["by commit", "by stash"]
    assert repo.read(path).count("\r\n") == repo.read(path).count("\n")


@both_formats
def test_reconcile_takes_out_what_plain_git_doubled(repo, store, ledger, form):
    thread = store.open("One", format=form)
    store.append(thread.id, "by one")
    hit = ledger.record("leak", "app.py", 1).hit
    repo.commit_all()
    whole = {path: repo.read(path) for path in (thread.path, LEDGER)}
    repo.git("switch", "-qc", "topic")
    edit(repo, LEDGER, f"{hit}\n", f"{hit}\n{hit}\n")
    text = whole[thread.path]
    start, end = (",\n    {", "\n  ]") if form == "kt" else ("- **", "\n## Open")
    entry = text[text.rindex(start) : text.rindex(end)]
    edit(repo, thread.path, entry, entry * 2)
    assert repo.run("verify", status=1).stdout.count("gitthreads reconcile") == 2
    repo.run("reconcile")
    assert {path: repo.read(path) for path in whole} == whole


@both_formats
def test_reconcile_puts_back_the_only_copy_that_a_rebase_removed(repo, store, ledger, form):
    thread = store.open("One", format=form)
    store.append(thread.id, "by one")
    hit = ledger.record("leak", "app.py", 1).hit
    start = repo.commit_all()
    whole = {path: repo.read(path) for path in (thread.path, LEDGER)}
    text = whole[thread.path]
    begin, end = (",\n    {", "\n  ]") if form == "kt" else ("- **", "\n## Open")
    repo.git("switch", "-qc", "topic")
    # What git leaves when it replays the removal of a second copy here.
    edit(repo, LEDGER, f"{hit}\n", "")
    edit(repo, thread.path, text[text.rindex(begin) : text.rindex(end)], "")
    removal = repo.commit_all()
    repo.git("revert", "--no-edit", removal)
    script = repo.path.parent / "keep-first"
    script.write_text('head -n 1 "$1" > "$1.new" && mv "$1.new" "$1"')
    repo.git("-c", f"sequence.editor=sh '{script}'", "rebase", "-i", "--force-rebase", start)
    assert "by one" not in said(store, thread.id) and not ledger.hits()
    assert repo.json("reconcile")["mended"] == sorted(whole)
    assert said(store, thread.id).count("by one") == 1 and ledger.hits() == [hit]
    repo.run("verify")


def test_reconcile_puts_back_a_hit_that_a_formatter_had_wrapped(repo, ledger):
    kept = ledger.record("leak", "db.py", 1).hit
    hit = ledger.record("leak", "app.py", 1, summary="left open").hit
    wrapped = str(hit).replace(" left", "\n  left")
    edit(repo, LEDGER, str(hit), wrapped)
    start = repo.commit_all()
    repo.git("switch", "-qc", "topic")
    edit(repo, LEDGER, f"{wrapped}\n", "")
    repo.git("revert", "--no-edit", repo.commit_all())
    repo.git("-c", "sequence.editor=sed -i.old 1!d", "rebase", "-i", "--force-rebase", start)
    assert ledger.hits() == [kept]
    assert repo.json("reconcile")["mended"] == [LEDGER]
    assert ledger.hits() == [kept, hit]


def test_reconcile_keeps_a_removal_that_a_rebased_branch_meant(repo, ledger):
    hit = ledger.record("leak", "app.py", 1).hit
    start = repo.commit_all()
    repo.git("switch", "-qc", "topic")
    edit(repo, LEDGER, f"{hit}\n", "")
    repo.commit_all()
    repo.git("rebase", "--force-rebase", start)
    assert repo.json("reconcile")["mended"] == [] and not ledger.hits()


def test_a_new_title_after_a_squash_does_not_make_two_threads(repo, store, driver):
    repo.git("switch", "-qc", "topic")
    path = store.append(store.open("Cache").id, "by all", commit=True).path
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "topic")
    repo.commit_all()
    repo.git("switch", "-q", "topic")
    edit(repo, path, "Cache", "Cache misses")
    repo.commit_all()
    repo.git("merge", "main", status=1)
    assert "both sides changed the header" in repo.run("reconcile", status=1).stderr
    assert os.listdir(repo.path / ".planning/threads") == ["cache.md"]
    assert repo.read(path).count("by all") == 1


def test_an_append_is_not_picked_into_a_thread_that_only_looks_alike(repo, store, driver):
    diverge(repo, lambda: store.open("One"), lambda: store.open("Two"))
    store.append("one", "by topic", commit=True)
    repo.git("switch", "-q", "main")
    repo.git("cherry-pick", "topic", status=1)
    assert "does not have" in repo.run("reconcile", status=1).stderr
    assert "by topic" not in repo.read(".planning/threads/two.md")


@with_driver
def test_reconcile_names_a_wait_on_the_id_that_it_changed(repo, store, driver):
    def on_topic():
        store.open("Topic", id="KT-1")
        for name in ("KT-001", "KT-0011"):
            until = f"--until=thread-resolved:{name}"
            words = ["--what=W", "--why=Y", "--expected-by=1d", "--no-probe"]
            repo.run("add", f"--id=on-{name[3:]}", until, *words)

    diverge(repo, on_topic, lambda: store.open("Main", id="KT-1"))
    repo.git("merge", "main", status=1)
    assert repo.json("reconcile")["warnings"] == [
        "the wait on-001 names KT-001; if it means KT-002, edit its predicate"
    ]
