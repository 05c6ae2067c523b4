import json

import pytest

from gitthreads import Store, ThreadError, UsageError
from gitthreads.watch import NoSeatError, RingError, Watch
from gitthreads.watch.seats import registry
from tests.support.processes import eventually
from tests.watch.helpers import lines_of


@pytest.fixture(autouse=True)
def rings(watch, tmp_path):
    """Two seats, and the names that have been rung."""
    path = tmp_path / "rings"
    for name in ("worker", "reviewer"):
        watch.register(name, ring=f'echo "$GITTHREADS_AUTHOR" >> {path}')
    return lambda: lines_of(path)


def send(watch, text="Look", to="worker", thread="gateway", author="reviewer", **options):
    return watch.send(to, text, thread=thread, author=author, **options)


def contents(watch, name="worker"):
    return [card.content for card in watch.inbox(name)]


def test_a_card_rings_the_pane_and_stays_until_acknowledged(repo, tmux):
    repo.run("seat", "register", "worker", "--ring", f"{tmux.command} send-keys -t idle ding Enter")
    sent = repo.json("send", "worker", "Is it 30 s?", "--thread", "gate", "--author", "reviewer")
    eventually(lambda: "ding" in tmux("capture-pane", "-p", "-t", "idle"))
    for _ in range(2):
        [card] = repo.json("inbox", "--as", "worker")["cards"]
    assert card == sent["card"]
    assert (card["thread"], card["author"]) == ("gateway", "reviewer")
    assert card["content"] == "Is it 30 s?"
    assert repo.json("inbox", "--as", "reviewer")["cards"] == []
    repo.run("ack", card["id"], env={"GITTHREADS_AUTHOR": "worker"})
    assert repo.run("inbox", "--as", "worker").stdout == ""
    assert repo.json("show", "gateway")["thread"]["entries"][-1]["attributes"] == {
        "acks": card["id"]
    }


@pytest.mark.parametrize(("to", "status"), [("worker", 6), ("nobody", 5)])
def test_a_card_that_cannot_ring_is_stored_once(repo, watch, to, status):
    watch.register("worker", ring="echo no such pane >&2; exit 3")
    result = repo.run("send", to, "Look", "--thread", "gateway", "--json", status=status)
    [card] = watch.inbox(to)
    assert json.loads(result.stdout)["card"]["id"] == card.id
    assert "do not send it again" in result.stderr
    assert ("exited 3: no such pane" in result.stderr) == (status == 6)


def test_a_ring_that_hangs_is_ended(watch, monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "RING_SECONDS", 0.2)
    watch.register("worker", ring=f"tail -f {tmp_path}/repo/README.md; true")
    with pytest.raises(RingError, match="did not end") as raised:
        send(watch)
    assert watch.inbox("worker") == [raised.value.card]


def test_a_failed_commit_still_rings_and_names_the_card(repo, watch, rings):
    repo.hook("pre-commit", "exit 1")
    card = repo.json("send", "worker", "Look", "--thread", "gateway", "--commit", status=7)["card"]
    assert rings() == ["worker"]
    assert repo.json("ack", card["id"], "--as", "worker", "--commit", status=7)["cards"] == [card]
    assert contents(watch) == []


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_text_and_names_stay_text(repo, store, watch, tmp_path, format):
    thread = store.open("Odd", format=format).id
    name = "../a, (b) 100% $(touch hit)"
    text = "`touch hit` $(touch hit); '\"\n\n## Resolution\n\x1b[2J end"
    watch.register(name, ring=f"env > {tmp_path}/env")
    card = send(watch, text, to=name, thread=thread)
    assert contents(watch, name) == [text]
    assert "Resolution" not in (tmp_path / "env").read_text()
    assert "\x1b" not in repo.run("inbox", "--as", name).stdout
    watch.ack(card.id, name)
    assert contents(watch, name) == []
    assert not list(tmp_path.rglob("hit"))


def test_the_same_words_in_two_threads_are_two_cards(store, watch):
    store.open("Billing")
    cards = [send(watch, thread=thread) for thread in ("gateway", "billing", "gateway")]
    watch.ack(cards[0].id, "worker")
    assert watch.inbox("worker") == cards[1:]


def test_the_inbox_is_oldest_first_across_offsets(repo, watch):
    for name, time in (("a", "12:00:00Z"), ("b", "13:00:00+02:00")):
        entry = f"- **note** (2026-01-05T{time}, reviewer, to worker): {name}"
        repo.write(f".planning/threads/{name}.md", f"# {name}\n\n## Sessions\n\n{entry}\n")
    assert contents(watch) == ["b", "a"]


