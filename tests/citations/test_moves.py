"""Cited lines that leave their file, and folders that are only mentioned."""

import json

import pytest

from tests.citations.test_states import edit, states

FUNCTION = "def payload(event):\n    fields = [event.id, event.kind]\n    return '|'.join(fields)\n"
REST = "def digest(data):\n    return sha256(data).hexdigest()\n"


@pytest.fixture(params=["silver", "kt"])
def thread(request, repo, store):
    repo.write("lib/hash.py", f"import hashlib\n{FUNCTION}{REST}")
    repo.write("lib/other.py", "x = 1\n")
    return store.open("Digests", format=request.param).id


def cut(repo, to="app/payload.py", replacement="from app import payload\n"):
    edit(repo, "lib/hash.py", FUNCTION, replacement)
    repo.write(to, f"x = 1\n\n{FUNCTION}")


@pytest.mark.parametrize("to", ["app/payload.py", "lib/other.py"])
@pytest.mark.parametrize("files", [["lib/hash.py:2-4"], []])
def test_lines_are_followed_to_another_file(repo, store, thread, to, files):
    text = "Keep the order" if files else "Keep the order in lib/hash.py:2-4"
    store.append(thread, text, type="constraint", files=files)
    repo.commit_all()
    cut(repo, to)
    assert states(repo) == [(f"{to}:3-5", "current")]
    repo.commit_all()
    assert states(repo) == [(f"{to}:3-5", "current")]
    assert "code changed" not in store.resume(thread)


def test_their_new_file_brings_the_note_back(repo, store, thread):
    store.append(thread, "Keep the order", type="constraint", files=["lib/hash.py:2-4"])
    repo.commit_all()
    repo.write("lib/copy.py", FUNCTION)
    assert not store.why("lib/copy.py")
    (repo.path / "lib/copy.py").unlink()
    cut(repo)
    assert [note.place for note in store.why("app/payload.py:4").notes] == ["app/payload.py:3-5"]
    event = json.dumps({"cwd": str(repo.path), "tool_input": {"file_path": "app/payload.py"}})
    assert "on app/payload.py:3-5" in repo.run("hook", "file", stdin=event).stdout


def test_a_copy_does_not_hide_an_edit(repo, store, thread):
    store.append(thread, "Keep the order", type="constraint", files=["lib/hash.py:2-4"])
    repo.commit_all()
    cut(repo, replacement=FUNCTION.replace("event.id, event.kind", "event.kind, event.id"))
    assert states(repo) == [("lib/hash.py:2-4", "changed")]


def test_a_file_that_always_had_the_lines_does_not_hide_their_removal(repo, store, thread):
    repo.write("lib/other.py", FUNCTION)
    store.append(thread, "Keep the order", type="constraint", files=["lib/hash.py:2-4"])
    repo.commit_all()
    cut(repo, "lib/other.py")
    assert [state for _, state in states(repo)] == ["changed"]


def test_a_folder_that_is_only_mentioned_changes_when_it_goes(repo, store, thread):
    store.append(thread, "I looked through lib/ and found nothing", type="finding")
    store.append(thread, "Unlike lib/", type="decision", files=["lib/hash.py"])
    store.append(thread, "This folder is frozen", type="decision", files=["lib"])
    repo.commit_all()
    repo.write("lib/other.py", "x = 2\n")
    assert [state for _, state in states(repo)] == ["current"] * 4
    repo.git("rm", "-rfq", "lib")
    assert {state for _, state in states(repo)} == {"gone"}
