import json
import threading
from datetime import UTC, datetime

import pytest

from gitthreads import FileError, ThreadError, UsageError
from gitthreads.times import deadline
from gitthreads.waits import Waits

PAST = "2020-01-01T00:00:00Z"
ADD = ("add", "--what", "The build", "--why", "it blocks")


@pytest.fixture
def waits(store):
    return Waits(store)


@pytest.mark.parametrize("format", ["silver", "kt"])
@pytest.mark.parametrize(
    ("predicate", "when", "verdict", "status"),
    [
        ("true", "1h", "met", 0),
        ("true", PAST, "met", 0),
        ("false", "1h", "waiting", 0),
        ("false", PAST, "orphaned", 1),
        ("no-such-program", "1h", "broken", 0),
        ("if then", "1h", "broken", 0),
        ("./README.md", PAST, "broken", 1),
    ],
)
def test_verdicts(repo, store, waits, format, predicate, when, verdict, status):
    thread = waits.add("w", "y", predicate=predicate, expected_by=when, format=format, commit=True)
    (check,) = repo.json("check", status=status)["checks"]
    assert (check["id"], check["verdict"], check["overdue"]) == (thread.id, verdict, when == PAST)
    assert store.get(thread.id).active
    assert repo.git("status", "--short") == ""


def test_add_prints_the_id_and_warns_of_problems(repo, store):
    result = repo.run(*ADD, "--predicate", "true", "--expected-by", PAST)
    wait = store.get(result.stdout.strip()).wait
    assert (wait.id, wait.owner) == (result.stdout.strip(), "unknown")
    assert wait.id.startswith("the-build-")
    assert all(part in result.stderr for part in ("already true", "past", "not yet committed"))
    quiet = repo.run(*ADD, "--predicate", "false", "--expected-by", "2h", "--commit")
    assert (quiet.stderr, quiet.stdout != result.stdout) == ("", True)


@pytest.mark.parametrize("predicate", ["no-such-program", "[ -f x ] &&"])
def test_the_probe_warns_of_a_broken_predicate(waits, notices, predicate):
    waits.add("w", "y", predicate=predicate, expected_by="1d")
    assert "broken" in notices[0]


def test_no_probe_runs_nothing(repo):
    repo.run(*ADD, "--predicate", "touch ran", "--expected-by", "1d", "--no-probe")
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize(
    ("predicate", "refused"),
    [
        ("""gh pr view 1 --json state --jq '.state == "MERGED"'""", True),
        ("gh pr view 1 --json state -q .state && echo yes", True),
        ("gh pr checks 1 --json bucket", True),
        ("""cat a.json | /usr/bin/jq '.x == "Y"' >/dev/null""", True),
        ("""[ "$(gh pr view 1 --json state --jq .state)" = MERGED ]""", False),
        ("gh pr view 1 --json state --jq .state | grep -qx MERGED", False),
        ("""gh pr view 1 --json state | jq -re '.state == "MERGED"'""", False),
        ("grep -q 'jq .x' notes.txt", False),
    ],
)
def test_forms_that_succeed_on_a_false_answer_are_refused(store, waits, predicate, refused):
    options = {"predicate": predicate, "expected_by": "1d", "probe": False}
    if refused:
        with pytest.raises(UsageError, match="false answer") as caught:
            waits.add("w", "y", **options)
        assert "--force" in caught.value.hint
        assert store.list() == []
    assert waits.add("w", "y", force=refused, **options).wait.predicate == predicate


@pytest.mark.parametrize("predicate", ["! pgrep build", """jq -e '.status == "completed"' r"""])
def test_watching_a_process_is_warned_about(waits, notices, predicate):
    waits.add("w", "y", predicate=predicate, expected_by="1d", probe=False)
    assert "not its outcome" in notices[0]


@pytest.mark.parametrize(
    ("written", "due"),
    [
        ("2h", datetime(2026, 8, 7, 12, tzinfo=UTC)),
        ("1w", datetime(2026, 8, 14, 10, tzinfo=UTC)),
        ("2026-08-08", datetime(2026, 8, 8, 23, 59, 59, tzinfo=UTC)),
        ("2026-08-08T12:00:00+02:00", datetime(2026, 8, 8, 10, tzinfo=UTC)),
        ("whenever", None),
        ("999999w", None),
        ("", None),
    ],
)
def test_deadlines_typed_by_hand(written, due):
    assert deadline(written, "2026-08-07T10:00:00Z") == due


def test_a_blank_predicate_is_never_met_and_an_unknown_deadline_is_overdue(repo):
    repo.write(
        ".planning/threads/t.md", "---\npredicate: ' '\nexpected_by: soon\nresolved: true\n---\n"
    )
    assert repo.run("check", "--trust-all", status=1).stdout.startswith("broken    t (due ?")
    repo.run("wait", "t", status=3)


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_snooze_close_and_reopen(repo, store, waits, format):
    name = waits.add("w", "y", predicate="false", expected_by=PAST, format=format).id
    thread = repo.json("snooze", name, "2h")["thread"]
    assert thread["wait"]["expected_by"] in thread["entries"][-1]["content"]
    assert waits.check(name)[0].verdict == "waiting"
    closed = store.close(name, "looked: fine\n# really")
    assert closed.wait.closed_reason == "looked: fine\n# really"
    assert closed.wait.closed_at == closed.entries[-1].timestamp
    assert waits.check() == []
    assert store.reopen(name, "no").wait.to_json() == thread["wait"]


