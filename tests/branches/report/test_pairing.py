"""Which old thread or entry became which new one."""

import sys

import pytest

from gitthreads.branches.report.diff import diff
from gitthreads.branches.report.verify import verify
from tests.branches.helpers import both_formats, edit
from tests.branches.merge.test_look_alikes import one_second  # noqa: F401


def calls_in(work):
    """A count of function calls, which unlike a time does not depend on the machine."""
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        work()
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("text", ["# T{n}\n\nCreated: 2026-03-01\n", "No title, {n}\n"])
def test_a_mass_move_costs_in_step_with_its_size(repo, store, text):
    def cost(count):
        for n in range(count):
            repo.write(f".planning/threads/{count}/{n}.md", text.format(n=n))
        repo.commit_all()
        repo.git("mv", f".planning/threads/{count}", f".planning/threads/archive-{count}")
        assert verify(store.repository, "HEAD").ok
        moves = [(row.was, row.id) for row in diff(store.repository, "HEAD").threads]
        assert len(moves) == count and all(new == f"archive-{old}" for old, new in moves)
        return calls_in(lambda: verify(store.repository, "HEAD"))

    assert cost(400) < 4.4 * cost(100)


@both_formats
def test_verify_gives_the_line_of_each_entry_of_one_second(repo, store, form):
    thread = store.open("One", format=form)
    for name in ("alpha", "beta", "gamma", "delta"):
        store.append(thread.id, f"{name} secret")
    repo.commit_all()
    for name in ("alpha", "gamma", "delta"):
        edit(repo, thread.path, f"{name} secret", f"{name} gone")

    def found():
        lines = repo.read(thread.path).splitlines()
        below = 4 if form == "kt" else 0  # an entry's object starts above its content
        errors = verify(store.repository, "HEAD").errors
        return [
            error.line and lines[error.line - 1 + below].split()[-2].strip('"') for error in errors
        ]

    assert found() == ["alpha", "gamma", "delta"]
    if form == "silver":
        kept = (line for line in repo.read(thread.path).splitlines(True) if "beta" not in line)
        repo.write(thread.path, "".join(kept))
        assert found() == ["alpha", None, "gamma", "delta"]
