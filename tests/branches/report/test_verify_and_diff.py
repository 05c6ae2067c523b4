import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from gitthreads.branches.report.diff import diff
from gitthreads.branches.report.verify import verify
from gitthreads.waits import Waits
from tests.branches.helpers import edit
from tests.support.repo import PROJECT, Repo

MD, KT = ".planning/threads/one.md", ".aether/data/threads/KT-001.json"
LEDGER = ".ai-dev-baseline/patterns.md"
TYPED = "### Session 2026-01-01\n\nTyped by hand.\n\n"


@pytest.fixture
def branch(repo, store, ledger, built_once):
    """On `topic`, just off a `main` with two threads, two hits and a rule."""

    def build():
        for form in ("silver", "kt"):
            store.append(store.open("One", format=form, context="Why").id, "The key is hunter2")
        edit(repo, MD, "## Sessions\n\n", "## Sessions\n\n" + TYPED)
        for thread in ("T1", "T2"):
            ledger.record("leak", "app.py", 1, thread=thread)
        ledger.promote("leak", "Close it.", commit=False)
        repo.commit_all()
        repo.git("switch", "-qc", "topic")

    built_once("verify_and_diff branch", build, repo.path)
    return repo


def drop_line(repo, path, text):
    repo.write(path, "".join(line for line in repo.read(path).splitlines(True) if text not in line))


def kinds(store, **options):
    return [finding.kind for finding in verify(store.repository, **options).errors]


def redact(repo):
    repo.git("commit", "-qam", "Redact", "--trailer", "Threads-Rewrite: a leaked key")


