"""The Action's step that folds, run against a bare remote and the mock of GitHub."""

import pytest
from ruamel.yaml import YAML

from tests.support.github import github  # noqa: F401
from tests.support.github_server import Response
from tests.support.repo import PROJECT, Repo

THREAD = ".planning/threads/one.md"


@pytest.fixture
def remote(on, store, tmp_path):
    store.append("one", "Waiting")
    on.commit_all()
    on.git("clone", "-q", "--bare", on.path, tmp_path / "remote")
    return Repo(tmp_path / "remote")


@pytest.fixture
def pulls(github):  # noqa: F811
    """The pull requests that were created, with REST's two endpoints for them."""
    created = []

    def answer(request, _):
        if "title" in request.variables:
            created.append(request.variables)
            return Response({"html_url": "https://github.com/o/r/pull/1"}, 201)
        return Response([one for one in created if request.variables["head"] == f"o:{one['head']}"])

    github.intercept("pulls", answer)
    return created


@pytest.fixture
def fold(remote, pulls, first_on_path, tmp_path):
    checkout = remote.clone(tmp_path / "checkout")
    (tmp_path / "gitthreads").mkdir()
    (tmp_path / "gitthreads/bin").symlink_to(first_on_path[0])
    script = YAML().load(PROJECT / "action.yml")["runs"]["steps"][-1]["run"]

    def run(how, ref="refs/heads/main"):
        env = {"RUNNER_TEMP": str(tmp_path), "FOLD": how, "DEFAULT_BRANCH": "main"}
        env |= {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": ref, "GITHUB_REPOSITORY": "o/r"}
        return checkout.call("bash", "-eo", "pipefail", "-c", script, env=env)

    return run


def test_a_commit_on_the_newest_tip(on, store, remote, fold, pulls):
    store.append("one", "Merged meanwhile", commit=True)
    on.git("push", "-q", remote.path, "main")
    fold("commit", "refs/heads/topic")
    assert "Waiting" not in remote.git("show", f"main:{THREAD}")
    assert "warning" not in fold("commit").stderr
    assert "Merged meanwhile" in remote.git("show", f"main:{THREAD}") and not pulls
    tip = remote.git("rev-parse", "main")
    fold("commit")
    assert remote.git("rev-parse", "main") == tip


@pytest.mark.parametrize("how", ["commit", "pull-request"])
def test_one_pull_request_where_the_branch_is_protected(on, store, remote, fold, pulls, how):
    remote.write("hooks/update", '#!/bin/sh\ntest "$1" != refs/heads/main\n').chmod(0o755)
    fold(how)
    store.append("one", "Later", commit=True)
    remote.git("fetch", "-q", on.path, "main:main")
    fold(how)
    assert [(one["head"], one["base"]) for one in pulls] == [("gitthreads/fold", "main")]
    assert "Later" in remote.git("show", f"gitthreads/fold:{THREAD}")
    assert remote.git("rev-parse", "gitthreads/fold~") == remote.git("rev-parse", "main")
