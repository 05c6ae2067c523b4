import pytest

from gitthreads import Store
from gitthreads.ledger import Ledger


@pytest.fixture
def store(repo, notices):
    return Store.discover(repo.path, notify=notices.append)


@pytest.fixture
def ledger(store, notices):
    ledger = Ledger(store.repository)
    ledger.notify = notices.append
    return ledger


@pytest.fixture
def on(repo, store, built_once):
    """A repository with fragments on, and with a thread of each format, all committed."""

    def build():
        store.init(fragments=True)
        store.open("One", context="The first")
        store.open("Two", format="kt")
        repo.commit_all()

    built_once("fragments on", build, repo.path)
    return repo
