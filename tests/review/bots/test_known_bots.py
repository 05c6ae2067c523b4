"""Each known bot, through the real gh."""

import json
import re
import shlex
from importlib.resources import files

import pytest

from gitthreads.cli.main import main
from tests.support.github import bot, person
from tests.support.review_bots import ACTORS, Claude, CodeRabbit, Codex, Copilot, DescribingGreptile

ASKED_BY = {
    "chatgpt-codex-connector": "@codex review",
    "copilot-pull-request-reviewer": "a review request to copilot-pull-request-reviewer[bot]",
    "coderabbitai": "@coderabbitai review",
    "cursor": "bugbot run",
    "greptile-apps": "@greptileai",
    "claude": "@claude review",
    "gemini-code-assist": "/gemini review",
}


@pytest.fixture
def run(review, capfd):
    def run(*words):
        capfd.readouterr()
        status = main(["-C", str(review.repo.path), *map(str, words)])
        return status, "".join(capfd.readouterr())

    return run


def declared(review, kind, login=None):
    review.declare(f'bots = ["{login or kind.login}"]')
    return kind(review.github, review.pull)


@pytest.mark.parametrize("kind", ACTORS)
def test_from_running_to_findings_to_clean(review, run, kind):
    actor = declared(review, kind)
    actor.do("start")
    assert run("pr", "observe", "--pr", 7)[0] == 11
    actor.do("object")
    assert run("pr", "wait", "--pr", 7)[0] == 10
    review.push()
    assert review.loop.request_review().posted == [ASKED_BY[kind.login]]
    actor.do("start")
    assert run("pr", "observe", "--pr", 7)[0] == 11
    actor.do("approve")
    for thread in review.pull["reviewThreads"]:
        actor.reply(thread)
    status, said = run("pr", "wait", "--pr", 7, "--max-secs", 120)
    assert (status, said.split("\n")[0]) == (0, f"clean {review.head}")


def test_a_spent_quota_ends_the_wait_and_may_be_asked_again(review, run):
    actor = declared(review, Copilot, "copilot[bot]")
    review.loop.request_review()
    assert run("pr", "request-review", "--pr", 7)[0] == 13
    actor.do("refuse")
    status, said = run("pr", "wait", "--pr", 7)
    assert status == 16 and "could not review" in said and "the quota is spent" in said
    assert review.loop.request_review().round == 2
    assert review.loop.observe().state == "pending"
    assert not review.pull["comments"]


def test_a_review_that_began_by_itself_is_not_asked_for(review, run):
    Codex(review.github, review.pull).do("start")
    assert run("pr", "request-review", "--pr", 7)[0] == 13 and not review.writes()


def test_every_spelling_counts_as_a_bot(github, repo):
    pull = github.add_pull(7)
    for login in (*ASKED_BY, "Copilot", "greptileai"):
        github.add_thread(pull, bot(login))
    github.add_thread(pull, person("cursor"))
    assert repo.run("pr", "remaining").stdout == "9\n"
    repo.write("agents.toml", '[reviewers]\nbots = ["copilot[bot]"]\n')
    assert repo.run("pr", "remaining").stdout == "2\n"


def test_findings_outside_threads_reach_the_reader(review):
    review.declare('bots = ["claude", "coderabbitai", "greptile-apps"]')
    DescribingGreptile(review.github, review.pull).do("object")
    Claude(review.github, review.pull).do("object")
    rabbit = CodeRabbit(review.github, review.pull)
    rabbit.do("approve")
    next(rabbit.start(review.head))
    found = review.loop.threads()
    assert "The total is stale" in found.latest_reviews[0].body
    assert "No actionable comments" in found.latest_comments[0].body
    assert "The total is stale" in found.latest_comments[1].body


def test_the_skill_followed_literally_ends_clean(review, run, tmp_path):
    """Codex says nothing until it is asked. The commands are the skill's own, in its order."""
    skill = (files("gitthreads") / "agents/skills/resolve-pr-threads/SKILL.md").read_text("utf-8")
    commands = re.findall(r"`gitthreads ([^`]+)`", skill[skill.index("## A round") :])
    plan, actor, answers = tmp_path / "plan.json", Codex(review.github, review.pull), []
    values = {"FILE": plan, "CLASS": "typo", "PATH": "app.py", "NUMBER": 7, "TEXT": "A typo"}

    def follow(command):
        words = [values.get(word, word) for word in shlex.split(command)]
        if words[1] == "wait":
            asked = [one for one in review.pull["comments"] if one["body"] == "@codex review"]
            assert len(asked) == len(answers) + 1
            answers.append("approve" if answers else "object")
            actor.do(answers[-1])
        status, said = run(*words, *(("--pr", 7) if words[0] == "pr" else ()))
        if words[1] == "plan":
            threads = json.loads(said)["threads"]
            plan.write_text(json.dumps({"threads": [review.fixed(one) for one in threads]}))
        return status, said

    *one_round, ending = commands
    statuses = [(command.split()[1], follow(command)[0]) for command in one_round]
    assert statuses[:3] == [("observe", 11), ("request-review", 0), ("wait", 10)]
    assert {status for _, status in statuses[3:]} == {0}
    assert [follow(command)[0] for command in one_round[:3]] == [11, 13, 0]
    assert f"ended: clean at {review.head[:7]}" in follow(ending)[1]
