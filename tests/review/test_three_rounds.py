"""A whole review through the command line, as the skill drives it."""

import json
import re
from importlib.resources import files

import pytest

from gitthreads.cli.parser import build_parser
from gitthreads.ledger import Ledger
from tests.support.github_review import CODEX, LEDGER, replies
from tests.support.repo import PROJECT

RULE = "Check both ends of every range."


@pytest.mark.real_gh
def test_from_findings_to_a_clean_pass(review, request):
    repo, github, pull = review.repo, review.github, review.pull
    repo.git("switch", "--quiet", "main")
    repo.git("branch", "--delete", "--force", "feature")
    repo.git("switch", "--quiet", "--create", "elsewhere")
    rounds = [["off-by-one", "unchecked-error"], ["off-by-one", None], ["stale-comment"]]
    fixes, heads = {}, []

    for number, classes in enumerate(rounds, 1):
        if number == 2:  # the real gh has had a whole round
            request.getfixturevalue("quick_gh")
        threads = [review.finding(f"Finding {number}.{n}") for n in range(len(classes))]
        github.review(pull, CODEX, "COMMENTED")
        assert repo.run("pr", "wait", status=10).stdout == f"findings {review.head}\n"
        assert "returns to elsewhere" in repo.run("pr", "begin").stdout
        plan = json.loads(repo.run("pr", "plan").stdout)
        assert [entry["id"] for entry in plan["threads"]] == [thread["id"] for thread in threads]
        for entry, name in zip(plan["threads"], classes, strict=True):
            if name:
                fixes[entry["id"]] = commit = review.commit()
                entry |= {"disposition": "fixed", "commit": commit, "class": name}
                entry["summary"] = "Mend it"
            else:
                entry |= {"disposition": "declined", "reason": "It is meant"}
        if number == 2:
            plan["rules"] = [{"class": "off-by-one", "rule": RULE}]
        said = repo.run("pr", "settle", "--plan", "-", stdin=json.dumps(plan))
        assert f"round {number}: recorded" in said.stdout
        assert said.stdout.endswith("remaining: 0 bot threads\n") and not said.stderr
        assert repo.json("pr", "request-review")["round"] == number
        heads.append(review.head)

    repo.run("pr", "request-review", status=13)
    repo.run("pr", "observe", status=11)
    github.react(pull, CODEX)
    assert repo.run("pr", "wait").stdout == f"clean {review.head}\n"
    hits = Ledger.discover(repo.path).hits()
    assert repo.run("pr", "end").stdout.splitlines() == [
        "Review of #7",
        "round 1: 2 findings · 0 recurring · 2 new · 0 promoted",
        "round 2: 1 finding · 1 recurring · 0 new · 1 promoted",
        "round 3: 1 finding · 0 recurring · 1 new · 0 promoted",
        "threads: 4 fixed · 0 addressed · 1 declined · 0 unclear · 0 skip",
        "remaining: 0 bot threads",
        "pull request: 4 hits · 2 recurring · 3 new classes",
        "ledger: 4 hits · 3 classes · 2 recurring · 1 promoted",
        f"ended: clean at {review.head[:7]}",
        "branch: elsewhere",
    ]

    assert repo.git("branch", "--show-current") == "elsewhere"
    assert {hit.thread: hit.fix for hit in hits} == {key: fix[:12] for key, fix in fixes.items()}
    assert all(str(hit) in review.pushed_ledger() for hit in hits)
    assert [comment["body"] for comment in pull["comments"]] == ["@codex review"] * 3
    assert len(set(heads)) == 3
    for thread in pull["reviewThreads"]:
        fix = fixes.get(thread["id"])
        expected = f"Addressed in {fix[:7]}: Mend it" if fix else "Declined: It is meant"
        assert thread["isResolved"] and replies(thread) == [expected]
    promotion = review.remote.git("log", "--format=%H", f"-S{RULE}", "feature")
    # The first rule, and the blank line that prettier wants on each side of a list.
    assert review.remote.git("show", "--format=", "--numstat", promotion) == f"3\t0\t{LEDGER}"
    assert review.remote.git("rev-parse", "main") == repo.git("rev-parse", "main")


def test_the_skill_and_the_manual_match_the_commands():
    commands = build_parser("pr").subcommands
    skill = (files("gitthreads") / "agents/skills/resolve-pr-threads/SKILL.md").read_text("utf-8")
    manual = (PROJECT / "docs/commands.md").read_text("utf-8")
    used = re.findall(r"`gitthreads pr ([a-z-]+)([^`]*)`", skill)
    assert {name for name, _ in used} >= {"wait", "begin", "settle", "request-review", "end"}
    for name, rest in used:
        assert all(flag in commands[name].format_help() for flag in re.findall(r"--[a-z-]+", rest))
    for name, parser in commands.items():
        assert f"gitthreads pr {name}" in manual
        assert set(re.findall(r"--[a-z-]+", parser.format_usage())) <= set(
            re.findall(r"--[a-z-]+", manual)
        )
