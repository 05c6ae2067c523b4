"""Landed rules are found in clones of every shape, or the reader is told why not."""

import pytest

from gitthreads.ledger import Ledger
from tests.support.repo import Repo

RULE = "Close every file that you open."


def land_rule(repo):
    ledger = Ledger.discover(repo.path)
    ledger.record("leak", "a.py:1", 1)
    ledger.promote("leak", RULE, threshold=1)


def handoff(repo):
    return repo.run("handoff").stdout


def test_a_stale_local_branch_does_not_hide_a_landed_rule(repo, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    clone.git("remote", "set-head", "origin", "--delete")
    land_rule(repo)
    clone.git("fetch")
    clone.git("switch", "-c", "feature", "origin/main")
    assert RULE in handoff(clone) and "not landed" not in handoff(clone)


def test_a_rule_on_the_local_branch_has_landed_before_it_is_pushed(repo, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    land_rule(clone)
    assert RULE in handoff(clone)


@pytest.mark.parametrize("remote", ["origin", "upstream"])
def test_the_remotes_head_names_the_branch(tmp_path, remote):
    source = Repo.create(tmp_path / "source", "--initial-branch=develop")
    source.git("branch", "main")
    land_rule(source)
    source.git("clone", "--origin", remote, ".", tmp_path / "clone")
    assert RULE in handoff(Repo(tmp_path / "clone"))


def test_a_clone_of_one_branch_says_that_it_cannot_tell_and_how_to_fix_that(repo, tmp_path):
    land_rule(repo)
    repo.git("branch", "feature")
    repo.git("clone", "--depth=1", "--branch=feature", f"file://{repo.path}", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    said = handoff(clone)
    assert "cannot tell which branch is the default" in said and "not landed" not in said
    assert "cannot tell" in clone.run("doctor", status=None).stdout
    clone.call("sh", "-c", said.partition("To fix, run `")[2].partition("`")[0])
    assert RULE in handoff(clone)
