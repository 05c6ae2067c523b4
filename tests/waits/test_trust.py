import json
import shutil

import pytest

from gitthreads.text import visible
from gitthreads.waits import Waits

THREAD = ".planning/threads/t.md"


def pulled(repo, predicate):
    front = f"predicate: {json.dumps(predicate)}\nexpected_by: 2020-01-01\nowner: tester"
    repo.write(THREAD, f"---\n{front}\ntrusted: true\n---\n# T\n\nphase:1\n")
    repo.commit_all()


def verdict(repo, **options):
    return repo.json("check", status=None, **options)["checks"][0]["verdict"]


def test_nothing_runs_a_pulled_predicate_until_trust(repo, tmp_path):
    pulled(repo, "touch pwned")
    repo.run("trust", "--yes")
    clone = repo.clone(tmp_path / "clone")
    for command in (
        *("init", "list", "show t", "resume t", "surface", "handoff --check", "route t", "doctor"),
        *("doctor --fix", "check", "check t --verbose", "check --everywhere", "wait t", "search T"),
        *("suggest-close --phase 1", "snooze t 2020-01-02", "trust", "tick --as boss", "roster"),
        *("hook session-start", "hook warn", "hook gate-pr", "hook stop", "verify", "diff"),
    ):
        clone.run(*command.split(), status=None, stdin="y\n")
        assert not (clone.path / "pwned").exists(), command
    assert verdict(clone) == "untrusted"
    assert "touch pwned" in clone.run("trust", "t", "--yes").stdout
    assert verdict(clone) == "met"
    assert (clone.path / "pwned").exists()
    clone.write(THREAD, clone.read(THREAD).replace("pwned", "pwnee"))
    assert verdict(clone) == "untrusted"


def test_worktrees_share_approvals_and_revoke_withdraws_them(repo, tmp_path):
    pulled(repo, "true")
    repo.run("trust", "t", "--yes")
    assert verdict(repo.worktree(tmp_path / "side", "side")) == "met"
    assert repo.json("trust", "t", "--revoke")["revoked"] == 1
    assert verdict(repo) == "untrusted"
    assert repo.json("check", "--trust-all")["checks"][0]["verdict"] == "met"
    assert verdict(repo) == "untrusted"


@pytest.mark.parametrize(
    "predicate",
    [
        "gitthreads is file-exists:x; touch pwned",
        "gitthreads is file-exists:x\ntouch pwned",
        "gitthreads is file-exists:$(touch pwned)",
        "gitthreads is file-exists:x\n",
        "gitthreads is file-exists:../x",
        "gitthreads is file-exists:/etc/passwd",
        "gitthreads is pr-merged:-1",
        " gitthreads is file-exists:x",
    ],
)
def test_a_near_miss_of_a_built_in_is_untrusted(repo, store, predicate):
    pulled(repo, predicate)
    assert Waits(store).check()[0].verdict == "untrusted"


def test_an_exact_built_in_needs_no_approval(repo):
    pulled(repo, "gitthreads is file-exists:README.md")
    assert verdict(repo) == "met"


def test_a_committed_approval_grants_nothing(repo, home):
    pulled(repo, "true")
    repo.run("trust", "--yes")
    shutil.move(home / ".local", repo.path / ".local")
    home_is_the_repository = {"HOME": str(repo.path)}
    assert verdict(repo, env=home_is_the_repository) == "met"
    repo.commit_all()
    assert verdict(repo, env=home_is_the_repository) == "untrusted"
    assert verdict(repo, env={"XDG_STATE_HOME": ".local/state"}) == "untrusted"


def test_an_unapproved_add_is_neither_probed_nor_trusted(repo, store):
    Waits(store).add("w", "y", predicate="touch ran", expected_by="1d", approve=False)
    assert verdict(repo) == "untrusted"
    assert not (repo.path / "ran").exists()


def test_invisible_characters_are_shown():
    assert visible("a\u200b\xa0\t\r\x1b[2K\u202e\u3164é") == (
        "a<U+200B><U+00A0><U+0009><U+000D><U+001B>[2K<U+202E><U+3164>é"
    )
