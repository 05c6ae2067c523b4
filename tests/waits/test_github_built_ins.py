import pytest

from gitthreads import FileError
from gitthreads.waits import Waits
from tests.support.github import bad_gateway, github, person, rate_limit  # noqa: F401
from tests.support.github_server import Response

pytestmark = pytest.mark.usefixtures("github")


@pytest.fixture
def mock(request):
    return request.getfixturevalue("github")


def review(state, association):
    return {
        "author": person("reviewer"),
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


@pytest.mark.parametrize(("state", "status"), [("OPEN", 1), ("CLOSED", 1), ("MERGED", 0)])
def test_pr_merged(repo, mock, state, status):
    mock.add_pull(7, state=state)
    repo.run("is", "pr-merged:7", status=status)


@pytest.mark.parametrize("state", ["OPEN", "CLOSED"])
def test_issue_closed(store, mock, state):
    # gh's own query merges two `state` enums, which GitHub accepts and graphql-core does not.
    issue = {"__typename": "Issue", "id": "I_8", "number": 8, "state": state}
    answer = {"data": {"repository": {"hasIssuesEnabled": True, "issue": issue}}}
    mock.fail("IssueByNumber", Response(answer))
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