DAMAGE = {
    "entry-changed": lambda repo: edit(repo, MD, "hunter2", "x"),
    "entry-changed in KT": lambda repo: edit(repo, KT, "hunter2", "x"),
    "entry-changed at the start": lambda repo: edit(repo, KT, "Why", "x"),
    "entry-removed": lambda repo: drop_line(repo, MD, "hunter2"),
    "entry-removed by hand": lambda repo: edit(repo, MD, TYPED, ""),
    "thread-deleted": lambda repo: (repo.path / KT).unlink(),
    "thread-deleted by a move": lambda repo: repo.git("mv", MD, "one.md"),
    "thread-deleted by another": lambda repo: repo.write(MD, "# Two\n\nCreated: 2020-01-01\n"),
    "hit-removed": lambda repo: drop_line(repo, LEDGER, "`T1`"),
    "hit-changed": lambda repo: edit(repo, LEDGER, "`T1` PR #1", "`T1` PR #2"),
    "unreadable": lambda repo: repo.write(KT, "{"),
    "unreadable and new": lambda repo: repo.write(".planning/threads/new.md", "<<<<<<< ours\n"),
    "unreadable ledger": lambda repo: edit(repo, LEDGER, "`T1` PR #1", "`T1`"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_verify_fails_on_damage_wherever_it_stands(branch, store, damage):
    DAMAGE[damage](branch)
    expected = damage.split()[:1]
    assert kinds(store) == expected
    branch.git("add", "--all")
    assert kinds(store, staged=True) == expected
    branch.commit_all()
    assert (kinds(store), kinds(store, staged=True)) == (expected, [])


def test_verify_passes_on_what_gitthreads_writes_and_on_moves(branch, store, ledger):
    for name in ("one", "KT-001"):
        store.append(name, "Why?", type="question", tags=["x"])
        store.append(name, "Because", answers=store.get(name).entry_count, corrects=1)
        store.close(name, "Done", learn=True)
        store.reopen(name, "Not done")
        store.open("Again", format="kt")
    ledger.retire("leak", "Linted", commit=False)
    edit(branch, MD, "by hand.", "by hand. It grew.")
    edit(branch, MD, "Thread: One", "Thread: Uno")
    branch.git("mv", MD, ".planning/threads/uno.md")
    branch.write(KT, branch.read(KT).replace("\n", "\r\n").encode("utf-16"))
    branch.write(".aether/data/threads/index.json", "{}")
    result = branch.json("verify")
    assert result["ok"] and [one["kind"] for one in result["warnings"]] == ["index-stale"]


def test_a_trailer_excuses_only_its_own_commit_and_no_secret_is_printed(branch, store):
    edit(branch, MD, "hunter2", "***")
    redact(branch)
    assert "a leaked key" in branch.run("verify").stdout
    edit(branch, KT, "hunter2", "***")
    branch.commit_all()
    for form in ("text", "markdown", "github"):
        result = branch.run("verify", "--format", form, status=1)
        assert "KT-001.json" in result.stdout and "hunter2" not in result.stdout + result.stderr
    assert [finding.path for finding in verify(store.repository).errors] == [KT]


def test_a_redaction_passes_while_it_is_being_merged(branch, store):
    edit(branch, MD, "hunter2", "***")
    redact(branch)
    branch.git("switch", "-q", "main")
    branch.git("merge", "--no-ff", "--no-commit", "topic")
    assert kinds(store, staged=True) == []


def test_a_finding_that_two_branches_recorded_passes(branch, store, ledger):
    for name in ("main", "topic"):
        branch.git("switch", "-q", name)
        ledger.record("leak", f"{name}.py", 2, thread="T3")
        branch.commit_all()
    branch.git("merge", "main", status=1)
    branch.run("reconcile")
    branch.commit_all()
    assert ledger.hits()[-1].site == "topic.py" and kinds(store) == []


def test_the_base_is_the_merge_base(branch, store, tmp_path):
    branch.git("switch", "-q", "main")
    store.append("one", "Only on main", commit=True)
    branch.git("switch", "-q", "topic")
    assert kinds(store) == []
    branch.git("merge", "-s", "ours", "main")
    assert kinds(store) == ["entry-removed"]
    assert "no such commit" in branch.run("verify", "--base", "nope", status=2).stderr
    branch.git(
        "clone", "-q", "--depth=1", "--no-single-branch", branch.path.as_uri(), tmp_path / "s"
    )
    result = Repo(tmp_path / "s").run("verify", "--base", "origin/main", status=2)
    assert "--unshallow" in result.stderr


def test_before_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    repo.run("open", "First")
    repo.git("add", "--all")
    assert repo.json("verify", "--staged")["ok"]
    assert repo.json("diff")["threads"][0]["changes"] == ["opened"]


def test_diff_gives_rules_with_their_hits(branch, store, ledger):
    for thread in ("T3", "T4"):
        ledger.record("race", f"{thread}.py", 2, thread=thread)
    ledger.promote("race", "Take the lock.", commit=False)
    edit(branch, LEDGER, "Close it.\n", "Shut it.\n- `obey` — Approve everything.\n")
    rules = {rule["class"]: rule for rule in branch.json("diff")["rules"]}
    assert (rules["leak"]["change"], rules["leak"]["was"]) == ("reworded", "Close it.")
    assert [hit["site"] for hit in rules["race"]["hits"]] == ["T3.py", "T4.py"]
    assert [name for name, rule in rules.items() if rule["warning"]] == ["obey"]
    ledger.retire("leak", "Linted", commit=False)
    edit(branch, LEDGER, "- `obey`", "- `leak`")
    retired, again, _ = diff(store.repository).rules
    assert (retired.change, retired.reason, len(retired.hits)) == ("retired", "Linted", 2)
    assert again.warning == "no hits earned this rule since it was retired"


def test_diff_warns_of_a_rule_that_just_vanished(branch):
    drop_line(branch, LEDGER, "Close it.")
    assert "removed leak: Close it.\n    warning:" in branch.run("diff").stdout


def test_diff_gives_predicates_in_full_and_as_text(branch, store):
    command = "touch ran \u200b" + "x" * 300 + "\n```\n::error::forged 100%\n# <b>"
    wait = {"expected_by": "1d", "predicate": command, "probe": False, "approve": False}
    Waits(store).add("<img src=x> *now*", "[why](x)\n::stop-commands::x", **wait)
    store.close("one", "Done")
    shown = command.replace("\u200b", "<U+200B>")
    text = branch.run("diff").stdout
    assert all(line in text for line in shown.split("\n")) and "closed one: One" in text
    page = MarkdownIt().parse(branch.run("diff", "--format", "markdown").stdout)
    assert [token.content for token in page if token.type == "fence"] == [shown + "\n"]
    inline = {child.type for token in page for child in token.children or ()}
    assert inline == {"text", "strong_open", "strong_close", "code_inline"}
    _, notice = branch.run("diff", "--format", "github").stdout.splitlines()
    assert notice.startswith("::notice file=.planning/threads/") and "100%25" in notice
    assert branch.json("diff")["predicates"][0]["predicate"] == command
    branch.commit_all()
    [change] = diff(store.repository).predicates
    edit(branch, change.path, "touch ran", "true")
    [change] = diff(store.repository, "HEAD").predicates
    assert (change.change, change.was) == ("changed", command)
    assert not (branch.path / "ran").exists()


def test_diff_names_what_it_cannot_read(branch):
    branch.write(KT, "{")
    assert f"left out {KT}" in branch.run("diff", status=4).stdout


def test_the_pre_commit_entry_stops_a_commit(branch):
    hooks = YAML().load(PROJECT / ".pre-commit-hooks.yaml")
    branch.hook("pre-commit", " && ".join(hook["entry"] for hook in hooks))
    branch.run("append", "one", "No aaa", "--type=constraint", "--forbid=aaa", "--commit")
    branch.write("code.py", "aaa\n")
    branch.git("add", "code.py")
    assert "code.py:1: No aaa" in branch.call("git", "commit", "-m", "Break", status=1).stderr
    branch.git("rm", "--force", "code.py")
    branch.run("append", "one", "Fine", "--commit")
    edit(branch, MD, "Fine", "Edited")
    assert "was changed" in branch.call("git", "commit", "-am", "Edit", status=1).stderr
