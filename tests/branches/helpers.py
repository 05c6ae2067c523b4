"""Driving git through a merge."""

import pytest

from gitthreads import Store
from gitthreads.branches.reconcile.run import reconcile

both_formats = pytest.mark.parametrize("form", ["silver", "kt"])
with_driver = pytest.mark.parametrize("driver", ["driver"], indirect=True)
without_driver = pytest.mark.parametrize("driver", ["no driver"], indirect=True)


def said(store, ref):
    return [entry.content for entry in store.get(ref).entries if entry.content.startswith("by ")]


def diverge(repo, on_topic, on_main):
    """Ends on `topic`."""
    repo.commit_all()
    repo.git("branch", "topic")
    for branch, work in (("main", on_main), ("topic", on_topic)):
        repo.git("switch", "-q", branch)
        work()
        repo.commit_all()


def carry_out(repo, command, *arguments):
    """Run a git command to its end, and count its stops."""
    stops = 0
    while repo.call("git", command, *arguments, status=None).returncode:
        stops, arguments = stops + 1, ["--continue"]
        assert stops < 9
        assert not reconcile(Store.discover(repo.path).repository).conflicts
    assert repo.git("status", "--porcelain") == ""
    return stops


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write(path, repo.read(path).replace(old, new))
