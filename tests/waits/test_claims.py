"""A wait that is added where only the work tree can be written, as in Codex's sandbox."""

import pytest

from gitthreads.store.paths import CLAIMS_FOLDER
from gitthreads.waits import claims
from gitthreads.waits.trust import NOT_APPROVED, Approvals
from tests.agents.hooks.test_hooks import add, arm, context, hook
from tests.faults.test_read_only import WAIT, read_only

CREATE = {"tool_input": {"command": "gh pr create"}}


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_a_built_in_is_watched_and_opens_the_gate(repo, home, format):
    arm(home)
    assert hook(repo, "gate-pr", **CREATE)
    with read_only(repo, ".git", home) as run:
        added = run("add", *WAIT[2:], "--until=file-exists:done", f"--format={format}")
        assert "not watched" not in added.stderr
        assert "you added or trusted" not in run("doctor", status=None).stdout
        run("hook", "stop", stdin="{}")
    assert CLAIMS_FOLDER not in repo.git("status", "--porcelain", "-uall")
    assert hook(repo, "gate-pr", **CREATE) is None
    assert not (repo.path / CLAIMS_FOLDER).exists()
    assert "it blocks us" in context(repo, "prompt")


def test_a_claim_approves_no_command(repo, store):
    thread = add(store, "theirs", "touch ran; false", approve=False)
    placed = (thread.path, vars(thread.wait))
    assert not claims.claim(store.repository, *placed)
    repo.write(f"{CLAIMS_FOLDER}/{claims._name(store.repository, *placed)}", "")
    assert "did not add or trust" in context(repo, "prompt")
    assert not (repo.path / "ran").exists()


def test_a_committed_claim_counts_for_nothing_and_is_left_alone(repo, store):
    thread = add(store, "theirs", "gitthreads is file-exists:done")
    placed, approvals = (thread.path, vars(thread.wait)), Approvals(store.repository)
    approvals.remove(None)
    assert claims.claim(store.repository, *placed) and approvals.refusal(*placed) is None
    repo.git("add", "--force", CLAIMS_FOLDER)
    repo.commit_all()
    hook(repo, "stop")
    assert approvals.refusal(*placed) == NOT_APPROVED
    assert repo.git("status", "--porcelain") == ""
