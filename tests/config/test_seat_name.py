import pytest

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.config.agent import session_file


@pytest.mark.parametrize(
    ("stored", "variable", "session", "author"),
    [
        ("first\nsecond\n1 2@x", "first", "s1", "second"),
        ("first\n\n", "first", "s1", "tester"),
        ("\nsecond\n", "", "s1", "second"),
        ("first\nsecond\n", "chosen", "s1", "chosen"),
        ("first\nsecond\n", "first", "s2", "first"),
        ("damaged", "first", "s1", "first"),
    ],
)
def test_a_codex_session_writes_under_its_own_name(repo, store, stored, variable, session, author):
    repo.write(session_file(store.repository, ADAPTERS["codex"], "s1"), stored)
    store.open("Gateway")
    env = {"GITTHREADS_AUTHOR": variable, "CODEX_SESSION_ID": session}
    repo.run("append", "gateway", "Seen", env=env)
    assert store.get("gateway").entries[0].author == author
