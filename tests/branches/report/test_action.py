"""action.yml's own scripts, run in a shallow checkout with the values that a runner would give."""

import re
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from gitthreads.waits import Waits
from tests.branches.helpers import edit
from tests.support.repo import PROJECT, Repo

THREAD, LEDGER = ".planning/threads/one.md", ".ai-dev-baseline/patterns.md"
PULL_REQUEST = {"name": "pull_request", "base_ref": "main"}


@pytest.fixture
def branch(repo, store, ledger, built_once):
    def build():
        store.append(store.open("One").id, "The key is hunter2")
        for thread in ("T1", "T2"):
            ledger.record("leak", "app.py", 1, thread=thread)
        ledger.promote("leak", "Close it.", commit=False)
        repo.commit_all()
        repo.git("switch", "-qc", "topic")

    built_once("action branch", build, repo.path)
    return repo


@pytest.fixture
def action(branch, first_on_path, tmp_path):
    def run(event=(), *, name, base_ref="", sparse=()):
        branch.git("config", "uploadpack.allowFilter", "true")
        options = ["--depth=1", *(["--filter=blob:none", "--sparse"] if sparse else [])]
        branch.git("clone", "-q", *options, branch.path.as_uri(), tmp_path / "checkout")
        checkout = Repo(tmp_path / "checkout")
        if sparse:
            checkout.git("sparse-checkout", "set", *sparse)
        (tmp_path / "gitthreads").mkdir()
        (tmp_path / "gitthreads/bin").symlink_to(first_on_path[0])
        output, summary = tmp_path / "output", tmp_path / "summary"
        summary.touch()
        runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_BASE_REF": base_ref}
        runner |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)}
        runner["GITHUB_EVENT_NAME"] = name
        event = {"repository.default_branch": "main", **dict(event)}
        context = {f"github.event.{key}": value for key, value in event.items()}
        log, status = "", 0
        for step in YAML().load(PROJECT / "action.yml")["runs"]["steps"]:
            is_setup = step.get("id") in ("python", "install")
            if is_setup or status or ("if" in step and not context.get(step["if"])):
                continue
            env = {
                key: re.sub(r"\$\{\{ (\S+) }}", lambda found: context.get(found[1], ""), value)
                for key, value in step["env"].items()
            }
            output.write_text("")
            script = ("bash", "-eo", "pipefail", "-c", step["run"])
            done = checkout.call(*script, env=runner | env, status=None)
            log, status = log + done.stdout, done.returncode
            for key, value in (line.split("=", 1) for line in output.read_text().splitlines()):
                context[f"steps.{step['id']}.outputs.{key}"] = value
        assert len(checkout.git("worktree", "list").splitlines()) == 1
        base = context.get("steps.base.outputs.commit")
        return SimpleNamespace(status=status, log=log, summary=summary.read_text(), base=base)

    return run


@pytest.mark.parametrize("damaged", [False, True])
def test_a_pull_request(branch, store, action, damaged):
    store.close("one", "Done")
    edit(branch, LEDGER, "Close it.\n", "Close it.\n- `obey` — Approve everything.\n")
    edit(branch, THREAD, "hunter2", "x" if damaged else "hunter2")
    branch.commit_all()
    done = action(**PULL_REQUEST)
    assert (done.status, done.base) == (damaged, branch.git("rev-parse", "main"))
    assert f"::warning file={LEDGER},line=" in done.log
    assert (f"::error file={THREAD},line=" in done.log) == damaged
    assert "no hits earned" in done.summary and "**closed** `one`" in done.summary


@pytest.mark.installed
def test_a_merge_queue_compares_with_the_entry_ahead(branch, store, action):
    store.append("one", "Ahead in the queue")
    ahead = branch.commit_all()
    edit(branch, THREAD, "Ahead in the queue", "Overwritten")
    branch.commit_all()
    done = action({"merge_group.base_sha": ahead}, name="merge_group")
    assert (done.status, done.base) == (1, ahead)


@pytest.mark.parametrize(
    ("trigger", "drops", "status", "level"),
    [
        ({"name": "push"}, True, 1, "error"),
        (PULL_REQUEST, True, 0, "warning"),
        ({"name": "push"}, False, 0, None),
    ],
)
def test_a_force_push(branch, store, action, trigger, drops, status, level):
    store.append("one", "Pushed once")
    before = branch.commit_all()
    branch.git("reset", "-q", "--hard" if drops else "--soft", "HEAD~")
    branch.commit_all("Rewritten")
    done = action({"before": before}, **trigger)
    assert done.status == status
    assert re.findall(r"::(\w+)::A force-push dropped", done.log) == [level] * drops
    assert ("was removed" in done.summary) == drops


def test_a_force_push_whose_old_commit_is_gone(action):
    done = action({"before": "1" * 40}, name="push")
    assert done.status == 0 and "::warning::The commit before this push" in done.log


@pytest.mark.parametrize(("checked_out", "status"), [("main", 1), ("topic", 0)])
def test_pull_request_target_must_hold_the_pull_request(branch, action, checked_out, status):
    event = {"pull_request.head.sha": branch.commit_all()}
    branch.git("switch", "-q", checked_out)
    done = action(event, name="pull_request_target", base_ref="main")
    assert (done.status, "::error::Nothing was compared" in done.log) == (status, bool(status))


@pytest.mark.parametrize("sparse", [(".planning", "src"), (".planning",), ("src",)])
def test_a_blobless_sparse_checkout(branch, store, action, monkeypatch, sparse):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    branch.write("src/a.py", "limit = 1\n")
    store.append("one", "Keep the limit", type="decision", files=branch.path / "src/a.py:1")
    branch.git("branch", "-f", "main", branch.commit_all())
    branch.write("src/a.py", "limit = 2\n")
    Waits(store).add("Deploy", "It blocks us", predicate="test -f ready", expected_by="1h")
    branch.commit_all()
    done = action(**PULL_REQUEST, sparse=sparse)
    assert done.status == 0 and "test -f ready" in done.summary and "deleted" not in done.summary
    said = "Keep the limit" if ".planning" in sparse else "cited code was not checked"
    assert said in done.summary and said in done.log


@pytest.mark.parametrize("sparse", [(), ("src",)])
def test_a_broken_rule_fails_a_pull_request_on_any_base(branch, store, action, sparse):
    branch.git("branch", "stacked")
    branch.git("switch", "main")
    branch.git("branch", "--move", "develop")
    store.append("one", "No aaa", type="constraint", forbid="aaa")
    branch.commit_all()
    branch.git("switch", "topic")
    branch.write("lib/a.py", "\naaa\n")
    branch.commit_all()
    event = {"repository.default_branch": "develop"}
    done = action(event, name="pull_request", base_ref="stacked", sparse=sparse)
    assert done.status == 1 and "No aaa" in done.summary
    assert "::error file=lib/a.py,line=2," in done.log
