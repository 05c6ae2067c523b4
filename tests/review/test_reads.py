"""Which pull request is meant, whose threads are a bot's, and reads that must be whole."""

import pytest

from gitthreads.cli.main import main
from gitthreads.git.repository import Repository
from gitthreads.review import ReviewLoop
from gitthreads.review.reviewers import Author, read_reviewers
from tests.support.github import bad_gateway, bot, person, rate_limit
from tests.support.github_review import CODEX, refused


@pytest.fixture
def crowded(github, repo):
    """250 open threads by a bot that needs no declaring."""
    pull = github.add_pull(7)
    for number in range(250):
        github.add_thread(pull, CODEX, f"Finding {number}")
    return pull


def test_250_threads_are_all_read(crowded, repo):
    listed = repo.json("pr", "threads")
    assert [thread["body"] for thread in listed["threads"]] == [f"Finding {n}" for n in range(250)]
    assert listed["total"] == 250
    assert repo.run("pr", "remaining").stdout == "250\n"


def on_the_page(change):
    def handler(request, answer):
        response = answer()
        change(response.body["data"]["repository"]["pullRequest"]["reviewThreads"])
        return response

    return handler


def the_first_page_again(request, answer):
    request.variables["after"] = None
    return answer()


def with_an_error(request, answer):
    response = answer()
    response.body["errors"] = [{"message": "Something went wrong"}]
    return response


def stuck(page):
    page["pageInfo"]["endCursor"] = "100"


def no_comments(page):
    page["nodes"][0]["comments"]["nodes"].clear()


@pytest.mark.parametrize(
    ("handler", "status", "words"),
    [
        (on_the_page(lambda page: page["nodes"].pop()), 19, "counts 250 and sent 249"),
        (on_the_page(lambda page: page["pageInfo"].update(hasNextPage=False)), 19, "sent 200"),
        (the_first_page_again, 19, "twice"),
        (on_the_page(stuck), 19, "cursor stopped"),
        (on_the_page(lambda page: page["nodes"].append(None)), 19, "came back empty"),
        (on_the_page(no_comments), 19, "without all its comments"),
        (on_the_page(lambda page: page["nodes"][0].pop("isResolved")), 20, "lacks a part"),
        (with_an_error, 20, "Something went wrong"),
        (lambda request, answer: rate_limit(90), 20, "rate limit"),
        (lambda request, answer: bad_gateway(), 20, "HTTP 502"),
    ],
)
def test_a_bad_second_page_gives_no_count(crowded, github, repo, capfd, handler, status, words):
    github.intercept("Threads", handler, skip=1, times=1)
    assert main(["-C", str(repo.path), "pr", "remaining", "--pr", "7"]) == status
    said = capfd.readouterr()
    assert said.out == "" and words in said.err


def test_a_thread_that_arrives_between_pages_is_counted(crowded, github, repo):
    github.intercept(
        "Threads", lambda _, answer: github.add_thread(crowded, CODEX) and answer(), skip=1, times=1
    )
    assert ReviewLoop.discover(repo.path, 7).remaining().bots == 251


def test_a_deleted_author_is_reported(crowded, github, repo):
    github.add_thread(crowded, None)
    said = repo.run("pr", "remaining")
    assert said.stdout == "250\n" and "1 by deleted accounts" in said.stderr


def test_what_a_thread_shows(review):
    github, pull = review.github, review.pull
    thread = review.finding("Mind \x7f\u202e this", isOutdated=True, line=None, path="a b.py")
    for number in range(10):
        github.reply(thread, person("reviewer"), f"Reply {number}")
    review.finding(isResolved=True)
    for author, body in ((CODEX, "Old"), (CODEX, "New"), (person("reviewer"), "Mine")):
        github.comment(pull, author, body)
    github.review(pull, CODEX, "COMMENTED", body="Overall")
    listed = review.repo.json("pr", "list", "--unresolved")
    (shown,) = listed["threads"]
    assert (listed["pr"], listed["total"], listed["bots"]) == (7, 2, [CODEX["login"]])
    assert len(shown.pop("comments")) == 10
    assert shown == {
        "id": thread["id"],
        "isResolved": False,
        "isOutdated": True,
        "author": CODEX["login"],
        "path": "a b.py",
        "line": None,
        "comments_truncated": True,
        "is_bot": True,
        **{key: thread["comments"][0][key] for key in ("body", "createdAt", "url")},
    }
    assert [comment["body"] for comment in listed["latest_comments"]] == ["New"]
    assert [comment["body"] for comment in listed["latest_reviews"]] == ["Overall"]


