import pytest


@pytest.fixture(autouse=True)
def threads(repo, store, built_once):
    """A committed thread in each format."""

    def build():
        store.open("alpha", format="silver")
        store.open("beta", format="kt")
        repo.commit_all("Add threads")

    built_once("both formats", build, repo.path)


@pytest.fixture(params=["silver", "kt"])
def format(request):
    return request.param
