import pytest


@pytest.fixture(autouse=True)
def threads(repo, store):
    """A committed thread in each format."""
    store.open("alpha", format="silver")
    store.open("beta", format="kt")
    repo.commit_all("Add threads")


@pytest.fixture(params=["silver", "kt"])
def format(request):
    return request.param
