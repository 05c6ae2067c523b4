"""LEARNINGS.md across branches."""

import pytest

from tests.branches.helpers import carry_out, diverge, edit, without_driver


def learn(store, name):
    store.open(name)
    store.append(name, f"Lesson of {name}", type="decision")
    store.close(name, f"Ended {name}", learn=True)


@pytest.mark.parametrize(
    ("command", "path", "start"),
    [
        ("merge", "LEARNINGS.md", None),
        ("rebase", "LEARNINGS.md", "# Ours\n\nTyped.\n"),
        ("merge", ".planning/LEARNINGS.md", "\ufeff# Ours\r\n"),
    ],
)
def test_two_branches_that_learn_merge(repo, store, driver, command, path, start):
    if start:
        repo.write(path, start)
    diverge(repo, lambda: learn(store, "topic"), lambda: learn(store, "main"))
    sides = [repo.call("git", "show", f"{name}:{path}").stdout for name in ("topic", "main")]
    assert carry_out(repo, command, "main") == (0 if driver else 1)
    text = repo.read(path)
    assert text.startswith(start or "# Learnings\n\n<!--")
    assert all(side[side.index("\n<!--") :] in text.replace("\r", "") for side in sides)
    assert text.count("Lesson of") == 2


def test_a_pick_brings_one_block_and_typed_text_stays(repo, store, driver):
    learn(store, "first")

    def on_main():
        edit(repo, "LEARNINGS.md", "Lesson of first", "Reworded")
        repo.write("LEARNINGS.md", repo.read("LEARNINGS.md") + "\nTyped below.\n")

    diverge(repo, lambda: learn(store, "skipped"), on_main)
    learn(store, "picked")
    repo.commit_all()
    repo.git("switch", "-q", "main")
    carry_out(repo, "cherry-pick", "topic")
    text = repo.read("LEARNINGS.md")
    assert text.index("Reworded") < text.index("Typed below.") < text.index("Lesson of picked")
    assert "skipped" not in text and "Lesson of first" not in text


@without_driver
def test_two_edits_of_one_lesson_stay_a_conflict(repo, store, driver):
    learn(store, "first")
    edits = (lambda w=word: edit(repo, "LEARNINGS.md", "Lesson", w) for word in ("Moral", "Point"))
    diverge(repo, *edits)
    repo.git("merge", "main", status=1)
    assert "both sides changed" in repo.run("reconcile", status=1).stderr
    repo.write("LEARNINGS.md", "# Learnings\n")
    assert "without 1 lesson" in repo.run("reconcile", status=1).stderr
