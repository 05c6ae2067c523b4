import fcntl
import os

import pytest

from gitthreads import CommitError, Store, ThreadError
from gitthreads.git.commit import commit_paths
from tests.support.repo import Repo

THREAD = ".planning/threads/t.md"
KT_FILES = [".aether/data/threads/KT-001.json", ".aether/data/threads/index.json"]


def plain(path):
    return Repo.create(path / "r")


def unborn(path):
    return Repo.create(path / "r", commit=False)


def sha256(path):
    return Repo.create(path / "r", "--object-format=sha256")


def linked_worktree_with_spaces(path):
    return plain(path).worktree(path / "my work tree", "side")


def index_v4_split(path):
    repo = plain(path)
    repo.git("update-index", "--index-version", "4", "--split-index")
    return repo


def sparse(path):
    repo = plain(path)
    repo.write("elsewhere/file", "x")
    repo.commit_all()
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "src")
    return repo


@pytest.mark.parametrize(
    "make", [plain, unborn, sha256, linked_worktree_with_spaces, index_v4_split, sparse]
)
def test_a_commit_holds_our_files_only(tmp_path, make):
    repo = make(tmp_path)
    repo.write("staged.txt", "one")
    repo.git("add", "staged.txt")
    repo.write("staged.txt", "two")
    repo.run("open", "a", "--format", "kt", "--commit")
    assert repo.committed_files() == KT_FILES
    repo.run("append", "KT-001", "x")
    repo.run("open", "t", "--format", "silver")
    repo.write(".planning/threads/README.md", "mine")
    assert repo.json("commit", "-m", "Mine")["files"] == [*KT_FILES, THREAD]
    assert repo.git("status", "--short", "-uall") == "AM staged.txt\n?? .planning/threads/README.md"
    assert repo.git("show", ":staged.txt") == "one"
    assert repo.json("commit")["commit"] is None


def test_nothing_is_committed_unasked(repo, store):
    head = repo.git("rev-parse", "HEAD")
    store.open("t")
    repo.run("init", "--auto-commit")
    store.append("t", "x", commit=False)
    assert repo.git("rev-parse", "HEAD") == head
    store.append("t", "y")
    assert repo.committed_files() == [THREAD]


def test_commits_are_signed_when_the_user_signs(repo, store, home):
    repo.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key")
    for key, value in (("gpg.format", "ssh"), ("user.signingKey", home / "key")):
        repo.git("config", key, value)
    repo.git("config", "commit.gpgSign", "true")
    store.open("t", commit=True)
    assert "BEGIN SSH SIGNATURE" in repo.git("cat-file", "commit", "HEAD")


def test_a_failing_hook_is_exit_7_and_commit_finishes_it(repo):
    repo.hook("pre-commit", "echo lint says no >&2; exit 1")
    result = repo.run("open", "t", "--commit", status=7)
    assert result.stdout == "t\n"
    assert "lint says no" in result.stderr and "gitthreads commit" in result.stderr
    assert repo.git("status", "--short", "-uall") == f"?? {THREAD}"
    repo.hook("pre-commit", "true")
    repo.run("commit")
    assert repo.committed_files() == [THREAD]


def test_a_git_hook_may_call_gitthreads(repo, store):
    store.open("t")
    repo.git("config", "gitthreads.autoCommit", "true")
    repo.hook("post-commit", "gitthreads append t 'from the hook'")
    store.append("t", "x")
    assert [entry.content for entry in store.get("t").entries] == ["x", "from the hook"]


def test_variables_from_another_repositorys_hook_are_not_followed(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    inherited = {"GIT_DIR": f"{other.path}/.git", "GIT_INDEX_FILE": f"{other.path}/.git/index"}
    repo.run("open", "t", "--commit", env=inherited)
    assert repo.committed_files() == [THREAD]
    assert other.git("status", "--short") == ""


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_no_commit_is_made_in_mid_operation(repo, store, operation):
    repo.git("switch", "-c", "side")
    repo.write("README.md", "side")
    repo.commit_all()
    repo.git("switch", "main")
    repo.write("README.md", "main")
    repo.commit_all()
    repo.git(operation, "side", status=1)
    with pytest.raises(CommitError, match=f"a {operation} is in progress"):
        store.open("t", commit=True)
    assert store.get("t").active


def test_writers_that_commit_at_once_all_succeed(repo):
    writers = [repo.start("open", f"t{number}", "--commit") for number in range(6)]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 6
    assert repo.git("status", "--short") == ""


def test_a_commit_leaves_the_index_alone_until_its_turn(repo, store, monkeypatch):
    monkeypatch.setattr("gitthreads.git.commit._TURN_SECONDS", 0.2)
    rival = os.open(repo.path / ".git", os.O_RDONLY)
    fcntl.flock(rival, fcntl.LOCK_EX)
    try:
        with pytest.raises(CommitError, match="another gitthreads process is committing"):
            store.open("t", commit=True)
    finally:
        os.close(rival)
    assert repo.git("status", "--short", "-uall") == f"?? {THREAD}"
    repo.run("commit")
    assert repo.committed_files() == [THREAD]


def test_learnings_are_committed_only_without_the_users_edits(repo, store, notices):
    for name in ("t", "u"):
        store.open(name)
        store.append(name, "x", type="finding")
    store.close("t", "over", learn=True, commit=True)
    assert repo.committed_files() == [THREAD, "LEARNINGS.md"]
    repo.write("LEARNINGS.md", repo.read("LEARNINGS.md") + "my draft\n")
    store.close("u", "over", learn=True, commit=True)
    assert repo.committed_files() == [".planning/threads/u.md"]
    assert "left out of the commit" in notices[0]


def test_threads_outside_a_sparse_checkout_are_named_and_not_overwritten(repo, store, notices):
    store.open("t", commit=True)
    store.open("k", format="kt", commit=True)
    repo.git("sparse-checkout", "set", "--cone", "src")
    store = Store.discover(repo.path, notify=notices.append)
    assert store.list() == []
    assert "leaves out 2 threads" in notices[0]
    with pytest.raises(ThreadError, match="already exists"):
        store.open("t", format="silver")
    assert store.open("k2", format="kt", commit=True).id == "KT-002"
    assert "KT-001" in repo.git("show", f"HEAD:{KT_FILES[1]}")


def test_commit_gives_a_ledger_change_its_evidence(repo):
    repo.run("ledger", "record", "--class", "off-by-one", "--site", "a.py:1", "--pr", "3")
    repo.run("commit")
    assert "off-by-one" in repo.git("log", "-1", "--format=%B")


def test_committing_a_deleted_thread_gives_a_warning(repo, store, notices):
    (repo.path / store.open("t", commit=True).path).unlink()
    store.commit()
    assert "is deleted" in notices[0]


@pytest.mark.parametrize("other", ["untracked", "edited", "staged", "assumed unchanged"])
def test_a_commit_of_many_files_holds_no_other_from_their_folder(repo, other):
    names = [f"docs/{number:03d}" for number in range(120)]
    for name in [*names[20:], *([] if other == "untracked" else ["docs/other"])]:
        repo.write(name, "old")
    repo.commit_all()
    if other == "assumed unchanged":
        repo.git("update-index", "--assume-unchanged", "docs/other")
    for name in [*names, "docs/other"]:
        repo.write(name, "longer")
    if other == "staged":
        repo.git("add", "docs/other")
    (repo.path / names[-1]).unlink()
    commit_paths(Store.discover(repo.path).repository, names, "Many")
    assert repo.git("diff", "--name-only", "--no-renames", "HEAD~", "HEAD").split() == names
