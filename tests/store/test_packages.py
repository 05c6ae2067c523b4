"""Which folders and files hold threads: packages, links that lead outside, and instructions."""

import json
import re

import pytest

from tests.support.repo import Repo

SLOW = "svc/a/.planning/threads/slow.md"


def ids(repo, *options):
    return sorted(thread["id"] for thread in repo.json("list", *options)["threads"])


@pytest.fixture
def package(repo):
    """A folder deep in the package `svc/a`, which has one thread, as `svc/b` and the root do."""
    repo.run("open", "Root")
    repo.write(SLOW, "# Thread: Slow start\n\nStatus: open\n\n## Context\n\nThe zeppelin cache\n")
    repo.write("svc/b/.planning/threads/other.md", "# Other\n")
    return Repo(repo.write("svc/a/src/main.py", "").parent)


def test_a_package_sees_and_writes_its_threads(repo, package):
    assert ids(package) == ["root", "slow"]
    assert "slow" in package.run("search", "zeppelin").stdout
    assert "slow" in package.run("surface").stdout
    package.run("append", "slow", "Found it", "--commit")
    assert repo.committed_files() == [SLOW]
    package.run("close", "Slow start", "--resolution", "Fixed")
    package.run("commit")
    assert "Status: resolved" in repo.git("show", f"HEAD:{SLOW}")
    assert "already exists" in package.run("open", "Slow", status=None).stderr
    assert ids(repo, "--all") == ["root"]


@pytest.mark.parametrize("committed", [False, True])
def test_the_root_names_the_threads_of_packages(repo, package, committed):
    if committed:
        repo.commit_all()
    assert "svc/a (slow), svc/b (other)" in repo.run("list").stderr
    assert "svc/a (slow)" in repo.run("surface").stdout
    assert "-C ../../b list" in package.run("list").stderr
    assert "gitthreads -C svc/a" in repo.run("show", "slow", status=None).stderr
    assert "svc/a" in str(repo.json("doctor", status=None)["findings"])


def test_one_id_in_two_places_is_not_guessed(repo, package):
    repo.write(".planning/threads/slow.md", "# Slow build\n")
    assert SLOW in package.run("append", "slow", "Which?", status=None).stderr
    package.run("append", SLOW, "This one")
    assert "This one" in repo.read(SLOW)


def test_a_packages_index_is_kept_from_anywhere(repo, package):
    path = "svc/a/.aether/data/threads/KT-001.json"
    repo.write(path, '{"title": "Queue", "entries": []}')
    repo.run("append", path, "From the root")
    index = json.loads(repo.read("svc/a/.aether/data/threads/index.json"))
    assert [(row["id"], row["entry_count"]) for row in index["threads"]] == [("KT-001", 1)]
    assert package.json("show", "kt-1")["thread"]["title"] == "Queue"
    assert package.json("open", "New", "--format", "kt")["thread"]["id"] == "KT-002"


def test_a_packages_threads_are_merged_and_verified(repo, package):
    repo.run("init")
    repo.commit_all()
    repo.git("branch", "side")
    for branch in ("main", "side"):
        repo.git("switch", "--quiet", branch)
        package.run("append", "slow", f"On {branch}", "--commit")
    repo.git("merge", "--no-edit", "main")
    repo.write(SLOW, repo.read(SLOW).replace("On main", "Off"))
    assert [error["path"] for error in repo.json("verify", status=1)["errors"]] == [SLOW]


def test_a_new_thread_is_said_to_be_the_roots(repo, package):
    assert ".planning/threads/new.md, though svc/a has" in package.run("open", "New").stderr
    assert repo.run("open", "Newer").stderr == ""


def test_waits_and_handoffs_name_other_packages(repo, package):
    assert "svc/a (slow)" in repo.run("check").stderr
    assert "svc/a (slow)" in repo.run("handoff").stdout


@pytest.mark.parametrize("state", ["work tree", "staged", "committed"])
def test_a_package_that_lost_every_thread_is_verified(repo, package, state):
    repo.commit_all()
    repo.git("switch", "--quiet", "--create", "side")
    (repo.path / SLOW).unlink()
    if state != "work tree":
        repo.git("add", "--all")
    if state == "committed":
        repo.commit_all()
    assert [error["path"] for error in repo.json("verify", status=1)["errors"]] == [SLOW]


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize("format", ["silver", "kt"])
def test_reconcile_covers_each_package_apart(repo, package, format, inside):
    """Both sides add to one thread, and open another under one id, in the root and the package."""
    folder = ".aether/data/threads" if format == "kt" else ".planning/threads"
    shared, clash = ("KT-001", "KT-002") if format == "kt" else ("shared", "clash")

    def open_in_both(title, name):
        path = repo.json("open", title, "--id", name)["thread"]["path"]
        repo.write(f"svc/a/{path}", repo.read(path))
        return path

    path = open_in_both("Shared", shared)
    repo.run("index")
    repo.commit_all()
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("switch", "--quiet", branch)
        open_in_both(f"From {branch}", clash)
        for prefix in ("", "svc/a/"):
            repo.run("append", prefix + path, f"On {branch}, in {prefix}.")
        repo.commit_all()
    repo.git("merge", "side", status=1)
    assert len((package if inside else repo).json("reconcile")["renamed"]) == 2
    assert repo.git("ls-files", "--unmerged") == ""
    threads = package.json("list")["threads"]
    for prefix in ("", "svc/a/"):
        titles = [one["title"] for one in threads if one["path"].startswith(prefix + folder)]
        assert sorted(set(titles) - {"Root", "Slow start"}) == ["From main", "From side", "Shared"]
        assert all(
            f"On {side}, in {prefix}." in repo.read(prefix + path) for side in ("main", "side")
        )
    package.run("index", "--check")


@pytest.mark.parametrize("link", [".planning", ".planning/threads"])
def test_a_link_that_leads_outside_is_allowed_by_its_hint(repo, tmp_path, link):
    for name in ("my notes", "private"):
        inside = ".planning/threads".removeprefix(link).lstrip("/")
        Repo(tmp_path / name / inside).write("kept.md", "# Kept\n")
    location = repo.path / link
    location.parent.mkdir(exist_ok=True)
    location.symlink_to(tmp_path / "my notes")
    refused = repo.run("list", status=None)
    assert refused.returncode != 0
    assert "kept" not in refused.stdout
    repo.call("sh", "-c", re.search("`(git config .*)`", refused.stderr)[1])

    repo.run("init")
    repo.run("open", "New")
    repo.run("append", "kept", "More")
    assert ids(repo) == ["kept", "new"]
    assert "kept" in repo.run("surface").stdout
    assert "git failed" not in str(repo.json("doctor", status=None))

    location.unlink()
    location.symlink_to(tmp_path / "private")
    assert "leads out" in repo.run("append", "kept", "More", status=None).stderr


def test_instructions_for_agents_are_not_threads(repo):
    for name in ("CLAUDE.md", "AGENTS.md", "sub/GEMINI.md", "CLAUDE.local.md", "agents.md"):
        repo.write(f".planning/threads/{name}", "# Be brief\n")
    assert ids(repo) == ["agents"]
    assert "overlooked" not in str(repo.json("doctor", status=None))
