"""`route` does what was meant, or writes nothing and says why."""

import pytest

from gitthreads import GitthreadsError

ID = "investigate-tcp-timeout-in-the-api-gateway"


@pytest.fixture(autouse=True)
def threads(store, built_once):
    def build():
        store.open("Investigate TCP timeout in the API gateway", commit=True)
        store.open("Phase 1 billing export", format="kt", commit=True)

    built_once("router threads", build, store.root)


@pytest.mark.parametrize(
    ("words", "kind", "target"),
    [
        (f"resume {ID}", "resume", ID),
        ("Resume API gateway", "resume", "API gateway"),
        ("show tcp timeout", "show", "tcp timeout"),
        ("kt-1", "resume", "KT-001"),
        ("phase 1 billing export", "resume", "KT-001"),
        ("search tcp", "search", None),
        ("HELP", "help", None),
        ("open Status page is down", "open", "Status page is down"),
        ('open "API gateway"', "open", "API gateway"),
        ("Open redirect in login", "open", "Open redirect in login"),
        ("Phase 2 billing export", "open", "Phase 2 billing export"),
        ("Phase 1 billing import", "open", "Phase 1 billing import"),
        ("add retries to the gateway", "open", "add retries to the gateway"),
    ],
)
def test_what_the_words_mean(store, words, kind, target):
    action = store.route(words)
    assert (action.kind, action.ref or action.title) == (kind, target)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("api-gateway-timeout", ID),
        ("API gatway timeouts", ID),
        ("investigate-tcp", ID),
        (f"reopen {ID} it is back", ID),
        ("KT-009", "no thread matches"),
        ("--all", "no thread matches"),
        ("resume", "which thread"),
        ("resume nothing-here", "no thread matches"),
        ("Status page is down", "route open 'Status page is down'"),
        ("List view is slow", "route open"),
        ("Search is slow", "route open"),
        ("Close button is dead", "route open"),
    ],
)
def test_a_doubt_is_refused_with_its_reason(store, words, says):
    with pytest.raises(GitthreadsError) as raised:
        store.route(words)
    assert says in f"{raised.value} {raised.value.hint}"


def test_commands_open_nothing(repo, store):
    assert "usage: gitthreads route" in repo.run("route", "help").stdout
    assert ID in repo.run("route", "search", "tcp").stdout
    assert "TCP timeout" in repo.run("route", "-", stdin="show gateway\n").stdout
    assert "gitthreads doctor" in repo.run("route", "doctor", status=2).stderr
    assert not repo.git("status", "--porcelain")
    repo.run("route", "open", "Status page is down")
    assert "Status page is down" in repo.run("route", "Status page is down").stdout
    assert len(store.list()) == 3


def test_list_has_resolved_threads_unless_a_status_is_asked_for(repo, store):
    store.close(ID, "Done")
    assert ID in repo.run("route", "list").stdout
    assert ID not in repo.run("route", "list", "--status=open").stdout
