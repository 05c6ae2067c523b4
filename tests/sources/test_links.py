"""Another local clone, read through a link."""

import shutil

import pytest

from tests.support.repo import Repo
from tests.support.rules import Session

LOGGING = "Log through structlog, and never print"


@pytest.fixture
def team(repo, tmp_path, built_once):
    def build():
        team = Repo.create(tmp_path / "team")
        team.write("src/a.py", "SIZE = 1\n")
        team.run("open", "House style", "--id", "style")
        team.run(
            "append",
            "style",
            LOGGING,
            "--type=constraint",
            "--applies-to=src/",
            r"--forbid=print\(",
        )
        team.run("append", "style", "Our port is 8443", "--type=constraint", "--file=src/a.py:1")
        team.commit_all()

    built_once("team", build, tmp_path / "team")
    repo.write("src/a.py", "SIZE = 1\n")
    repo.commit_all()
    return Repo(tmp_path / "team")


def test_nothing_is_seen_without_a_link(repo, team):
    repo.run("recall", "structlog", status=1)
    assert repo.run("link", "../team").stdout == f"linked team: {team.path}\n"
    assert repo.json("link")["links"] == [{"name": "team", "path": str(team.path), "gone": False}]
    assert repo.json("recall", "structlog")["hits"][0]["store"] == "team"
    assert LOGGING in repo.run("resume", "team:style").stdout
    assert LOGGING in Session(repo).told(
        "prompt", prompt="What is the house style: structlog or print?"
    )
    assert repo.git("status", "--short") == team.git("status", "--short") == ""
    team.run("recall", "Sample project", status=1)
    repo.run("link", "--remove", "team")
    repo.run("recall", "structlog", status=1)


def test_only_what_has_landed_is_read(repo, team):
    repo.run("link", team.path)
    team.git("switch", "--quiet", "--create", "draft")
    team.run("append", "style", "Aardvarks are allowed", "--commit")
    repo.run("recall", "aardvarks", status=1)
    team.git("switch", "--quiet", "main")
    team.git("merge", "--quiet", "draft")
    repo.run("recall", "aardvarks")


def test_a_partial_clone_is_never_made_to_fetch(repo, team, tmp_path):
    team.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--filter=blob:none", f"file://{team.path}", tmp_path / "partial")
    partial = Repo(tmp_path / "partial")
    team.run("open", "Aardvarks", "--commit")
    partial.git("fetch", "--quiet")
    assert "run `git pull` there" in repo.run("link", partial.path).stderr
    repo.run("recall", "structlog")
    repo.run("recall", "aardvarks", status=1)
    partial.git("merge", "--quiet")
    repo.run("recall", "aardvarks")


def test_its_scoped_rules_bind_and_its_citations_are_its_own(repo, team):
    repo.run("link", team.path)
    assert [one["text"] for one in repo.json("rules")["rules"]] == [LOGGING]
    assert "team:style" in Session(repo).edit("src/a.py", "SIZE = 1", "print(1)")
    assert [one["content"] for one in repo.json("why", "src/a.py")["notes"]] == [LOGGING]
    repo.write("src/a.py", "print(1)\n")
    assert LOGGING in repo.run("lint", status=1).stdout
    assert "read-only" in repo.run("retire", "team:style", "1", status=3).stderr


def test_its_review_rules_and_fragments_are_read(repo, team):
    team.run("init", "--fragments")
    team.commit_all()
    team.run("append", "style", "Aardvarks are allowed")
    for number in "12":
        team.run(
            "ledger",
            "record",
            "--class=bare-eval",
            "--site=src/a.py:1",
            f"--thread=T{number}",
            f"--pr={number}",
            f"--fix={team.git('rev-parse', 'HEAD')}",
        )
    team.run("ledger", "promote", "--class=bare-eval", "--rule=Never call eval", r"--forbid=eval\(")
    team.commit_all()
    repo.run("link", team.path)
    repo.run("recall", "aardvarks")
    assert "Never call eval" in repo.run("recall", "eval").stdout
    assert "review rule bare-eval, of team" in Session(repo).write("b.py", "eval(x)\n")


def test_ci_names_a_checkout_of_one_commit(repo, team):
    team.git("switch", "--quiet", "--detach")
    team.git("branch", "--delete", "main")
    repo.write("src/a.py", "print(1)\n")
    repo.run("lint")
    shutil.copytree(team.path / ".planning", repo.path / ".planning")
    repo.run("retire", "style", "1")  # a copy on the branch cannot lift it
    said = repo.run("lint", "--rules", team.path, "--format=github", status=1).stdout
    assert "::error file=src/a.py,line=1" in said
    repo.run("lint", "--rules", "missing", status=2)
    repo.run("lint", "--rules", "src", status=2)


def test_what_both_have_comes_once(repo, team):
    shutil.copytree(team.path / ".planning", repo.path / ".planning")
    repo.commit_all()
    repo.run("link", team.path)
    assert [one["id"] for one in repo.json("recall", "structlog")["hits"]] == ["style"]
    assert repo.run("rules").stdout.count(LOGGING) == 1


def test_its_predicates_never_run(repo, team, tmp_path):
    command = f"test -e ready || touch {tmp_path}/ran"
    team.run(
        "add",
        "--id=deploy",
        "--what=Deploy",
        "--why=Ship",
        "--predicate",
        command,
        "--expected-by=2001-01-01T00:00",
        "--force",
        "--commit",
    )
    (tmp_path / "ran").unlink(missing_ok=True)
    repo.run("link", team.path)
    for words in ("check", "check team:deploy", "trust team:deploy", "check --everywhere"):
        repo.run(*words.split(), status=None)
    assert (
        "team:deploy"
        in Session(repo).told("prompt", prompt="Deploy: is the deploy shipped?")
        + repo.run("recall", "deploy").stdout
    )
    assert not (tmp_path / "ran").exists()


def test_one_that_has_gone_is_named_once_and_breaks_nothing(repo, store, team):
    store.open("Aardvarks")
    repo.run("link", team.path)
    shutil.rmtree(team.path / ".git")
    session = Session(repo)
    told = session.start() + session.told("prompt", prompt="Aardvarks") + session.read("src/a.py")
    assert told.count("the link team has gone") == 1
    assert session.edit("src/a.py", "SIZE = 1", "print(1)") == ""
    for words in ("recall aardvarks", "search aardvarks", "lint"):
        assert repo.run(*words.split()).stderr.count("the link team has gone") == 1
    assert "(gone)" in repo.run("link").stdout


def test_what_cannot_be_linked(repo, team, tmp_path):
    empty = Repo.create(tmp_path / "b/team", commit=False)
    for words, cause in (
        (["."], "is this clone"),
        (["missing"], "no such folder"),
        ([team.path / "src"], "not the root"),
        ([empty.path], "cannot tell which branch"),
        ([team.path, "--name=private"], "cannot be called"),
        ([team.path, "--name=../x"], "cannot be called"),
        (["--remove", "team"], "no such link"),
    ):
        assert cause in repo.run("link", *words, status=2).stderr
    repo.run("link", team.path)
    empty.commit_all()
    assert "--name" in repo.run("link", empty.path, status=2).stderr
