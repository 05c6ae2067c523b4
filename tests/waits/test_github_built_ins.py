import pytest

from gitthreads import FileError
from gitthreads.waits import Waits
from tests.support.github import bad_gateway, github, person, rate_limit  # noqa: F401

pytestmark = pytest.mark.usefixtures("github")


@pytest.fixture
def mock(request):
    return request.getfixturevalue("github")


def review(state, association, login="reviewer"):
    return {
        "author": person(login),
        "authorAssociation": association,
        "state": state,
        "body": "",
    }


@pytest.mark.parametrize(
    ("decision", "reviews", "approved"),
    [
        ("APPROVED", [], True),
        ("CHANGES_REQUESTED", [review("APPROVED", "OWNER")], False),
        ("REVIEW_REQUIRED", [], False),
        (None, [], False),
        (None, [review("APPROVED", "MEMBER")], True),
        (None, [review("APPROVED", "NONE")], False),
        (None, [review("APPROVED", "OWNER"), review("CHANGES_REQUESTED", "MEMBER")], False),
    ],
)
def test_pr_approved(store, mock, decision, reviews, approved):
    mock.add_pull(7, reviewDecision=decision, latestReviews=reviews)
    assert Waits(store).answer("pr-approved:7") is approved


YES, NO = review("APPROVED", "MEMBER"), review("CHANGES_REQUESTED", "MEMBER")
PROTECTED = {"baseRef": {"refUpdateRule": {}}}


@pytest.mark.parametrize(
    ("reviews", "fields", "approved"),
    [
        ([NO, YES, review("COMMENTED", "MEMBER")], {}, True),
        ([YES, review("CHANGES_REQUESTED", "OWNER", "other")], {}, False),
        ([review("DISMISSED", "MEMBER"), review("APPROVED", "NONE", "other")], {}, False),
        ([YES], {"mergeStateStatus": "DIRTY"}, True),
        ([YES], {**PROTECTED, "mergeStateStatus": "BLOCKED"}, False),
        ([YES], {**PROTECTED, "mergeStateStatus": "CLEAN"}, True),
    ],
)
def test_pr_approved_where_graphql_is_refused(store, mock, reviews, fields, approved):
    mock.add_pull(7, reviews=reviews, **fields)
    mock.refuse_graphql()
    assert Waits(store).answer("pr-approved:7") is approved


def test_a_wait_finds_its_repository_by_the_remote(repo, store, mock, monkeypatch):
    monkeypatch.delenv("GH_REPO")
    mock.host_repository(repo)
    mock.add_pull(7, state="MERGED")
    mock.refuse_graphql()
    assert Waits(store).answer("pr-merged:7")


@pytest.mark.parametrize("skip", [0, 1], ids=["at once", "once it has found the repository"])
def test_the_review_loop_does_not_blame_the_token(repo, mock, skip):
    mock.add_pull(7)
    mock.intercept(None, lambda request, answer: answer(), times=skip)
    mock.refuse_graphql()
    said = repo.run("pr", "threads", "--pr=7", status=20).stderr
    assert "refuses GitHub's GraphQL" in said and "own machine" in said and "gh auth" not in said


@pytest.mark.parametrize(("state", "status"), [("OPEN", 1), ("CLOSED", 1), ("MERGED", 0)])
def test_pr_merged(repo, mock, state, status):
    mock.add_pull(7, state=state)
    mock.refuse_graphql()
    repo.run("is", "pr-merged:7", status=status)


@pytest.mark.parametrize("state", ["OPEN", "CLOSED"])
def test_issue_closed(store, mock, state):
    mock.add_issue(8, state=state)
    mock.refuse_graphql()
    assert Waits(store).answer("issue-closed:8") is (state == "CLOSED")


@pytest.mark.parametrize("failure", [bad_gateway, rate_limit])
def test_could_not_ask_is_not_no(repo, store, mock, failure):
    mock.add_pull(7, state="MERGED")
    Waits(store).add("w", "y", until="pr-merged:7", expected_by="1d")
    mock.fail(None, failure())
    assert "could not ask" in repo.run("is", "pr-merged:7", status=4).stderr
    assert Waits(store).check()[0].verdict == "broken"


def test_no_such_pull_request_no_login_and_no_gh(store, monkeypatch):
    with pytest.raises(FileError, match="not found"):
        Waits(store).answer("pr-merged:9")
    monkeypatch.delenv("GH_TOKEN")
    with pytest.raises(FileError, match="not logged in"):
        Waits(store).answer("pr-merged:9")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FileError, match="cannot run gh"):
        Waits(store).answer("pr-merged:9")
