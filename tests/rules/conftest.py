import pytest

from tests.support.rules import Session, add_rule

APP = "import sys\n\n\ndef main():\n    print('old')\n    return 0\n"


@pytest.fixture
def ruled(repo, store, built_once):
    """A landed rule against print in src/, where one old line has it."""

    def build():
        repo.write("src/app.py", APP)
        add_rule(
            store, "Log, never print: stdout is the protocol", applies_to="src/", forbid=r"print\("
        )
        repo.commit_all("Add the app")

    built_once("ruled", build, repo.path)
    return repo


@pytest.fixture
def session(repo):
    return Session(repo)
