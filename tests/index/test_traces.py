"""What the index and the cache keep, and what a new worktree starts from."""

import time

import pytest

from gitthreads import Store
from gitthreads.store import reading, scan
from tests.recall import stories
from tests.recall.test_search import MARKDOWN, ids, write

WORD = "zqhunter2xv"


@pytest.fixture(autouse=True)
def files_settle_at_once(monkeypatch):
    monkeypatch.setattr(scan, "SETTLE_NANOSECONDS", 20_000_000)


def use(store):
    time.sleep(0.03)
    return ids(store.list("all")), ids(store.recall("password"))


def files_with(folder, word):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if word.encode() in file.read_bytes()]


@pytest.mark.parametrize("others", [0, 50])
@pytest.mark.parametrize("how", ["redacted", "removed"])
def test_text_that_a_file_lost_leaves_every_cache(repo, store, others, how):
    stories.add_others(repo, others)
    text = f"---\ntags: [{WORD}]\n---\n# Password {WORD}\n\n## Context\n\nIt is {WORD} today\n"
    file = repo.write(f"{MARKDOWN}/leak.md", text)
    use(store)
    assert files_with(repo.path / ".git", WORD) == ["index.sqlite"]
    if how == "redacted":
        file.write_text(text.replace(WORD, "gone"))
    else:
        file.unlink()
    assert not store.search(WORD)
    assert files_with(repo.path / ".git", WORD[2:]) == []


def test_a_new_worktree_parses_only_what_differs(repo, store, tmp_path, monkeypatch):
    stories.add_others(repo, 20)
    write(repo, "changed", "the password is committed")
    repo.commit_all()
    write(repo, "changed", f"uncommitted {WORD}")
    write(repo, "only-here", f"password {WORD}")
    use(store)
    parsed, load = [], reading.load
    monkeypatch.setattr(reading, "load", lambda r, path: parsed.append(path) or load(r, path))
    worktree = Store.discover(repo.worktree(tmp_path / "task", "task").path)
    listed, recalled = use(worktree)
    assert (len(listed), recalled) == (21, ["changed", "@main:only-here"])
    assert set(parsed) == {f"{MARKDOWN}/changed.md"}
    assert use(store)[1] == ["only-here"]
    repo.git("clean", "--force")
    repo.git("restore", ".")
    assert use(worktree)[1] == ["changed"]
    assert files_with(repo.path / ".git/worktrees", WORD) == []
