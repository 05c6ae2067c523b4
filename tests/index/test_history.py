"""What is remembered from git's history follows everything that changes that history."""

import pytest

from gitthreads import Store
from tests.support.repo import Repo


def test_dates_follow_a_clone_that_is_deepened(repo, tmp_path):
    repo.write(".planning/threads/old.md", "# Old\n\n## Decisions\n\n- Keep it.\n")
    repo.git("add", "--all")
    repo.git("commit", "--message=Old", "--date=2024-03-05T12:00:00")
    repo.git("commit", "--allow-empty", "--message=Later", "--date=2025-06-07T12:00:00")
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    clone = Repo(tmp_path / "shallow")
    assert "2025-06-07" in clone.run("list").stdout
    clone.git("fetch", "--unshallow")
    assert "2024-03-05" in clone.run("list").stdout
    assert Store.discover(clone.path).statements(kind="decision")[0].date == "2024-03-05"


@pytest.mark.parametrize("packed", [False, True])
def test_citations_follow_a_replaced_commit(repo, store, packed):
    repo.write("a.py", "limit = 1\n")
    start = repo.commit_all()
    store.open("Limits")
    store.append("limits", "Keep a.py:1 as it is", type="decision")
    repo.commit_all()
    repo.write("a.py", "limit = 2\n")
    head = repo.commit_all()
    assert [note.state for note in store.why("a.py").notes] == ["changed"]
    repo.git("replace", "--graft", head, start)  # now one commit brings the entry and the change
    if packed:
        repo.git("pack-refs", "--all")
    assert [note.state for note in store.why("a.py").notes] == ["current"]
    repo.git("replace", "--delete", head)
    assert [note.state for note in store.why("a.py").notes] == ["changed"]
