import pytest

from gitthreads.waits import Waits
from tests.support.github import github  # noqa: F401


@pytest.fixture(params=["GraphQL", "REST"])
def mock(request):
    mock = request.getfixturevalue("github")
    if request.param == "REST":
        mock.refuse_graphql()
    return mock


@pytest.fixture
def pull(mock):
    """Pull request 7, whose only status is a signed CLA."""
    pull = mock.add_pull(7)
    mock.status(pull, "cla", "SUCCESS")
    return pull


@pytest.fixture
def passes(store):
    return lambda: Waits(store).answer("checks-pass:7")


def on(event, workflow="CI"):
    return {"event": event, "workflow": {"name": workflow}}


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([("SKIPPED", on("push")), ("NEUTRAL", None)], True),
        ([("FAILURE", on("push")), ("SUCCESS", on("push"))], True),
        ([("SUCCESS", on("push")), (None, on("push"))], False),
        ([("CANCELLED", None)], False),
        ([("FAILURE", on("pull_request")), ("SUCCESS", on("push"))], False),
        ([("FAILURE", on("push", "Nightly")), ("SUCCESS", on("push"))], False),
    ],
)
def test_the_latest_run_for_each_workflow_and_event(mock, pull, passes, runs, expected):
    for conclusion, run in runs:
        mock.check(pull, "test", conclusion, run=run)
    assert passes() is expected


def test_no_checks_a_pending_status_and_a_queued_run(mock, passes):
    pull = mock.add_pull(7)
    assert not passes()
    mock.status(pull, "ci", "PENDING")
    assert not passes()
    mock.status(pull, "ci", "SUCCESS")
    assert passes()
    mock.check(pull, "test", None, status="QUEUED", startedAt=None)
    mock.check(pull, "test", "SUCCESS")
    assert not passes()


def test_a_failure_on_the_second_page(mock, pull, passes):
    for number in range(120):
        mock.check(pull, str(number), "SUCCESS")
    assert passes()
    mock.check(pull, "last", "FAILURE")
    assert not passes()


@pytest.mark.parametrize("mock", ["GraphQL"], indirect=True)
def test_it_takes_one_call(mock, pull, passes):
    assert passes()
    assert [request.name for request in mock.requests] == ["ExpectedChecks"]


def test_conflicts(mock, pull, passes):
    for pull["mergeable"] in ("CONFLICTING", "UNKNOWN"):
        assert not passes()
    pull["state"] = "MERGED"
    assert passes()
    answers = iter(["UNKNOWN", "MERGEABLE"])
    pull |= {"state": "OPEN", "mergeable": lambda: next(answers)}
    assert passes()


RULESET = {"__typename": "RequiredStatusChecksParameters"}
RULESET["requiredStatusChecks"] = [{"context": "test"}]


@pytest.mark.parametrize(
    "base",
    [
        {"refUpdateRule": {"requiredStatusCheckContexts": ["cla", "test"]}},
        {"rules": [{"parameters": None}, {"parameters": RULESET}]},
    ],
)
def test_a_required_check_is_waited_for(mock, pull, passes, base):
    pull["baseRef"] = base
    assert not passes()
    mock.check(pull, "test", "SUCCESS")
    assert passes()


def test_a_workflow_that_awaits_approval(mock, pull, passes):
    held = {"status": "COMPLETED", "conclusion": "ACTION_REQUIRED", "workflowRun": on("push")}
    idle_app = {"status": "QUEUED"}
    mock.suites = [idle_app, held]
    assert not passes()
    mock.check(pull, "test", "SUCCESS", run=on("push"))
    assert passes()
