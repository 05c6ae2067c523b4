"""A secret stays out even where the common ancestor never had it."""

import pytest

from gitthreads.branches.report.verify import verify
from tests.branches.helpers import both_formats, carry_out, diverge, edit, said, with_driver

TRAILER = "Threads-Rewrite: a leaked key"


def redact(repo, path, old="hunter2", new="***"):
    edit(repo, path, old, new)
    repo.git("commit", "-qam", "Redact", "--trailer", TRAILER)


def squash_a_secret(repo, store, form, *, on_main_already=True):
    """`topic` and `main` each have the secret, from different commits. Ends on `main`."""
    if on_main_already:
        thread = store.open("One", format=form, context="Why", commit=True)
    repo.git("switch", "-qc", "topic")
    if not on_main_already:
        thread = store.open("One", format=form, context="Context hunter2", commit=True)
    store.append(thread.id, "by all: hunter2", type="question", commit=True)
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "topic")
    repo.commit_all()
    return thread


@both_formats
@pytest.mark.parametrize(
    ("redacted_on", "command", "on_main_already"),
    [
        ("main", "merge", True),
        ("main", "merge", False),
        ("main", "rebase", True),
        ("topic", "merge", True),
    ],
)
def test_a_redaction_after_a_squash_holds(
    repo, store, driver, form, redacted_on, command, on_main_already
):
    thread = squash_a_secret(repo, store, form, on_main_already=on_main_already)
    repo.git("switch", "-q", redacted_on)
    redact(repo, thread.path)
    repo.git("switch", "-q", "topic")
    store.append(thread.id, "by topic", commit=True)
    carry_out(repo, command, "main")
    assert repo.git("grep", "hunter2", status=1) == ""
    assert said(store, thread.id) == ["by all: ***", "by topic"]
    assert len(store.list()) == 1 and verify(store.repository).ok


@with_driver
def test_verify_finds_a_secret_that_git_alone_brought_back(repo, store, driver):
    thread = squash_a_secret(repo, store, "silver")
    repo.git("checkout", "HEAD~", "--", thread.path)
    repo.git("commit", "-qm", "Take it out", "--trailer", TRAILER)
    repo.git("switch", "-q", "topic")
    repo.git("merge", "main")  # only one side differs from the ancestor, so no driver is called
    result = repo.run("verify", status=1)
    assert "entry 1 is back" in result.stdout and "hunter2" not in result.stdout
    redact(repo, thread.path)
    assert verify(store.repository).ok


@with_driver
@both_formats
def test_a_redaction_can_be_reverted_on_purpose(repo, store, driver, form):
    thread = store.open("One", format=form)
    store.append(thread.id, "by all: hunter2", commit=True)
    redact(repo, thread.path)
    store.append(thread.id, "by main", commit=True)
    repo.git("switch", "-qc", "topic")
    repo.git("revert", "--no-commit", "HEAD~")
    repo.git("commit", "-qm", "Restore", "--trailer", "Threads-Rewrite: it was no secret")
    assert said(store, thread.id) == ["by all: hunter2", "by main"]
    assert verify(store.repository).ok


@both_formats
def test_two_redactions_of_one_entry_conflict(repo, store, driver, form):
    thread = store.open("One", format=form)
    store.append(thread.id, "by all: hunter2 and swordfish")
    diverge(
        repo,
        lambda: edit(repo, thread.path, "hunter2", "***"),
        lambda: edit(repo, thread.path, "swordfish", "***"),
    )
    repo.git("merge", "main", status=1)
    assert "both sides changed entry" in repo.run("reconcile", status=1).stderr
    assert "<<<<<<<" in repo.read(thread.path)


@pytest.mark.parametrize(
    ("message", "excused"),
    [
        (f"Squashed:\n\n    Redact\n\n    {TRAILER}\n", True),
        (f"Change (#7)\n\n* Redact\n\n{TRAILER}\n\n* More\n", True),
        (f"Explain what `{TRAILER}` does", False),
        ("Redact\n\nThreads-Rewrite:\nno reason", False),
    ],
)
def test_the_trailer_counts_on_any_line_of_its_own(repo, store, message, excused):
    path = store.append(store.open("One").id, "hunter2", commit=True).path
    repo.git("switch", "-qc", "topic")
    edit(repo, path, "hunter2", "***")
    repo.commit_all(message)
    assert verify(store.repository).ok == excused
