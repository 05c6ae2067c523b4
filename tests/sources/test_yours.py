"""Private and personal threads."""

import asyncio
import errno
import os
import shutil
import stat
from pathlib import Path

import pytest
from mcp import Client

from gitthreads import Store
from gitthreads.agents.mcp.server import build_server
from tests.support.repo import Repo
from tests.support.rules import Session

REBOOTS = "The staging box reboots nightly at two"
each_store = pytest.mark.parametrize("kind", ["private", "personal"])


def ids(repo):
    return [one["id"] for one in repo.json("list", "--all")["threads"]]


def note(repo, kind="private"):
    repo.run("open", "Staging box", f"--{kind}")
    repo.run("append", "staging", REBOOTS, "--type", "finding")


def unrelated(path):
    other = Repo.create(path, commit=False)
    other.commit_all("Something else")
    return other


@each_store
def test_every_command_finds_it_and_the_repository_is_untouched(repo, kind):
    repo.git("config", "gitthreads.autoCommit", "true")
    head, name = repo.git("rev-parse", "HEAD"), f"{kind}:staging-box"
    note(repo, kind)
    for words in (
        "show staging",
        "resume staging-box",
        f"log {name}",
        "log",
        "search nightly",
        "recall nightly",
        "route staging-box",
    ):
        said = repo.run(*words.split()).stdout
        assert name in said, words
        assert REBOOTS in said, words
    assert name in repo.run("list").stdout
    assert repo.json("list")["threads"][0]["store"] == kind
    assert name in Session(repo).start()
    assert REBOOTS in Session(repo).told(
        "prompt", prompt="Why does the staging box reboot nightly?"
    )
    for words in (
        "append staging Three --corrects 1",
        "retire staging 2",
        "edit staging --tag box",
        "redact staging 2 --whole",
        "close staging --resolution Gone",
        "reopen staging --reason Back",
    ):
        assert name in repo.run(*words.split()).stdout, words
    assert repo.json("show", "staging")["thread"]["entry_count"] == 6
    assert (repo.git("status", "--short", "--ignored"), repo.git("rev-parse", "HEAD")) == ("", head)


def test_a_ref_that_two_stores_match_writes_to_neither(repo, store):
    store.open("My gateway password hint", private=True)
    store.open("Gateway timeouts")
    said = repo.run("append", "gateway", "Text", status=3).stderr
    assert "shared:gateway-timeouts" in said
    assert "private:my-gateway-password-hint" in said
    repo.write(".planning/threads/my-gateway-password-hint.md", "# Thread: Pulled\n")
    repo.run("append", "my-gateway-password-hint", "Text", status=3)
    assert [one.entry_count for one in store.list()] == [0, 0, 0]
    assert store.append("private:my-gateway", "Mine").store == "private"
    assert store.append("shared:my-gateway", "Ours").title == "Pulled"
    assert store.append("gateway-timeouts", "Ours").store == ""


def test_mcp_opens_and_finds_it(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    server = build_server()
    for tool, arguments in (
        ("open_thread", {"title": "Staging box", "private": True}),
        ("append_entry", {"ref": "staging", "text": REBOOTS}),
        ("list_threads", {}),
        ("recall", {"text": "nightly"}),
        ("read_thread", {"ref": "staging"}),
    ):
        assert "private:staging-box" in str(asyncio.run(server.call_tool(tool, arguments)))
    assert "staging" not in str(asyncio.run(server.call_tool("get_handoff", {})))


def test_an_id_is_not_given_twice(repo):
    note(repo)
    for flags in ((), ("--private",), ("--personal",)):
        assert (
            "private:staging-box already"
            in repo.run("open", "Staging box", *flags, status=3).stderr
        )


def test_only_its_user_can_read_anything_that_holds_it(repo, home):
    note(repo)
    repo.run("open", "Mine", "--personal")
    assert REBOOTS in Session(repo).told(
        "prompt", prompt="Why does the staging box reboot nightly?"
    )
    files = (one for one in repo.path.rglob("*") if one.is_file())
    naming = [one for one in files if b"staging-box" in one.read_bytes()]
    assert len(naming) == 3  # the index, the conversation and the receipts
    data = home / ".local/share/gitthreads"
    for path in (data, *data.rglob("*"), *naming):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_it_follows_its_repository(repo, tmp_path):
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "hub.git")
    note(repo)
    repo.git("clean", "-fdxq")
    assert ids(repo.worktree(tmp_path / "tree", "tree")) == ["private:staging-box"]
    moved = Repo(shutil.move(repo.path, tmp_path / "moved"))
    moved.git("remote", "add", "origin", tmp_path / "hub.git")
    assert ids(moved) == ["private:staging-box"]
    shutil.rmtree(moved.path)
    for name, flags in (("again", ()), ("shallow", ("--depth=1",))):
        Repo(tmp_path).git("clone", "--quiet", *flags, f"file://{tmp_path}/hub.git", name)
        assert ids(Repo(tmp_path / name)) == ["private:staging-box"]


