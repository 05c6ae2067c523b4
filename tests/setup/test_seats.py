import pytest


def warnings(repo):
    findings = repo.json("doctor", status=None)["findings"]
    return [each["hint"] for each in findings if each["check"] == "seats"]


@pytest.mark.parametrize("ring", ["tmux send-keys -t w Tick Enter", "tmux -L x send -t w y C-m"])
def test_a_ring_that_presses_keys_is_a_warning(repo, ring):
    repo.run("seat", "register", "worker", "--ring", ring)
    assert warnings(repo) == ["run `gitthreads seat register worker --tmux TARGET`"]
    repo.run("seat", "register", "worker", "--tmux", "worker")
    assert warnings(repo) == []


def test_so_is_a_heartbeat(repo):
    command = ["sh", "-c", "gitthreads tick || tmux send-keys -t w Tick Enter"]
    repo.run("heartbeat", "--as", "lead", "--label", "night", "--interval", "9h", "--", *command)
    found = warnings(repo)
    repo.run("heartbeat", "--stop", "night")
    assert len(found) == 1 and "-- gitthreads seat ring lead" in found[0]
