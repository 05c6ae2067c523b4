"""What the command line can do, a program can do: the same answer as a value, with no printing."""

import pytest

from gitthreads import ThreadError, UsageError
from gitthreads.waits import Waits


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert capfd.readouterr() == ("", "")


def printed(value):
    return {"version": 1, **value.to_json()}


@pytest.fixture
def gateway(repo, store):
    """A committed thread with one entry, and a new branch."""
    store.open("Gateway")
    thread = store.append("gateway", "The timeout is 30 s")
    repo.commit_all()
    repo.git("switch", "-qc", "topic")
    return thread


def test_verify_finds_a_deleted_thread(repo, store, gateway):
    assert store.verify().ok
    (repo.path / gateway.path).unlink()
    assert store.verify(staged=True).ok
    repo.commit_all()
    verdict = store.verify(base="main")
    assert [(error.kind, error.path) for error in verdict.errors] == [
        ("thread-deleted", gateway.path)
    ]
    assert printed(verdict) == repo.json("verify", "--base", "main", status=1)
    assert store.verify(base="HEAD").ok


def test_diff_describes_the_branch(repo, store, gateway):
    store.close("gateway", "Raised it", commit=True)
    diff = store.diff(base="main")
    assert [(one.id, one.changes) for one in diff.threads] == [("gateway", ["closed"])]
    assert printed(diff) == repo.json("diff", "--base", "main")
    assert store.diff(base="HEAD").threads == []


@pytest.mark.parametrize("method", ["verify", "diff"])
def test_an_unknown_base_is_a_usage_error(store, method):
    with pytest.raises(UsageError, match="no such commit: nowhere"):
        getattr(store, method)(base="nowhere")


def test_reconcile_merges_two_appends(repo, store, gateway):
    store.append("gateway", "theirs", commit=True)
    repo.git("switch", "-q", "main")
    store.append("gateway", "ours", commit=True)
    repo.git("merge", "topic", status=1)
    result = store.reconcile()
    assert (result.operation, result.conflicts) == ("merge", [])
    assert gateway.path in result.staged
    assert result.to_json()["mended"] == result.staged
    assert {entry.content for entry in store.get("gateway").entries[1:]} == {"ours", "theirs"}


def test_init_and_undo(repo, store):
    with pytest.raises(UsageError, match="cannot be combined"):
        store.init(auto_commit=True, undo=True)
    assert ".planning/threads/: created" in store.init(auto_commit=True).changes
    assert repo.git("config", "gitthreads.autoCommit") == "true"
    assert store.init().to_json() == {"changes": [], "advice": [], "found": [], "question": None}
    assert store.init(undo=True).changes
    assert "merge.gitthreads" not in repo.git("config", "--list")


def test_doctor_reports_and_fixes(repo, store, gateway):
    store.init()
    repo.git("config", "--remove-section", "merge.gitthreads")
    report = store.doctor()
    assert "driver" in [finding.check for finding in report.findings]
    assert printed(report) == repo.json("doctor", status=None)
    assert [finding.check for finding in store.doctor(fix=True).fixed] == ["driver"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (" ", {"kind": "surface"}),
        ('list --tag "a b"', {"kind": "list", "options": ["--tag", "a b"]}),
        ("status gate --at main", {"kind": "show", "ref": "gate", "options": ["--at", "main"]}),
        ("Gateway", {"kind": "resume", "ref": "gateway"}),
        (["Why", "it's", "slow"], {"kind": "open", "title": "Why it's slow"}),
        (
            "close gateway it's fixed --learn",
            {
                "kind": "close",
                "ref": ".planning/threads/gateway.md",
                "resolution": "it's fixed",
                "learn": True,
            },
        ),
        ('close --reason "a b" gate', {"kind": "close", "ref": "gate", "resolution": "a b"}),
    ],
)
def test_route_returns_an_action_and_writes_nothing(repo, store, gateway, words, expected):
    assert {key: value for key, value in store.route(words).to_json().items() if value} == expected
    assert not repo.git("status", "--porcelain")


def test_route_refuses_an_unclear_close(store, gateway):
    for words in ("close", "close gateway --resolution"):
        with pytest.raises(UsageError):
            store.route(words)
    with pytest.raises(ThreadError, match="nothing was closed"):
        store.route("close gate the socket")


def test_a_thread_is_marked_resumed_once_a_day(store, gateway):
    for author in ("a", "a", "b"):
        thread = store.mark_resumed("gateway", author=author)
    assert [entry.author for entry in thread.entries if entry.content == "resumed"] == ["a", "b"]


def test_get_at_a_commit(store, gateway):
    store.append("gateway", "Later")
    assert store.get("gate", at="main").entries == gateway.entries != store.get("gate").entries
    with pytest.raises(ThreadError, match="at main~1"):
        store.get("gate", at="main~1")


def test_everywhere_lists_and_checks_other_branches(repo, store, gateway):
    waits = Waits(store)
    waits.add("Load", "why", until="file-exists:load.csv", expected_by="2h", id="load")
    waits.add("Shell", "why", predicate="touch ran && false", expected_by="2h", approve=False)
    repo.commit_all()
    repo.git("switch", "-q", "main")
    assert ([thread.id for thread in store.list()], waits.check()) == (["gateway"], [])
    listing = store.list(everywhere=True)
    assert printed(listing) == repo.json("list", "--everywhere")
    listing.sort(key=lambda thread: thread.id)
    assert [listing.where(one) for one in listing[:2]] == [
        ["here", "branch topic"],
        ["branch topic"],
    ]
    assert {check.verdict for check in waits.check(everywhere=True)} == {"waiting", "untrusted"}
    assert waits.check(everywhere=True, due_only=True) == []
    checks = waits.check("load", everywhere=True)
    assert [(check.id, check.where) for check in checks] == [("load", ("branch topic",))]
    assert printed(checks) == repo.json("check", "load", "--everywhere")
    with pytest.raises(ThreadError, match="no wait matches"):
        waits.check("gateway", everywhere=True)
    with pytest.raises(UsageError, match="nobody reviewed"):
        waits.check(everywhere=True, trust_all=True)
    assert not (repo.path / "ran").exists()
