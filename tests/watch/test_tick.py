import re

import pytest

from gitthreads import Store
from gitthreads.ledger import Ledger
from gitthreads.waits import Waits
from tests.watch.helpers import arm_idle, lines_of

PAST = "2020-01-01T00:00:00Z"


@pytest.fixture(autouse=True)
def supervisor(watch):
    watch.register("reviewer", ring="true")
    arm_idle(watch, "reviewer")


def fired(watch, **options):
    return [(each.kind, each.subject) for each in watch.tick("reviewer", **options).triggers]


def test_a_quiet_tick_prints_nothing_and_logs_one_line(repo, store, watch):
    repo.write("LEARNINGS.md", "# Learnings\n\n## Timeouts\n")
    result = repo.run("tick", "--as", "reviewer")
    assert (result.stdout, result.stderr) == ("", "")
    assert re.fullmatch(
        r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ reviewer \| reviewer=between_ticks "
        r"\| moved: first tick \| buffered: 0 \| quiet\n",
        repo.run("tick", "--log").stdout,
    )
    watch.tick("reviewer")
    store.append("gateway", "More")
    watch.register("worker")
    watch.tick("reviewer")
    assert [line.split(" | ")[2] for line in watch.log()[1:]] == [
        "moved: nothing",
        "moved: seat worker now unreachable, gateway now 1 entry",
    ]


def test_an_unread_card_is_reported_with_the_learning_index(repo, watch):
    repo.write("LEARNINGS.md", "# Learnings\n\n## Timeouts\n")
    card = watch.send("reviewer", "May I?", thread="gateway", author="worker")
    said = repo.run("tick", "--as", "reviewer", status=1).stdout
    assert f'card {card.id} from worker in gateway: "May I?"' in said
    assert "LEARNINGS.md: Timeouts" in said
    assert repo.json("tick", "--as", "reviewer", status=1)["triggers"][0]["kind"] == "unread_card"
    watch.ack(card.id, "reviewer")
    assert fired(watch) == []


def test_an_orphaned_wait_is_reported_from_any_worktree(other, watch):
    waits = Waits(Store.discover(other.path, notify=lambda remark: None))
    waits.add("Build", "blocks", id="build", predicate="test -e built", expected_by=PAST)
    waits.add("Later", "not due", predicate="touch ran; false", expected_by="1h", probe=False)
    assert fired(watch) == [("orphaned_wait", "build")]
    other.write("built", "")
    assert fired(watch) == []
    assert not (other.path / "ran").exists()


def test_an_unapproved_wait_is_reported_and_is_not_run(repo, store, watch):
    Waits(store).add("X", "y", id="x", predicate="touch ran", expected_by=PAST, approve=False)
    assert "untrusted" in watch.tick("reviewer").triggers[0].message
    assert not (repo.path / "ran").exists()


def test_an_unreachable_seat_is_reported_only_while_it_owns_a_thread(store, watch):
    watch.register("worker")
    assert fired(watch) == []
    store.append("gateway", "Looking", author="worker")
    assert fired(watch) == [("unreachable_seat", "worker")]
    store.close("gateway", "Done")
    assert fired(watch) == []


def test_a_long_turn_is_reported(watch):
    watch.register("worker")
    with watch.turn("worker"):
        assert fired(watch) == []
        while not (triggers := fired(watch, max_turn="1s")):
            assert len(watch.log()) < 5000
    assert triggers == [("long_turn", "worker")]


def test_reaching_the_reopen_cap_is_reported(watch):
    watch.register("worker", start="true")
    for _ in range(3):
        assert fired(watch) == []
        watch.reopen("worker")
    assert fired(watch) == [("reopen_cap", "worker")]


def test_a_missing_heartbeat_is_reported_once(store, watch):
    store.append("gateway", "Watching", author="reviewer")
    watch.stop("reviewer")
    assert fired(watch) == [("no_heartbeat", "reviewer")]


@pytest.mark.parametrize("path", [".planning/threads/x.md", "LEARNINGS.md"])
def test_an_unreadable_file_is_reported(repo, watch, path):
    repo.write(path, "# X\n<<<<<<< ours\n")
    [trigger] = watch.tick("reviewer").triggers
    assert (trigger.kind, trigger.message) == ("problem", f"{path}:2: unresolved merge conflict")


def test_a_tick_that_cannot_log_says_so(repo, watch):
    repo.write(".git/gitthreads/watch", "in the way")
    assert "not logged" in watch.tick("reviewer").triggers[0].message


def test_a_buffered_card_is_counted_until_it_is_released(watch, tmp_path):
    rings = tmp_path / "rings"
    watch.register("worker", ring="false")
    arm_idle(watch, "worker")
    card = watch.send("worker", "No hurry", thread="gateway", author="reviewer", buffer=True)
    for _ in range(2):
        assert fired(watch) == []
        assert "buffered: 1" in watch.log()[-1]
    reply = watch.send("reviewer", "Done", thread="gateway", author="worker")
    watch.ack(reply.id, "reviewer")
    assert fired(watch) == [("ring_failed", "worker")]
    watch.register("worker", ring=f"echo rung >> {rings}")
    assert watch.tick("reviewer").released == (card,)
    assert f"moved: released {card.id} | buffered: 0" in watch.log()[-1]
    assert watch.tick("reviewer").released == ()
    assert (lines_of(rings), watch.inbox("worker")) == (["rung"], [card])


def test_the_learning_index_has_landed_rules_first_and_64_lines(repo, watch):
    for site in ("a.py:1", "b.py:2"):
        repo.run("ledger", "record", "--class", "leak", "--site", site, "--pr", "1")
    Ledger.discover(repo.path).promote("leak", "Close every file.")
    headings = "".join(f"## Lesson {number}\n" for number in range(100))
    text = f"# Learnings\n{headings}```\n# a comment\n```\n"
    repo.write("LEARNINGS.md", text.replace("\n", "\r\n").encode("utf-16"))
    index = watch.tick("reviewer").learning_index
    assert index[:2] == ("rule leak: Close every file.", "LEARNINGS.md: Lesson 99")
    assert (len(index), index[-1]) == (64, "and 38 more")
