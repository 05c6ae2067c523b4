import pytest

from gitthreads.errors import GitError
from gitthreads.git.merge_file import merge_file

TEXTS = (b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n")


def test_the_repository_of_a_calling_hook_is_ignored(monkeypatch, tmp_path):
    (tmp_path / "broken").write_text("not a git dir")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "broken"))
    assert merge_file(TEXTS) == (b"A\nb\nC\n", True)


def test_a_missing_git_is_a_git_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="cannot run git"):
        merge_file(TEXTS)
