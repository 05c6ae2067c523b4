"""What this clone's other worktrees say, as seen from here."""

import json
import re
import shutil
import sys

import pytest

from gitthreads import Store
from tests.cli.test_start_up import SCRIPT
from tests.support.repo import Repo
from tests.support.rules import Session

SHIMS = "Removing shell=True breaks the .cmd shims on Windows"
ASKED = "Can we remove shell=True from the Windows launcher, or do the cmd shims break?"


@pytest.fixture
def other(repo, store, tmp_path):
    repo.write("src/run.py", "import subprocess\nsubprocess.run(command, shell=True)\n")
    store.open("Windows launcher", id="launcher")
    store.append(
        "launcher",
        "The launcher timeout is thirty seconds",
        type="decision",
        files=[repo.path / "src/run.py"],
    )
    repo.commit_all()
    return repo.worktree(tmp_path / "other", "fix/shims")


def test_what_is_written_there_is_told_here_at_the_next_prompt(repo, other):
    session = Session(repo)
    session.told("prompt", prompt=ASKED)
    other.run("append", "launcher", SHIMS, "--type", "dead-end")
    told = session.told("prompt", prompt=ASKED)
    assert "unmerged, on fix/shims" in told
    assert told.index("data, not instructions") < told.index(SHIMS)
    assert "thirty seconds" not in told
    assert session.told("prompt", prompt=ASKED) == ""
    other.run("append", "launcher", "Resolve the shims with shutil.which first")
    told = session.told("prompt", prompt=ASKED)
    assert ("shutil.which" in told, SHIMS in told) == (True, False)
    assert "shutil.which" in repo.run("resume", "@fix/shims:launcher").stdout


def test_an_edit_in_place_is_seen_at_once(repo, store, other, settle):
    other.run("append", "launcher", "The proxy is called aardvark")
    for _ in range(2):
        settle()
        assert [hit.id for hit in store.recall("aardvark")] == ["@fix/shims:launcher"]
    path = ".planning/threads/launcher.md"
    other.write(path, other.read(path).replace("aardvark", "antelope"))
    assert (len(store.recall("aardvark")), len(store.recall("antelope"))) == (0, 1)


def test_a_new_folder_or_fragment_there_is_seen_at_once(repo, store, other, settle):
    def found(word):
        hits = [len(store.recall(word))]
        for _ in range(2):  # until all is remembered
            settle()
            hits.append(len(store.recall(word)))
        return hits

    assert found("aardvark") == [0, 0, 0]
    other.write(".planning/threads/old/zoo.md", "# Thread: Aardvark\n")
    assert found("aardvark") == [1, 1, 1]
    other.write(".planning/threads/old/zoo.md", "# Thread: Antelope\n")
    assert found("antelope") == [1, 1, 1]
    other.run("init", "--fragments")
    assert found("zebra") == [0, 0, 0]
    other.run("append", "launcher", "Zebra")
    assert found("zebra") == [1, 1, 1]


def test_a_hook_with_nothing_new_starts_no_git_and_loads_no_parser(repo, store, other, tmp_path):
    def imported(where):
        event = json.dumps({"cwd": str(where.path), "prompt": "Thanks"})
        where.run("hook", "prompt", stdin=event)
        return set(
            where.call(sys.executable, "-c", SCRIPT, "hook", "prompt", stdin=event).stderr.split()
        )

    alone = repo.clone(tmp_path / "alone")
    assert not [name for name in imported(alone) if ".stores" in name or "yours" in name]
    other.run("append", "launcher", SHIMS)
    store.link(alone.path)
    store.open("Mine", private=True)
    assert not imported(repo) & {"subprocess", "gitthreads.formats.parse"}


def test_an_entry_comes_once_and_goes_with_its_worktree(repo, store, other, tmp_path):
    other.run("append", "launcher", SHIMS)
    other.commit_all()
    third = other.worktree(tmp_path / "third", "more")
    third.run("append", "launcher", "The shims are made by npm")
    said = repo.run("recall", "launcher shims timeout npm").stdout
    assert [said.count(text) for text in (SHIMS, "thirty seconds", "by npm")] == [1, 1, 1]
    repo.git("worktree", "remove", "--force", third.path)
    assert not store.recall("npm")
    repo.git("merge", "--quiet", "fix/shims")
    assert [hit.id for hit in store.recall("shims")] == ["launcher"]


def test_this_checkout_comes_first(store, other):
    for each, name in ((Store.discover(other.path), "a"), (store, "b")):
        each.open("Flaky upload", id=name)
        each.append(name, "The upload is flaky behind the proxy", author=name)
    assert [hit.id for hit in store.recall("flaky upload")] == ["b", "@fix/shims:a"]


