import pytest

from tests.support.repo import Repo


@pytest.fixture
def inside(repo, store, tmp_path):
    library = Repo.create(tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor/lib")
    store.open("Gateway")
    repo.commit_all()
    return Repo(repo.path / "vendor/lib")


def test_commands_in_a_submodule_use_the_projects_threads(repo, store, inside):
    inside.run("open", "Patched library", "--commit")
    inside.run("append", "patched", "Keep the title", "--type=decision", "--file=README.md:1")
    assert {thread.id for thread in store.list()} == {"gateway", "patched-library"}
    assert inside.git("status", "--porcelain") == ""
    assert "Keep the title" in inside.run("why", "README.md").stdout
    assert "Keep the title" in repo.run("why", "vendor/lib/README.md").stdout
    repo.run("why", "README.md", status=1)
    inside.run("is", "thread-resolved:gateway", status=1)


def test_init_gives_a_submodule_threads_of_its_own(store, inside):
    inside.run("init")
    inside.run("open", "Its own")
    assert "gateway" not in inside.run("list").stdout
    assert [thread.id for thread in store.list()] == ["gateway"]
