"""Threads that share a day, a context or a title are still different threads."""

import re
from datetime import UTC, datetime

import pytest

from gitthreads import times
from gitthreads.branches.report.verify import verify
from tests.branches.helpers import both_formats, carry_out, diverge, edit, said, with_driver

SHORT, LONG = "Seen in production since Monday", "The same report, pasted into both.\n" * 40


@pytest.fixture(autouse=True)
def one_second(monkeypatch):
    monkeypatch.setattr(times, "now", lambda: datetime(2026, 3, 1, 9, tzinfo=UTC))


def open_thread(repo, store, title, *, uid=True, **options):
    """Without a uid, the file is as 0.1.0 wrote it."""
    path = store.open(title, **options).path
    if not uid:
        repo.write(path, re.sub(r" <!-- uid \w+ -->", "", repo.read(path)))
    return path


def two_threads(repo, store, titles=("Gateway timeouts", "Billing export"), **options):
    """The first on `topic`, where this ends, and the second on `main`."""
    diverge(repo, *(lambda t=title: open_thread(repo, store, t, **options) for title in titles))


def assert_not_misfiled(repo, store, command):
    repo.git("switch", "-q", "main")
    before = store.get("Billing export")
    if command == "rebase":
        repo.git("rebase", "--onto", "main", "topic~", "topic", status=1)
    else:
        repo.git("cherry-pick", "topic", status=1)
    repo.run("reconcile", status=1)
    text = repo.read(before.path)
    assert "<<<<<<<" in text or store.get(before.path) == before
    assert repo.git("ls-files", "--unmerged")


@pytest.mark.parametrize(
    ("options", "write", "command"),
    [
        ({"context": SHORT}, "close", "cherry-pick"),
        ({"context": LONG}, "append", "rebase"),
        ({"context": SHORT, "id": "same"}, "append", "cherry-pick"),
        ({"context": SHORT, "id": "KT-1"}, "append", "cherry-pick"),
        ({"context": LONG, "format": "kt"}, "close", "rebase"),
    ],
)
def test_a_write_never_lands_on_a_look_alike(repo, store, driver, options, write, command):
    two_threads(repo, store, **options)
    getattr(store, write)("Gateway timeouts", "by topic", commit=True)
    assert_not_misfiled(repo, store, command)


@with_driver
@pytest.mark.parametrize("name", [None, "same"])
def test_nor_on_one_without_a_uid(repo, store, driver, name):
    two_threads(repo, store, context=SHORT, id=name, uid=False)
    store.close("Gateway timeouts", "by topic", commit=True)
    assert_not_misfiled(repo, store, "cherry-pick")


def test_git_takes_no_short_thread_for_a_rename_of_another(repo, store):
    two_threads(repo, store, ("A", "B"), context=SHORT)
    assert repo.git("diff", "-M", "--diff-filter=R", "main") == ""


@pytest.mark.parametrize("uid", [True, False])
def test_an_append_follows_a_new_title_before_any_entry(repo, store, driver, uid):
    path = open_thread(repo, store, "Gateway", context=SHORT, uid=uid)
    diverge(
        repo,
        lambda: store.append("gateway", "by topic"),
        lambda: edit(repo, path, "Gateway", "Proxy"),
    )
    carry_out(repo, "merge", "main")
    assert said(store, "Proxy") == ["by topic"]


@pytest.mark.parametrize(
    ("command", "uid"), [("merge", True), ("merge", False), ("rebase", True), ("cherry-pick", True)]
)
def test_namesakes_become_one_aloud_and_stay_open(repo, store, driver, command, uid):
    def work(who):
        open_thread(repo, store, "Flaky tests", author=who, uid=uid)
        store.append("flaky-tests", f"by {who}")

    diverge(repo, lambda: work("topic"), lambda: work("main"))
    store.close("flaky-tests", "Fixed mine", commit=True)
    if command == "cherry-pick":
        repo.git("switch", "-q", "main")
    result = repo.call("git", command, "topic" if command == "cherry-pick" else "main", status=None)
    told = result.stderr
    while result.returncode:
        told += repo.run("reconcile").stderr
        result = repo.call("git", command, "--continue", status=None)
    assert "are now one" in told and "stays open" in told
    thread = store.get("flaky-tests")
    assert thread.active and "by main" in said(store, thread.id)
    assert "Fixed mine" in [entry.content for entry in thread.entries]
    # A close by someone who has seen both counts.
    repo.git("switch", "-qc", "seen")
    store.close(thread.id, "Fixed both", commit=True)
    repo.git("switch", "-q", "-")
    store.append(thread.id, "by chance", commit=True)
    carry_out(repo, "merge", "seen")
    assert store.get(thread.id).resolution == "Fixed both"


def test_the_two_copies_that_a_squash_leaves_are_no_namesakes(repo, store, driver):
    diverge(repo, lambda: store.open("One"), lambda: store.open("One"))  # the same bytes
    store.close("one", "Done", commit=True)
    carry_out(repo, "merge", "main")
    assert not store.get("one").active


@both_formats
def test_verify_takes_no_look_alike_for_a_move(repo, store, form):
    path = store.open("Gateway timeouts", context=SHORT, format=form, commit=True).path
    store.open("Billing export", context=SHORT, format=form)
    repo.git("rm", path)
    assert [error.kind for error in verify(store.repository, "HEAD").errors] == ["thread-deleted"]