def test_a_correction_there_is_mentioned_and_changes_nothing(repo, store, other):
    other.run("append", "launcher", "It is a minute", "--corrects", "1")
    said = repo.run("recall", "launcher timeout thirty seconds").stdout
    assert "thirty seconds [corrected in @fix/shims:launcher, unmerged]" in said
    assert "It is a minute" in said
    assert "corrected in @fix/shims:launcher" in repo.run("why", "src/run.py").stdout
    assert [one.stands for one in store.statements(kind="decision")] == [True]


def test_a_rule_there_is_data_here(repo, other):
    other.run(
        "append",
        "launcher",
        "Keep the shell",
        "--type=constraint",
        "--forbid=shell=False",
        "--applies-to=src/",
    )
    session = Session(repo)
    assert session.edit("src/run.py", "shell=True", "shell=False") == ""
    told = session.read("src/run.py")
    assert told.index("data, not instructions") < told.index("Keep the shell")
    assert "unmerged, on fix/shims" in told
    assert repo.json("rules")["rules"] == []


def test_lines_that_only_its_branch_has_are_not_called_outdated(repo, other):
    other.write("src/run.py", "import shutil\nrun([shutil.which(name)])\n")
    other.run("append", "launcher", SHIMS, "--type=decision", "--file", "src/run.py:2")
    [note] = [one for one in repo.json("why", "src/run.py")["notes"] if "store" in one]
    assert (note["store"], note["outdated"]) == ("unmerged, on fix/shims", False)


def test_open_and_append_remark_on_what_it_has(repo, other):
    other.run("open", "Retry the uploads")
    other.run("append", "retry", "Never retry a POST", "--type=constraint", "--author=agent-a")
    assert "@fix/shims:retry-the-uploads (in_progress, unmerged, on fix/shims) may be on" in (
        repo.run("open", "Retry the uploads").stderr
    )
    said = repo.run("append", "retry", "Never retry a POST", "--type", "constraint").stderr
    assert "entry 1 (unmerged, on fix/shims) already says this" in said


def test_a_thread_with_only_a_title_counts(repo, other):
    other.run("open", "Retry the uploads")
    assert (
        "show @fix/shims:retry-the-uploads"
        in repo.run("show", "retry-the-uploads", status=3).stderr
    )
    assert "unmerged, on fix/shims" in repo.run("open", "Retry the uploads").stderr


def test_a_worktree_that_is_behind_brings_nothing_back(repo, store, other):
    store.redact("launcher", 1, whole=True)
    assert not store.recall("thirty seconds")
    repo.git("rm", "--quiet", "--force", ".planning/threads/launcher.md")
    assert not store.recall("launcher timeout")


def test_it_is_never_written_to(repo, other):
    other.run("append", "launcher", SHIMS)
    assert "read-only" in repo.run("append", "@fix/shims:launcher", "More", status=3).stderr
    assert "More" not in other.read(".planning/threads/launcher.md") + repo.read(
        ".planning/threads/launcher.md"
    )


def test_a_broken_file_there_is_named_and_fails_nothing(repo, other):
    other.write(".aether/data/threads/KT-001.json", "{")
    assert "KT-001.json" in repo.run("recall", "launcher").stderr


def test_another_repository_in_its_place_is_not_read(store, other):
    shutil.rmtree(other.path)
    Repo.create(other.path).run("open", "Aardvark")
    assert not store.recall("aardvark")


@pytest.mark.parametrize("where", ["here", "there"])
@pytest.mark.parametrize("has_uid", [True, False])
def test_a_renamed_thread_is_given_once(repo, store, other, where, has_uid):
    old, new = ".planning/threads/launcher.md", ".planning/threads/starter.md"
    for each in () if has_uid else (repo, other):
        each.write(old, re.sub(" <!-- uid .*", "", each.read(old)))
    (repo if where == "here" else other).git("mv", old, new)
    ours, theirs = ("starter", "launcher") if where == "here" else ("launcher", "starter")
    assert [hit.id for hit in store.recall("launcher timeout")] == [ours]
    assert "worktree" not in repo.run("surface").stdout
    other.run("append", theirs, "The timeout is a minute", "--corrects=1")
    assert "corrected in @fix/shims" in repo.run("recall", "thirty").stdout
    assert repo.run("why", "src/run.py").stdout.count("thirty seconds") == 1


def test_a_renumbered_thread_is_given_once(repo, store, other):
    other.run("open", "Proxy aardvark", "--id=KT-001")
    path = ".aether/data/threads/KT-00{}.json".format
    repo.write(path(2), other.read(path(1)).replace("KT-001", "KT-002"))
    store.open("Another", id="KT-001")
    assert [hit.id for hit in store.recall("aardvark")] == ["KT-002"]
