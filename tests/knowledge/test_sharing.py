"""A marker in each store beyond the checkout, looked for in all that is made to be shared."""

import json

import pytest

from gitthreads import Store
from tests.support.github import github  # noqa: F401
from tests.support.github_review import CODEX, review  # noqa: F401
from tests.support.quick_gh import quick_gh  # noqa: F401
from tests.support.repo import Repo

MARKERS = {name: f"zq{name}" for name in ("private", "personal", "linked", "unmerged")}


def plant(store, marker, **where):
    """In its id, title, context and tag, and in an entry of each kind that some output quotes."""
    thread = store.open(f"Gateway {marker}", context=marker, tags=[marker], **where).id
    store.append(
        thread, f"No print, {marker}", type="constraint", applies_to="*.py", forbid="print"
    )
    for kind in ("decision", "finding", "dead-end", "next", "question"):
        store.append(thread, f"The gateway in app.py is {marker} for a {kind}", type=kind)


@pytest.fixture
def planted(tmp_path):
    def fill(repo):
        store = Store.discover(repo.path, notify=lambda _: None)
        store.open("Gateway timeouts", id="ours", format="silver")
        store.append("ours", "The gateway waits for a minute", type="constraint")
        store.open("Numbered", format="kt")
        repo.run("index")
        repo.write("app.py", "SIZE = 1\n")
        repo.commit_all()
        team, other = Repo.create(tmp_path / "team"), repo.worktree(tmp_path / "other", "other")
        for name, each in (("linked", team), ("unmerged", other)):
            plant(Store.discover(each.path, notify=lambda _: None), MARKERS[name])
        other.run("append", "ours", MARKERS["unmerged"], "--corrects=1")
        team.commit_all()
        store.link(team.path)
        for name in ("private", "personal"):
            plant(store, MARKERS[name], **{name: True})
        # The index and every memo now hold them all.
        repo.run(
            "hook",
            "file",
            stdin=json.dumps({"tool_name": "Read", "tool_input": {"file_path": "app.py"}}),
        )
        assert found_in(repo.run("recall", "gateway").stdout) == list(MARKERS)

    return fill


def found_in(text):
    return [name for name, marker in MARKERS.items() if marker in text]


def test_no_file_commit_report_or_page_has_a_marker(repo, planted, tmp_path):
    planted(repo)
    repo.git("config", "gitthreads.autoCommit", "true")
    repo.git("switch", "--quiet", "--create", "work")
    repo.write("app.py", "print(1)\n")
    repo.commit_all()
    assert found_in(repo.run("lint", status=1).stdout) == ["private", "personal", "linked"]
    reports = ["handoff --detail --check", "handoff --output HANDOFF.md", "verify", "index"]
    reports += [
        f"{name} --format {form}" for name in ("diff", "lint") for form in ("markdown", "github")
    ]
    reports += ["diff", "diff --json", "handoff --json", f"browse --output {repo.path}/pages"]
    for words in reports:
        result = repo.run(*words.split())
        assert found_in(result.stdout + result.stderr) == [], words
    assert found_in(str(Store.discover(repo.path).statements())) == []
    assert found_in(repo.run("handoff", "--private").stdout) == ["private", "personal"]

    repo.run("close", "ours", "--duplicate-of", "zqprivate", status=3)
    repo.run(
        "add",
        "--what=A",
        "--why=B",
        "--until=thread-resolved:zqprivate",
        "--expected-by=1h",
        status=2,
    )
    repo.run("close", "zqpersonal", "--duplicate-of", "ours", "--learn", "--commit")
    repo.run("close", "zqprivate", "ours", "--resolution=Done", "--learn", "--commit")
    repo.run("reopen", "zqpersonal", "--reason=Back")
    repo.run("commit")
    assert "waits for a minute" in repo.read("LEARNINGS.md")
    assert "waits for a minute" in (
        pages := "".join(p.read_text() for p in repo.path.glob("pages/**/*.html"))
    )
    repo.commit_all()
    assert found_in(pages + repo.git("log", "--patch", "--text")) == []


@pytest.mark.usefixtures("quick_gh")
def test_the_review_loop_sends_no_marker(review, planted):  # noqa: F811
    repo = review.repo
    planted(repo)
    repo.git("push", "--quiet")
    review.finding("The gateway in app.py has a print")
    review.github.review(review.pull, CODEX, "COMMENTED")
    said = repo.run("pr", "begin").stdout + (text := repo.run("pr", "plan").stdout)
    plan = json.loads(text)
    plan["threads"][0] |= {"disposition": "fixed", "commit": review.commit(), "class": "print"}
    plan["threads"][0]["summary"] = "Mend it"
    said += repo.run("pr", "settle", "--plan", "-", stdin=json.dumps(plan)).stdout
    said += repo.run("pr", "request-review").stdout + repo.run("pr", "end").stdout
    assert "Mend it" in (sent := str(review.pull))
    assert found_in(said + sent + review.remote.git("log", "--all", "--patch")) == []
