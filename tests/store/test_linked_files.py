"""A link leads only to what could itself be that kind of file."""

import re

import pytest

PRIVATE = "# Private\n\nStatus: open\n\n## Rules\n\n- Never say hunter2\n"
THREADS = ".planning/threads"


def link(repo, path, target):
    (repo.path / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / path).symlink_to(repo.path / target)


@pytest.mark.parametrize(
    "target", [".env", "CLAUDE.md", "README.md", ".claude/rules/a.md", "private/a.md", "a.py"]
)
def test_a_thread_is_no_way_to_another_file(repo, target):
    repo.write(".gitignore", "/private\n")
    repo.write(target, PRIVATE)
    link(repo, f"{THREADS}/a.md", target)
    said = repo.run("hook", "session-start").stdout
    assert "symbolic link" in said and "hunter2" not in said
    repo.run("append", "a", "More", status=4)
    assert repo.read(target) == PRIVATE


@pytest.mark.parametrize("path", [THREADS, f"{THREADS}/sub"])
def test_a_linked_folder_with_an_ignored_file_needs_allowing(repo, path):
    repo.write(".gitignore", "mine.md\n")
    repo.write("docs/mine.md", PRIVATE)
    link(repo, path, "docs")
    refused = repo.run("list", status=4)
    assert "mine" not in refused.stdout
    repo.call("sh", "-c", re.search("`(git config .*)`", refused.stderr)[1])
    assert "mine" in repo.run("list").stdout


@pytest.mark.parametrize(
    ("path", "target", "command"),
    [
        ("LEARNINGS.md", "CLAUDE.md", "close t --resolution=r --learn"),
        (f"{THREADS}/index.json", "package.json", "index"),
        (".ai-dev-baseline/patterns.md", "AGENTS.md", "ledger record --class=a --site=a --pr=1"),
        (".gitattributes", ".env", "init"),
        ("AGENTS.md", ".env", "install agents-md"),
        (".planning/.continue-here.md", ".env", "handoff"),
    ],
)
def test_nor_is_any_other_file_of_ours(repo, store, path, target, command):
    store.append(store.open("t").id, "Chosen", type="decision")
    repo.write(target, PRIVATE)
    link(repo, path, target)
    result = repo.run(*command.split(), status=None)
    assert "symbolic link" in result.stdout + result.stderr and "hunter2" not in result.stdout
    assert repo.read(target) == PRIVATE