@pytest.mark.parametrize(
    ("account", "declared", "matches"),
    [
        (bot("lint"), "lint", True),
        (bot("Lint"), "lINT[Bot]", True),
        ({"login": "lint[bot]"}, "lint", True),
        ({"login": "lint[bot]"}, "lint[bot]", True),
        (person("lint"), "lint", True),
        (person("lint"), "lint[bot]", False),
        (person("lintb"), "lint[bot]", False),
        (person("lint-2"), "lint", False),
        (bot("my-lint"), "lint", False),
    ],
)
def test_logins_match_exactly(account, declared, matches):
    assert Author.read(account).is_named(declared) is matches


def test_infer_never_guesses(github, repo):
    github.add_pull(5, state="MERGED")
    assert "no open pull request" in repo.run("pr", "infer", status=10).stderr
    github.add_pull(7, isDraft=True)
    assert repo.run("pr", "infer-pr").stdout == "7\n"
    github.add_pull(8, branch="main")
    assert "#7 Change 7\n  #8 Change 8" in repo.run("pr", "infer", status=11).stderr
    # Elsewhere 10 and 11 are verdicts.
    refused(2, "2 open pull requests", ReviewLoop.discover(repo.path).remaining)


def test_infer_prefers_the_current_branch(review):
    github, repo = review.github, review.repo
    github.add_pull(8, branch="other")
    github.add_pull(9, source="stranger/r")
    assert repo.run("pr", "infer").stdout == "7\n"
    repo.git("config", "branch.feature.remote", "git@github.com:stranger/r.git")
    assert repo.json("pr", "threads")["pr"] == 9
    repo.git("switch", "--quiet", "--detach")
    repo.run("pr", "infer", status=11)


def test_naming_a_pull_request(github, repo):
    github.add_thread(github.add_pull(7), CODEX)

    def count(reference):
        return ReviewLoop.discover(repo.path, reference).remaining().bots

    for wrong in ("0", "-7", "seven", "", "٧", "99999999999", "https://github.com/o/r/issues/7"):
        refused(2, "is not a pull request", count, wrong)
    assert not github.requests
    assert count("#7") == count("https://github.com/O/R/pull/7/files#top") == 1
    refused(2, "belongs to github.com/x/r", count, "https://github.com/x/r/pull/7")
    refused(20, "not found", count, 9)


@pytest.mark.parametrize(
    "settings",
    [
        "max_rounds = -1",
        "max_rounds = 1.5",
        'max_rounds = "six"',
        "max-rounds = 3",
        'bots = "one"',
        'bots = ["lint.*"]',
        "triggers = 3",
        "bots = [",
        "signals = 3",
        "signals.lint.clean = '('",
        "signals.lint.clean = '.*'",
        "signals.lint.commit = 'no group'",
        "signals.lint.claen = 'fine'",
        "signals.lint.logins = 'one'",
    ],
)
def test_malformed_settings_stop_before_any_live_work(github, repo, settings):
    repo.write("agents.toml", f"[reviewers]\n{settings}\n")
    loop = ReviewLoop.discover(repo.path)
    for step in (loop.wait, loop.begin, loop.threads, loop.remaining, loop.request_review):
        refused(18, "agents.toml:2", step)
    assert not github.requests


def test_a_pull_request_cannot_choose_its_own_reviewers(review, home):
    review.repo.write("agents.toml", "[reviewers]\nbots = []\nmax_rounds = 0\n")
    review.repo.commit_all()
    (home / ".config/ai-dev-baseline").mkdir(parents=True)
    (home / ".config/ai-dev-baseline/agents.toml").write_text("[reviewers]\nmax_rounds = 4\n")
    reviewers = read_reviewers(Repository.discover(review.repo.path), github=None)
    assert (reviewers.declared, reviewers.max_rounds) == ((CODEX["login"],), 4)
    assert review.loop.observe().state == "pending"


def test_a_clone_without_the_default_branch_asks_github_who_reviews(review):
    landed = {"__typename": "Blob", "text": review.repo.read("agents.toml")}
    review.repo.write("agents.toml", "[reviewers]\nbots = []\n")
    review.repo.git("branch", "--delete", "--force", "main")
    review.repo.git("branch", "--delete", "--remotes", "origin/main")
    assert review.loop.observe().state == "clean"  # nothing has landed
    review.github.repository["object"] = landed
    assert review.loop.observe().state == "pending"
