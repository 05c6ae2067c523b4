"""`observe`, `wait` and `request-review`."""

import time
from types import SimpleNamespace

import pytest

from gitthreads.review import ReviewLoop
from gitthreads.review.bots.activity import is_request
from tests.support.github import bad_gateway, bot, person, rate_limit
from tests.support.github_review import CODEX, refused
from tests.support.github_server import Response

TWO = 'bots = ["chatgpt-codex-connector", "lint[bot]"]'


def state(review):
    return review.loop.observe().state


@pytest.mark.parametrize(
    ("review_state", "expected"),
    [
        ("APPROVED", "clean"),
        ("COMMENTED", "findings"),
        ("CHANGES_REQUESTED", "findings"),
        ("DISMISSED", "pending"),
    ],
)
def test_a_review_counts_for_its_own_head_only(review, review_state, expected):
    review.github.review(review.pull, CODEX, review_state)
    assert state(review) == expected
    review.push()
    assert state(review) == "pending"


def test_a_plus_one_from_before_the_push_is_not_clean(review, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2001-01-01T00:00:00Z")
    review.github.react(review.pull, CODEX)
    assert state(review) == "clean"
    first = review.head
    review.push()
    assert state(review) == "pending"
    review.github.react(review.pull, CODEX)
    review.repo.git("push", "--quiet", "--force", "origin", f"{first}:feature")
    assert state(review) == "pending"
    review.github.activity["o/r"].pop()  # the record lags, and still has the first arrival
    assert "no record" in review.loop.observe().reason


def test_a_plus_one_in_the_second_of_the_push_is_not_clean(review):
    reaction = review.github.react(review.pull, CODEX)
    reaction["created_at"] = review.github.activity["o/r"][-1]["timestamp"]
    assert state(review) == "pending"


def test_every_reviewer_must_be_clean_and_findings_outrank(review):
    github, pull = review.github, review.pull
    review.declare(TWO)
    github.react(pull, CODEX)
    github.react(pull, person("lint"))
    github.react(pull, bot("lint"), "eyes")
    github.react(pull, None)
    github.review(pull, person("lint"), "APPROVED")
    verdict = review.loop.observe()
    assert (verdict.state, verdict.reason) == ("pending", "nothing on this head from lint[bot]")
    github.review(pull, bot("lint"), "APPROVED")
    assert state(review) == "clean"
    github.comment(pull, CODEX, "One more thing")
    assert state(review) == "findings"


@pytest.mark.parametrize("late", ["review", "comment"])
def test_a_finding_on_the_second_page(review, late):
    github, pull, head = review.github, review.pull, review.head
    for _ in range(120):
        github.react(pull, person("reviewer"))
        github.comment(pull, None, "Nice")
        github.review(pull, person("reviewer"), "COMMENTED", head)
    github.react(pull, CODEX)
    assert state(review) == "clean"
    getattr(github, late)(pull, CODEX, "COMMENTED")
    assert state(review) == "findings"


def test_without_the_activity_record_a_comment_prevents_clean(review):
    review.declare('bots = ["lint"]')
    review.github.review(review.pull, bot("lint"), "APPROVED")
    review.github.comment(review.pull, bot("lint"), "When was this?")
    review.github.fail("activity", Response({"message": "Not Found"}, 404))
    said = review.repo.run("pr", "observe", status=11)
    assert "no record of when feature became" in said.stderr


@pytest.mark.parametrize(
    "call", ["Pull", "reactions", "Reviews", "Comments", "ThreadStarts", "activity"]
)
def test_an_unreadable_part_is_never_clean(review, call):
    review.github.react(review.pull, CODEX)
    review.github.fail(call, bad_gateway())
    refused(20, "502", review.loop.observe)


def test_a_head_that_moves_during_the_read(review):
    review.github.review(review.pull, CODEX, "APPROVED")
    review.github.intercept("Comments", lambda _, answer: review.push() or answer(), times=1)
    verdict = review.loop.observe()
    assert (verdict.state, verdict.head) == ("pending", review.head)


def test_no_reviewers_and_no_open_pull_request(github, repo):
    pull = github.add_pull(7)
    loop = ReviewLoop.discover(repo.path, 7)
    for step in (loop.wait, loop.request_review):
        refused(17, "no reviewers are declared", step)
    assert not github.requests
    repo.write("agents.toml", "[reviewers]\nbots = []\n")
    assert loop.wait().state == "clean"
    refused(14, "nobody to ask", loop.request_review)
    pull["state"] = "MERGED"
    for step in (loop.wait, loop.request_review):
        refused(12, "is merged", step)


def test_wait_retries_errors_silently(review):
    github = review.github
    github.fail("OpenPulls", bad_gateway(), times=1)
    github.fail("Reviews", rate_limit(), times=1)
    github.intercept("reactions", lambda _, go: github.react(review.pull, CODEX) and go(), skip=2)
    said = review.repo.run("pr", "wait", "--interval", 0.05, "--json")
    assert '"verdict": "clean"' in said.stdout and said.stderr == ""
    assert github.count("reactions") == 3


@pytest.fixture
def sleeps(monkeypatch):
    """A fake clock, which `wait` advances instead of sleeping."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: time.monotonic() + sum(taken))
    monkeypatch.setattr("gitthreads.review.verdict.time", clock)
    return taken


def test_wait_keeps_one_deadline(review, sleeps):
    review.github.fail(
        "Pull", Response({"message": "Slow down"}, 429, {"Retry-After": 400}), times=1
    )
    assert review.loop.wait(interval=1000).exit_code == 11
    assert sleeps[:2] == [400, 1000] and 1700 < sum(sleeps) < 1800


def test_wait_never_takes_a_failure_for_silence(review, sleeps):
    github, loop = review.github, review.loop
    github.fail("Pull", rate_limit(600), times=1)
    refused(20, "rate limit", loop.wait, max_secs=300)
    github.mend()
    github.fail("Pull", Response({"message": "Bad credentials"}, 401))
    refused(20, "rejected", loop.wait)
    assert not sleeps
    github.mend()
    github.fail("Pull", bad_gateway(), skip=2)  # silent once, then unreadable
    refused(20, "502", loop.wait, interval=1000)
    for seconds in (0, -1, float("nan"), float("inf")):
        refused(2, "above 0", loop.wait, max_secs=seconds)


def test_one_request_for_each_head_up_to_the_cap(review):
    github, pull, ask = review.github, review.pull, review.loop.request_review
    github.comment(pull, CODEX, 'Reviews start when you comment "@codex review".')
    assert ask().round == 1
    refused(13, "already been asked", ask)
    review.push()
    github.comment(pull, person("reviewer"), "@Codex review, please")
    refused(13, "already been asked", ask)
    refused(15, "2 review requests, and the cap is 2", ask, max_rounds=2)
    review.push()
    review.declare('bots = ["chatgpt-codex-connector[bot]"]\nmax_rounds = 2')
    refused(15, "the cap is 2", ask)
    refused(2, "0 or more", ask, max_rounds=-1)
    assert ask(max_rounds=0).round == 3
    github.activity.clear()
    refused(20, "no record", ask, max_rounds=0)
    assert review.writes() == ["Comment"] * 2


def test_triggers_from_settings(review):
    ask = review.loop.request_review
    review.declare('bots = ["lint[bot]"]')
    refused(14, "no trigger is known for lint", ask)
    review.declare(TWO)
    assert ask().not_asked == ["lint[bot]"]
    review.declare(f'{TWO}\ntriggers = {{ lint = "/lint again" }}')
    assert ask().posted == ["/lint again"]


@pytest.mark.parametrize(
    ("body", "counts"),
    [
        ("@codex review", True),
        ("Pushed.\r\n\r\n@codex  review for races", True),
        ("> @codex review\n\nDone", False),
        ("Type ` @codex review ` to ask", False),
        ("```\n@codex review\n```", False),
        ("@codex reviewed it", False),
    ],
)
def test_what_counts_as_a_request(body, counts):
    assert is_request(body, "@codex review") is counts


def land_elsewhere(review, tmp_path, settings):
    """Someone else changes `[reviewers]` on GitHub's default branch."""
    other = review.remote.clone(tmp_path / "other")
    other.write("agents.toml", f"[reviewers]\n{settings}\n")
    other.commit_all()
    other.git("push", "--quiet")


@pytest.mark.parametrize("diverged", [False, True])
def test_a_local_default_branch_that_is_behind_hides_no_reviewer(review, tmp_path, diverged):
    if diverged:
        review.declare("bots = []")
    land_elsewhere(review, tmp_path, TWO)
    review.repo.git("fetch", "--quiet")
    review.github.react(review.pull, CODEX)
    review.finding(author=bot("lint"))
    assert (state(review), review.loop.remaining().bots) == ("pending", 1)


def test_a_pull_request_cannot_declare_itself_clean_in_a_stale_clone(review):
    repo = review.repo
    landed = {"__typename": "Blob", "text": repo.read("agents.toml")}
    for ref in ("refs/heads/main", "refs/remotes/origin/main"):
        repo.git("update-ref", ref, f"{ref}~")  # from before any reviewer was declared
    repo.write("agents.toml", "[reviewers]\nbots = []\n")
    review.github.repository["object"] = landed
    assert state(review) == "pending"
    review.github.fail("LandedSettings", bad_gateway())
    refused(20, "502", review.loop.observe)


def test_rest_may_spell_an_app_without_its_suffix(review):
    review.declare('bots = ["lint[bot]"]')
    reaction = review.github.react(review.pull, person("Lint"))
    assert state(review) == "pending"
    reaction["user"]["type"] = "Bot"
    assert state(review) == "clean"