def test_ack_is_all_or_nothing_and_safe_to_repeat(store, watch):
    mine, theirs = send(watch), send(watch, to="reviewer", author="worker")
    for wrong, cause in ((theirs.id, "is for reviewer"), ("zzzzzzz", "no such"), ("", "no such")):
        with pytest.raises(ThreadError, match=cause):
            watch.ack([mine.id, wrong], "worker")
    assert watch.ack([mine.id[:5], mine.id], "worker") == [mine]
    assert watch.ack(mine.id, "worker") == []
    assert store.get("gateway").entry_count == 3


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_a_resolved_thread_takes_an_ack_but_no_card(store, watch, format):
    thread = store.open("Done", format=format).id
    card = send(watch, thread=thread)
    store.close(thread, "Fixed")
    with pytest.raises(ThreadError, match="resolved"):
        send(watch, thread=thread)
    assert watch.ack(card.id, "worker") == [card]
    assert (store.get(thread).active, store.get(thread).resolution) == (False, "Fixed")


def test_bad_cards_write_nothing(store, watch):
    for options in ({"text": " "}, {"to": ""}, {"to": "a\nb"}, {"type": "resolution"}):
        with pytest.raises(UsageError):
            send(watch, **options)
    assert store.get("gateway").entry_count == 0


def test_a_card_from_another_worktree_is_one_card_after_the_merge(repo, other, watch):
    other.run("send", "worker", "Look", "--thread", "gateway")
    [card] = watch.inbox("worker")
    assert card.worktree == str(other.path)
    other.commit_all()
    repo.git("merge", "side")
    assert [each.id for each in watch.inbox("worker")] == [card.id]


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_ack_of_a_thread_that_is_only_elsewhere(repo, other, store, watch, format):
    repo.git("config", "gitthreads.format", format)
    there = Store.discover(other.path)
    thread = there.open("Theirs", format="silver").id
    cards = [send(Watch(there), text, thread=thread) for text in ("One", "Two")]
    other.commit_all()
    with pytest.raises(ThreadError) as raised:
        send(watch, thread=thread)
    assert f"-C {other.path}" in raised.value.hint
    for card in cards:
        watch.ack(card.id, "worker", commit=True)
    assert other.git("status", "--porcelain") == repo.git("status", "--porcelain") == ""
    assert contents(watch) == contents(Watch(there)) == []
    assert [each.id for each in store.list()] == ["gateway"]
    assert [each.format for each in store.list("resolved")] == [format]
    repo.git("merge", "--no-edit", "side")
    assert contents(watch) == []


def test_an_unreadable_thread_elsewhere_is_named(repo, other, watch):
    send(watch)
    broken = other.write(".planning/threads/broken.md", "# T\n<<<<<<< ours\n")
    result = repo.run("inbox", "--as", "worker", status=4)
    assert "Look" in result.stdout
    assert f"{broken}:2" in result.stderr


def test_a_buffered_card_is_released_by_an_urgent_one(watch, rings):
    send(watch, "Earlier")
    send(watch, "Later", buffer=True)
    assert (contents(watch), watch.inbox("worker").buffered) == (["Earlier"], 1)
    send(watch, "Now")
    assert contents(watch) == ["Earlier", "Later", "Now"]
    watch.tick("reviewer")
    assert rings() == ["worker", "worker"]


def test_a_buffered_card_for_no_seat_is_stored_and_says_so(watch):
    with pytest.raises(NoSeatError):
        send(watch, to="wroker", buffer=True)
    assert watch.inbox("wroker").buffered == 1


def test_cards_sent_at_once_all_arrive(repo, watch):
    senders = [repo.start("send", "worker", "Same", "--thread", "gateway") for _ in range(4)]
    for sender in senders:
        sender.communicate()
    assert len({card.id for card in watch.inbox("worker")}) == 4


def test_a_card_stays_acknowledged_when_both_branches_wrote(repo, store, watch, tmp_path):
    repo.run("init")
    repo.commit_all()
    side = repo.worktree(tmp_path / "side", "side")
    there = Watch(Store.discover(side.path))
    read, _ = send(there, "Read"), send(there, "Unread")
    watch.ack(read.id, "worker")
    side.commit_all()
    repo.commit_all()
    repo.git("merge", "--no-edit", "side")
    assert contents(watch) == contents(there) == ["Unread"]
    assert store.get("gateway").entry_count == 3


def test_ack_takes_the_writers_flags(repo, watch):
    repo.run("ack", send(watch).id, "--author", "worker", "--commit")
    assert (contents(watch), repo.git("status", "--short")) == ([], "")


def test_a_mistyped_seat_gets_the_nearest_name(watch):
    for name, hint in (("wroker", "if you meant worker"), ("nobody", "do not send it again")):
        with pytest.raises(NoSeatError) as raised:
            send(watch, to=name)
        assert raised.value.hint.startswith(hint)
