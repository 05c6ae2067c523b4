"""Receipts, from the hooks that write them to `audit --usage`."""

from gitthreads.audit import receipts
from tests.support.rules import Session, add_rule


def test_deliveries_and_stops_are_counted_without_any_text(repo, store):
    repo.write("a.py", "limit = 1\n")
    repo.write("b.py", "other = 1\n")
    add_rule(store, "Log, never print", forbid=[r"print\("], forbid_command=["^pip"])
    store.append("style", "The limit is the vendor's", type="decision", files=["a.py:1"])
    store.append("style", "Nobody reads this", type="decision")
    add_rule(store, "Keep the other", files=["b.py:1"])
    repo.commit_all()
    one, two, file = Session(repo), Session(repo, "two"), repo.path / ".git/gitthreads/receipts"
    assert not one.shell("ls") and not one.read("missing.py") and not file.exists()
    assert "No hook has said" in repo.run("audit", "--usage").stdout
    said = [
        one.edit("b.py", "1", "2"),
        one.start(),
        one.read("a.py"),
        one.write("c.py", "print(private)\n"),
        two.write("c.py", "print(private)\n"),
        two.shell("pip install private"),
    ]
    found = store.usage()
    assert (found.conversations, found.characters) == (2, round(len("".join(said)) / 2))
    rule, held, note = found.used
    assert (rule.stopped, rule.stopped_in, rule.not_again) == ({"edit": 2, "command": 1}, 2, 1)
    assert (rule.delivered, held.held, note.delivered) == ({"session": 1}, 1, {"file": 1})
    assert [one.text for one in found.unused] == ["Nobody reads this"]
    assert not any(word in file.read_text() for word in ("private", "print", "vendor", ".py"))
    assert "stopped 2 edits, 1 command" in repo.run("audit", "--usage").stdout
    assert repo.json("audit", "--usage")["used"][0]["statement"]["text"] == "Log, never print"
    repo.write("c.py", "print(1)\n")
    assert one.stop() and store.usage().used[0].not_again == 0


def test_a_prompt_counts_what_it_quoted(repo, store):
    store.open("Gateway timeouts")
    store.append("gateway", "Raise the balancer idle timeout for the gateway", type="decision")
    assert Session(repo).told("prompt", prompt="why are there gateway timeouts at the balancer?")
    assert [one.delivered for one in store.usage().used] == [{"prompt": 1}]


def test_the_files_stay_bounded_and_a_torn_line_is_skipped(repo, store, monkeypatch):
    monkeypatch.setattr(receipts, "_FILE_BYTES", 500)
    for number in range(100):
        receipts.write_receipt(store.repository, str(number), "characters", (), 10)
    with open(repo.path / ".git/gitthreads/receipts", "a") as file:
        file.write('["20')
    assert 10 < store.usage().conversations < 30 and store.usage().characters == 10