def test_ssh_and_https_are_one_address(repo, tmp_path):
    copy = Repo(shutil.copytree(repo.path, tmp_path / "copy"))
    repo.git("remote", "add", "origin", "git@example.invalid:team/app.git")
    note(repo)
    copy.git("remote", "add", "origin", "https://example.invalid/team/other")
    assert ids(copy) == []
    copy.git("remote", "set-url", "origin", "https://me@example.invalid/Team/app/")
    assert ids(copy) == ["private:staging-box"]


def test_no_other_repository_sees_it(repo, tmp_path):
    same_first_commit = Repo(shutil.copytree(repo.path, tmp_path / "from-the-same-template"))
    note(repo)
    assert ids(same_first_commit) == ids(unrelated(tmp_path / "other")) == []
    shutil.rmtree(repo.path)
    in_its_place = Repo.create(repo.path, commit=False)
    assert ids(in_its_place) == []
    in_its_place.commit_all("Something else")
    assert ids(in_its_place) == []


def test_a_project_that_leaves_its_template_takes_its_threads_along(repo, tmp_path):
    first = repo.clone(tmp_path / "first")
    note(first)
    first.git("remote", "set-url", "origin", "git@example.invalid:team/first.git")
    assert (ids(first), ids(repo.clone(tmp_path / "second"))) == (["private:staging-box"], [])


def test_a_repository_with_no_commit_keeps_its_own(tmp_path):
    new, other = (Repo.create(tmp_path / name, commit=False) for name in "ab")
    note(new)
    assert (ids(new), ids(other)) == (["private:staging-box"], [])
    new.commit_all()
    assert ids(new) == ids(new.clone(tmp_path / "c")) == ["private:staging-box"]


def test_a_personal_thread_works_outside_a_repository(repo, home):
    outside = Repo(home)
    outside.run("list", status=2)
    note(outside, "personal")
    for each in (outside, repo):
        assert REBOOTS in each.run("recall", "nightly").stdout
        assert ids(each) == ["personal:staging-box"]
    for words in (["open", "Other"], ["open", "Other", "--private"], ["commit"]):
        assert "not in a git repository" in outside.run(*words, status=2).stderr
    assert Store.personal().get("staging").entry_count == 1


def test_only_a_private_thread_cites_this_code(repo):
    repo.write("src/a.py", "SIZE = 1\n")
    repo.commit_all()
    for kind in ("private", "personal"):
        repo.run("open", kind, f"--{kind}")
        repo.run("append", kind, "See src/a.py", "--type=decision")
    repo.run("append", "personal", "Here", "--file=src/a.py", status=2)
    repo.run("append", "private", "Here", "--file=src/a.py:1")
    repo.write("src/a.py", "SIZE = 2\n")
    notes = repo.json("why", "src/a.py")["notes"]
    assert [(one["store"], one["state"]) for one in notes] == [
        ("private", "current"),
        ("private", "changed"),
    ]


@each_store
def test_its_rules_bind(repo, kind):
    repo.run("open", "Mine", f"--{kind}")
    repo.run(
        "append", "mine", "Never touch my box", "--type=constraint", "--forbid-command=^ssh box"
    )
    assert f"{kind}:mine" in Session(repo).shell("ssh box reboot")
    assert "Keep them" in Session(repo).start()
    repo.run("retire", "mine", "1")
    assert Session(repo).shell("ssh box reboot") == ""


def test_redact_purges_every_index(repo, home, tmp_path):
    note(repo, "personal")
    readers = [
        repo,
        repo.worktree(tmp_path / "tree", "tree"),
        unrelated(tmp_path / "other"),
        Repo(home),
    ]

    def holders():
        files = (one for top in (home, tmp_path) for one in top.rglob("*") if one.is_file())
        return [one for one in files if b"nightly" in one.read_bytes()]

    for each in readers:
        each.run("recall", "nightly")
    assert len(holders()) == 1 + len(readers)
    repo.run("redact", "staging", "--text", "nightly")
    assert holders() == []