def test_a_thread_with_no_wait(repo, store):
    store.open("t")
    for arguments in (["check", "t"], ["snooze", "t", "1h"], ["wait", "t"], ["trust", "t"]):
        repo.run(*arguments, status=3)


def test_predicates_run_in_parallel_at_the_root(repo, waits):
    for mine, theirs in ("ab", "ba"):
        meet = f"touch {mine}; until [ -f {theirs} ]; do sleep 0.02; done; test -f README.md"
        waits.add(mine, "y", predicate=meet, expected_by="1d", probe=False)
    checks = repo.json("-C", ".planning", "check")["checks"]
    assert [check["verdict"] for check in checks] == ["met", "met"]


def test_wait_blocks_until_met_or_the_time_is_up(repo, waits):
    waits.add("w", "y", until="file-exists:done", expected_by="1d", id="w")
    repo.run("wait", "w", "--max-secs", 0.2, "--interval", 0.05, status=1)
    threading.Timer(0.2, repo.write, ["done", ""]).start()
    assert waits.wait("w", interval=0.05).verdict == "met"


def test_local_built_ins(repo, store, waits, tmp_path):
    store.open("Other topic")
    thread = waits.add("w", "y", until="thread-resolved:other", expected_by="1d")
    assert thread.wait.predicate == "gitthreads is thread-resolved:other-topic"
    (repo.path / "link").symlink_to(tmp_path)
    for question, status in {
        "file-exists:README.md": 0,
        "file-exists:nothing": 1,
        "file-exists:link": 4,
        "file-exists:../repo": 2,
        "thread-resolved:other-topic": 1,
        "thread-resolved:other": 4,
        "pr-merged:0": 2,
        "what:1": 2,
    }.items():
        assert repo.run("is", question, status=status).stdout == ""
    store.close("other-topic", "over")
    assert waits.check(thread.id)[0].verdict == "met"


def test_a_command_given_as_a_built_in_is_pointed_to_the_right_flag(repo):
    refused = repo.run(*ADD, "--until", "test -e done", "--expected-by", "1h", status=2)
    assert "`add --predicate`" in refused.stderr


def test_a_built_in_with_an_unusual_name_is_a_quoted_command(repo, waits):
    repo.write("my $file", "")
    thread = waits.add("w", "y", until="file-exists:my $file", expected_by="1d")
    assert waits.check(thread.id)[0].verdict == "met"


def test_check_everywhere(repo, tmp_path):
    other = repo.worktree(tmp_path / "other", "side")
    other.run(*ADD, "--predicate", "false", "--expected-by", PAST, "--id", "far")
    assert repo.json("check")["checks"] == []
    (check,) = repo.json("check", "--everywhere", status=1)["checks"]
    assert (check["id"], check["verdict"], len(check["where"])) == ("far", "orphaned", 1)
    repo.run("check", "--everywhere", "--trust-all", status=2)


RECORD = {
    "what": "PR 9",
    "why": "merge",
    "predicate": "touch ran",
    "opened_at": PAST,
    "owner": "s1",
}


def test_import_cogos_is_safe_to_repeat_and_approves_nothing(repo, store, waits, home):
    store.open("taken")
    records = [
        {**RECORD, "id": "pr9", "expected_by": "1d", "closed_at": None, "note": "kept"},
        {**RECORD, "id": "../../old", "closed_at": "2020-02-01T00:00:00Z", "closed_reason": "done"},
        {**RECORD, "id": "taken"},
    ]
    (home / ".cog/status").mkdir(parents=True)
    (home / ".cog/status/threads.json").write_text(json.dumps({"version": 1, "threads": records}))
    imported = repo.json("import", "cogos")["imported"]
    assert imported[:2] == ["pr9", "old"] and imported[2].startswith("taken-")
    assert store.get("pr9").wait.expected_by == "2020-01-02T00:00:00Z"
    assert 'note: "kept"' in store.get("pr9").context
    assert (store.get("old").resolution, store.get("taken").wait) == ("done", None)
    repo.commit_all()
    assert waits.import_cogos().skipped == imported
    assert {check.verdict for check in waits.check()} == {"untrusted"}
    assert repo.git("status", "--short") == ""


def test_import_cogos_follows_cogos_to_a_moved_registry(repo):
    file = repo.write("r.json", json.dumps({"threads": [{**RECORD, "id": "moved"}]}))
    imported = repo.json("import", "cogos", env={"COGOS_THREADS_STATE": str(file)})["imported"]
    assert imported == ["moved"]


def test_a_damaged_registry_imports_nothing(repo, store, waits):
    file = repo.write("r.json", json.dumps({"threads": [RECORD, 7]}, indent=1))
    with pytest.raises(FileError, match=r"r\.json:10: .*thread 2"):
        waits.import_cogos(file)
    with pytest.raises(ThreadError):
        store.get("pr-9")


def test_the_sample_registry(shared, store, waits):
    registry = shared / "samples/cogos-threads.json"
    records = json.loads(registry.read_text())["threads"]
    assert waits.import_cogos(registry).imported == [record["id"] for record in records]
    assert len(store.list()) == sum(not record.get("closed_at") for record in records)
