"""The client, through the real gh."""

import threading
import time

import pytest
from hypothesis import given, strategies as st

from gitthreads.errors import UsageError
from gitthreads.github.client import GitHub, Project
from gitthreads.github.errors import GhUnusable, GitHubError, IncompleteRead, NotFound
from tests.support.github import bad_gateway, bot, rate_limit
from tests.support.github_server import Response

STATE = """query State($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { state } } }"""
COMMENT = """mutation Comment($id: ID!) {
  addComment(input: {subjectId: $id, body: "hello"}) { commentEdge { node { id } } } }"""
REACTIONS = "repos/o/r/issues/7/reactions"


@pytest.fixture
def client(github, home):
    github.add_pull(7)
    return GitHub(str(home), Project("github.com", "o", "r"))


def state(client, number=7):
    return client.query(STATE, "repository.pullRequest", number=number)["state"]


def test_gh_repo_names_the_repository(github, home):
    github.add_pull(7, state="MERGED")
    assert state(GitHub(str(home))) == "MERGED"


def test_a_remote_leads_to_its_own_host(github, repo, monkeypatch):
    github.host = "git.example.invalid"
    (github.folder / "hosts.yml").write_text(
        "".join(
            f"{host}:\n  user: worker\n  oauth_token: dummy\n"
            for host in ("github.com", github.host)
        )
    )
    monkeypatch.delenv("GH_REPO")
    github.host_repository(repo)
    github.add_pull(7)
    assert state(GitHub(str(repo.path))) == "OPEN"
    assert {(sent.host, sent.path) for sent in github.requests} == {(github.host, "/api/graphql")}


def test_a_repository_without_a_github_remote(github, repo, monkeypatch):
    monkeypatch.delenv("GH_REPO")
    with pytest.raises(GhUnusable, match="no git remote"):
        state(GitHub(str(repo.path)))


def test_gh_is_missing(client, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(GhUnusable, match="cannot run gh"):
        state(client)


def test_gh_is_logged_out(github, home, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    with pytest.raises(GhUnusable, match="not logged in") as raised:
        state(GitHub(str(home)))
    assert "gh auth login" in raised.value.hint


def test_forced_colour_and_tracing_change_nothing(client, monkeypatch):
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"):
        monkeypatch.setenv(name, "1")
    assert state(client) == "OPEN"


def test_no_such_pull_request(client):
    with pytest.raises(NotFound, match="PullRequest"):
        state(client, 8)


PARTIAL = {"data": {"repository": {"pullRequest": {"state": "OPEN"}}}, "errors": [{"message": "x"}]}


@pytest.mark.parametrize(
    ("response", "words", "passing"),
    [
        (Response(PARTIAL), "reported an error: x", True),
        (bad_gateway(), "HTTP 502", True),
        (Response(b'{"data": {"repos'), "malformed", True),
        (Response({"data": {"repository": None}}), "malformed", True),
        (Response({"message": "Bad credentials"}, 401), "rejected gh's login", False),
        (Response({"message": "Not accessible"}, 403), "refused: Not accessible", False),
    ],
)
def test_failures(client, github, response, words, passing):
    github.fail("State", response)
    with pytest.raises(GitHubError, match=words) as raised:
        state(client)
    assert (raised.value.exit_code, raised.value.transient) == (20, passing)


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (lambda: rate_limit(500), 500),
        (lambda: rate_limit(500, "RATE_LIMIT"), 500),
        (lambda: Response({"message": "Slow down"}, 429, {"Retry-After": 200}), 200),
        (lambda: Response({"message": "a secondary rate limit"}, 403), 60),
    ],
)
def test_a_rate_limit_says_how_long(client, github, response, seconds):
    github.fail("State", response())
    with pytest.raises(GitHubError, match="rate limit") as raised:
        state(client)
    assert raised.value.retry_after == pytest.approx(seconds, abs=30)


def test_a_call_times_out(client, github):
    over = threading.Event()
    github.intercept("State", lambda request, answer: over.wait(60) and bad_gateway())
    client.timeout = 0.2
    with pytest.raises(GitHubError, match=r"did not answer within 0\.2 s"):
        state(client)
    over.set()


def test_no_call_starts_after_the_deadline(client, github):
    client.deadline = time.monotonic()
    with pytest.raises(GitHubError, match="time ran out"):
        state(client)
    assert not github.requests


def test_writes_are_spaced(client, github, monkeypatch):
    monkeypatch.setenv("GITTHREADS_GITHUB_PAUSE", "0.4")
    arrivals = []
    github.intercept("Comment", lambda _, answer: arrivals.append(time.monotonic()) or answer())
    for _ in range(2):
        client.mutate(COMMENT, "addComment", id=github.pulls[7]["id"])
    assert arrivals[1] - arrivals[0] >= 0.4
    monkeypatch.setenv("GITTHREADS_GITHUB_PAUSE", "soon")
    with pytest.raises(UsageError, match="GITTHREADS_GITHUB_PAUSE"):
        client.mutate(COMMENT, "addComment", id=github.pulls[7]["id"])


def test_a_rest_list_is_paged_and_a_repeated_page_refused(client, github):
    sent = [github.react(github.pulls[7], bot(f"app-{number}")) for number in range(230)]
    assert list(client.items("reactions", REACTIONS, content="+1")) == sent
    github.fail("reactions", Response(sent[:100]), skip=1)
    with pytest.raises(IncompleteRead, match="twice"):
        list(client.items("reactions", REACTIONS))


def test_quick_gh_answers_as_gh_does(github, repo, request, monkeypatch):
    monkeypatch.delenv("GH_REPO")
    github.host_repository(repo)
    pull = github.add_pull(7)
    for number in range(101):
        github.react(pull, bot(f"app-{number}"))
    failures = [Response(PARTIAL), bad_gateway(), Response(b'{"data": {"repos')]
    failures += [Response({"message": "No"}, status) for status in (401, 403, 404, 422, 429)]

    def outcomes():
        github.requests.clear()
        client = GitHub(str(repo.path))
        seen = [client.project, state(client), list(client.items("reactions", REACTIONS))]
        for response in failures:
            github.fail("State", response)
            with pytest.raises(GitHubError) as raised:
                state(client)
            seen.append((type(raised.value), vars(raised.value)))
            github.mend()
        return seen, [(sent.name, sent.host, sent.path) for sent in github.requests]

    through_gh = outcomes()
    request.getfixturevalue("quick_gh")
    assert outcomes() == through_gh


def test_the_mock_rejects_what_the_schema_does(client, github):
    with pytest.raises(GitHubError):
        client.query(STATE.replace("state", "mood"), "repository.pullRequest", number=7)
    assert "mood" in github.faults.pop()


NAMES = st.from_regex(r"[A-Za-z0-9][A-Za-z0-9_-]{0,8}(\.js)?", fullmatch=True)
SPELLINGS = [
    "https://host.invalid/{}/{}",
    "https://user:secret@host.invalid/{}/{}.git/",
    "https://host.invalid/{}/{}/pull/7",
    "git@host.invalid:{}/{}.git",
    "host.invalid:{}/{}",
    "ssh://git@host.invalid:2222/{}/{}.git",
]


@given(NAMES, NAMES, st.sampled_from(SPELLINGS))
def test_every_spelling_of_an_address(owner, name, spelling):
    project = Project.from_url(spelling.format(owner, name))
    assert (project.host, project.owner, project.name) == ("host.invalid", owner, name)