def test_a_read_only_folder_is_said_and_nothing_goes_elsewhere(repo, home, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", path)

    with monkeypatch.context() as patched:
        patched.setattr(os, "makedirs", refuse)
        assert (
            "Read-only file system; nothing was"
            in repo.run("open", "A", "--private", status=4).stderr
        )
    note(repo)
    monkeypatch.setattr(os, "access", lambda path, _: home not in Path(path).parents)
    assert "read-only" in repo.run("append", "staging", "More", status=4).stderr
    assert REBOOTS in repo.run("show", "staging").stdout
    assert repo.git("status", "--short") == ""


def test_writers_in_two_repositories_lose_nothing(repo, tmp_path):
    note(repo, "personal")
    clones = [repo, unrelated(tmp_path / "other")] * 2
    for each in [one.start("append", "staging", f"Entry {at}") for at, one in enumerate(clones)]:
        assert each.communicate() and each.returncode == 0
    assert repo.json("show", "staging")["thread"]["entry_count"] == 5


def test_the_folder_can_be_under_git(repo, home):
    note(repo)
    data = Repo(home / ".local/share/gitthreads")
    data.git("init", "--quiet")
    data.commit_all()
    repo.run("append", "staging", "More")
    assert data.git("status", "--short").endswith("/staging-box.md")


def test_a_teammates_thread_does_not_take_a_note_that_was_for_yours(repo, store):
    store.open("My staging box", private=True)
    store.open("Staging")
    said = repo.run("append", "staging", "It reboots nightly", status=3).stderr
    assert "private:my-staging-box" in said and "shared:" in said
    assert store.get("staging").entries == ()
    assert store.append("shared:staging", "It is up").id == "staging"
    assert "private:my-staging-box" in repo.run().stdout


@pytest.mark.parametrize(
    "words",
    [
        "append staging More",
        "retire staging 1",
        "resume staging --note More",
        "edit staging --title Other",
        "close staging --resolution Done",
        "reopen staging --reason Again",
    ],
)
def test_an_agent_changes_a_personal_thread_only_with_the_flag_that_asks(repo, store, words):
    note(repo, "personal")
    if "reopen" in words:
        repo.run("close", "staging", "--resolution=Done")
    file, agent = Path(store.get("staging").path), {"CLAUDECODE": "1"}
    before = file.read_text()
    assert "--personal" in repo.run(*words.split(), env=agent, status=3).stderr
    assert REBOOTS in repo.run("route", "resume", "staging", env=agent).stdout
    assert file.read_text() == before
    repo.run(*words.split(), "--personal", env=agent)
    assert file.read_text() != before


def test_mcp_adds_to_a_private_thread_and_not_to_a_personal_one(repo, store, monkeypatch):
    store.open("Mine", private=True)
    store.open("Style", personal=True)
    monkeypatch.chdir(repo.path)

    async def append(ref):
        async with Client(build_server()) as client:
            return await client.call_tool("append_entry", {"ref": ref, "text": "More"})

    assert [asyncio.run(append(ref)).is_error for ref in ("mine", "style")] == [False, True]
    assert [store.get(ref).entry_count for ref in ("mine", "style")] == [1, 0]


@each_store
def test_audit_and_doctor_name_a_damaged_one(repo, store, kind):
    note(repo, kind)
    Path(path := store.get("staging").path).write_text("<<<<<<< ours\nA\n=======\nB\n>>>>>>> b\n")
    assert path in repo.run("audit", status=4).stderr
    assert path in repo.run("doctor", status=4).stdout


def test_audit_checks_what_a_private_thread_cites_and_no_page_says_so(repo, store, tmp_path):
    repo.write("box.py", "HOUR = 2\n")
    repo.commit_all()
    store.open("Staging box", private=True)
    repo.run("append", "staging", REBOOTS, "--type=finding", "--file=box.py:1")
    store.open("Style", personal=True)
    store.append("style", "No panics", type="constraint", applies_to="*.go")
    repo.write("box.py", "HOUR = 3\n")
    repo.commit_all()
    [item] = repo.json("audit", status=1)["items"]
    assert (item["kind"], item["statements"][0]["text"]) == ("code", REBOOTS)
    repo.run("browse", "--output", str(tmp_path / "pages"))
    assert not any("reboots" in one.read_text() for one in tmp_path.glob("pages/**/*.html"))
    assert "1 recorded item" in Session(repo).start()
    assert "1 recorded item" in repo.run("doctor", status=None).stdout
    repo.run("audit", "--keep", item["id"])
    repo.run("audit")
