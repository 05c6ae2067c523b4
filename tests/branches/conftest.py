import pytest

from gitthreads import Store
from gitthreads.ledger import Ledger
from gitthreads.setup.init import initialise


@pytest.fixture
def store(repo):
    return Store.discover(repo.path, notify=lambda _: None)


@pytest.fixture
def ledger(store):
    return Ledger(store.repository)


@pytest.fixture(params=["driver", "no driver"])
def driver(request, repo, store, built_once):
    """Whether this clone has the driver. The attributes are committed either way."""

    def build():
        initialise(store.repository)
        repo.commit_all()
        repo.git("config", "core.editor", "true")
        if request.param == "no driver":
            repo.git("config", "--remove-section", "merge.gitthreads")

    built_once(request.param, build, repo.path)
    return request.param == "driver"
