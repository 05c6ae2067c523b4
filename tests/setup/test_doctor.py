import json
import os
import shutil
import sys

import pytest

from gitthreads import Store
from gitthreads.agents.install.installer import install, uninstall
from gitthreads.ledger import Ledger
from gitthreads.waits import Waits

KT = ".aether/data/threads/KT-001.json"
LEDGER = ".ai-dev-baseline/patterns.md"


@pytest.fixture
def healthy(repo, monkeypatch, built_once):
    """A repository in which nothing is wrong."""
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    store = Store.discover(repo.path)

    def build():
        store.init()
        install("claude", repo.path, mcp=True)
        store.open("Gateway", context="See KT-1, [[Gateway]], TD-042 and #7")
        store.open("Queries", format="kt")
        Ledger.discover(repo.path).record("file-leak", "a.py", 1)

    built_once("healthy", build, repo.path)
    # Its approval holds for one path only.
    Waits(store).add("Export", "needed", expected_by="1d", predicate="false", id="export")
    repo.commit_all()
    return repo


def found(repo, **options):
    """Each finding as one line, leaving out the uncommitted changes that the tests make."""
    findings = Store.discover(repo.path).doctor(**options).findings
    return [f"{f.level} {f.check} {f} => {f.hint}" for f in findings if f.check != "uncommitted"]


def assert_found(repo, *expected, **options):
    lines = found(repo, **options)
    assert len(lines) == len(expected), lines
    for line, parts in zip(lines, expected, strict=True):
        assert all(part in line for part in parts.split(" … ")), line


def edit(repo, name, old, new):
    assert old in repo.read(name)
    repo.write(name, repo.read(name).replace(old, new))


def wait_file(repo, predicate, expected_by="2999-01-01"):
    block = f"what: w\npredicate: {json.dumps(predicate)}\nexpected_by: {expected_by}"
    repo.write(".planning/threads/pulled.md", f"---\n{block}\n---\n# Pulled\n")


def path_with_only(folder, monkeypatch, *programs):
    for program in programs:
        (folder / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder))


def test_a_healthy_repository_has_nothing_to_report_or_fix(healthy):
    assert (
        healthy.run("doctor", "--fix").stdout == "Examined 3 threads and the set-up: all is well.\n"
    )
    assert healthy.git("status", "--porcelain") == ""


def test_a_repository_that_has_not_begun_gets_only_warnings(repo, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert_found(repo, "warning driver", "warning driver")
    assert repo.git("status", "--porcelain") == ""


def test_a_fresh_clone_is_told_what_to_run_and_fix_never_trusts(healthy, tmp_path):
    clone = healthy.clone(tmp_path / "clone")
    said = clone.run("doctor", status=1).stdout
    assert "error: this clone has no merge driver" in said and "hint: run `gitthreads init`" in said
    assert said.endswith("1 error, 1 warning. `--fix` can fix 1.\n")
    report = clone.json("doctor", "--fix")
    assert report["ok"] and [finding["check"] for finding in report["fixed"]] == ["driver"]
    (left,) = report["findings"]
    assert "gitthreads trust export" in left["hint"] and not left["fixable"]


def test_fix_repairs_ignore_rules_attributes_the_index_and_skills(healthy):
    healthy.write(".aether/.gitignore", "data/\n")
    healthy.git("rm", "--quiet", ".gitattributes")
    (healthy.path / ".claude/skills/threads/SKILL.md").unlink()
    edit(healthy, KT, "Queries", "Slow queries")
    assert_found(
        healthy, "error index", "error ignored .aether/.gitignore:1", "error driver", "skills"
    )
    assert len(Store.discover(healthy.path).doctor(fix=True).fixed) == 4
    assert_found(healthy)
    assert not (healthy.path / ".planning/threads/index.json").exists()


def test_an_unreadable_thread_is_named_and_keeps_its_row_in_the_index(healthy):
    healthy.write(KT, "{\n<<<<<<< ours\n")
    expected = (f"error unreadable {KT}:2 … reconcile", "error index … once every thread")
    assert_found(healthy, *expected, fix=True)
    assert "Queries" in healthy.read(".aether/data/threads/index.json")


def test_ids_and_references(healthy):
    healthy.write(".planning/threads/kt-001.md", "# Twin\n\nSee KT-009 and [[gone]].\n")
    healthy.write(".planning/threads/old.md", "# Old\n\nStatus: done\n\nSee KT-008.\n")
    edit(healthy, KT, '"KT-001"', '"KT-002"')
    store = Store.discover(healthy.path)
    store.append("gateway", "It is 30 s")
    store.append("gateway", "It is 35 s", corrects=1)
    gateway = ".planning/threads/gateway.md"
    edit(healthy, gateway, "30 s", "31 s")
    assert "corrects" not in healthy.run("doctor", status=None).stdout  # the link follows an edit
    corrected = next(line for line in healthy.read(gateway).splitlines(True) if "31 s" in line)
    edit(healthy, gateway, corrected, "")
    assert_found(
        healthy,
        f"error ids … same id as {KT}",
        'warning ids … "id" is KT-002',
        "warning references … entry 1 corrects",
        "warning references … KT-009, [[gone]]",
    )


def test_single_ignored_files_and_uncommitted_threads(healthy):
    healthy.git("rm", "--cached", "--quiet", LEDGER)
    healthy.write(".gitignore", "*-draft.md\npatterns.md\n")
    healthy.write(".planning/threads/a-draft.md", "# Draft\n")
    healthy.write(".planning/threads/new.md", "# New\n")
    assert_found(healthy, "error ignored .gitignore:1 … a-draft.md", f".gitignore:2 … {LEDGER}")
    assert "uncommitted changes in 1 thread" in str(
        Store.discover(healthy.path).doctor().findings[-1]
    )


def test_attributes_that_no_other_clone_has(healthy):
    healthy.git("rm", "--cached", "--quiet", ".gitattributes")
    healthy.git("commit", "--quiet", "--message", "Untrack")
    (finding,) = Store.discover(healthy.path).doctor().findings
    assert (finding.check, finding.path) == ("uncommitted", ".gitattributes")


def test_a_sparse_checkout(healthy):
    healthy.git("sparse-checkout", "set", ".planning", ".claude")
    assert_found(healthy, "error sparse … add .aether/data/threads", "error ledger … sparse")


def test_wrong_git_settings_and_a_bypassed_driver(healthy):
    for key, value in {
        "gitthreads.autoCommit": "maybe",
        "gitthreads.format": "xml",
        "gitthreads.auto-commit": "true",
        "merge.gitthreads.driver": "true",
        "user.name": "",
    }.items():
        healthy.git("config", key, value)
    healthy.write(".gitattributes", healthy.read(".gitattributes") + "*.md merge=union\n")
    assert_found(
        healthy,
        "error driver … does not call gitthreads",
        "error settings … 'maybe'",
        "error settings … 'xml'",
        "warning driver … `union`",
        "warning settings … user.name",
        "warning settings … auto-commit is not a setting",
        fix=True,
    )


@pytest.mark.parametrize(
    ("predicate", "deadline", "expected"),
    [
        ("touch ran", "2999-01-01", ["warning waits … not approved"]),
        (" ", "2999-01-01", ["error waits … blank"]),
        ("gitthreads is file-exists:x", "2999-01-01", []),
        ("gitthreads is file-exists:x", "someday", ["snooze pulled", "prompt hook watches only"]),
        ("gitthreads is thread-resolved:gone", "2999-01-01", ["error waits … no thread matches"]),
        ("gitthreads is pr-merged:1", "2999-01-01", ["error waits … needs gh"]),
        ("gh pr view --json a --jq .a", "2999-01-01", ["needs gh", "not approved", "exits 0"]),
    ],
)
def test_waits(healthy, home, monkeypatch, predicate, deadline, expected):
    path_with_only(home, monkeypatch, "git", "gitthreads", "bash", "touch")
    wait_file(healthy, predicate, deadline)
    assert_found(healthy, *expected, fix=True)
    assert not (healthy.path / "ran").exists()


def test_a_broken_ledger_and_agents_toml(healthy):
    edit(healthy, LEDGER, "PR #1", "PR one")
    healthy.write("agents.toml", '[patterns]\nthreshold = "two"\n[reviewers]\nmax_rounds = -1\n')
    assert_found(healthy, f"error ledger {LEDGER}:", "agents.toml:2", "agents.toml:4")
    healthy.write("agents.toml", "[patterns\n")
    healthy.commit_all()
    healthy.git("switch", "--quiet", "--create", "repair")
    edit(healthy, LEDGER, "PR one", "PR #1")
    assert_found(healthy, f"error ledger main:{LEDGER}:", "agents.toml:1", "main:agents.toml:1")


def test_a_rule_that_has_not_landed(healthy):
    Ledger.discover(healthy.path).promote("file-leak", "Close it.", threshold=1, commit=False)
    assert_found(healthy, "warning ledger … 1 rule not yet on the default branch")


def test_fix_removes_a_ledger_lock_only_when_it_is_abandoned(healthy):
    lock = healthy.write(f"{LEDGER}.lock/meta", f"{os.uname().nodename}\t999999999\n").parent
    assert_found(healthy, "warning ledger … could not fix it … s old", fix=True)
    os.utime(lock, (0, 0))
    assert_found(healthy, fix=True)
    assert not lock.exists()


def test_the_program_that_hooks_and_git_would_run(healthy, home, monkeypatch):
    path_with_only(home, monkeypatch, "git")
    assert_found(healthy, "error path … not on the PATH")
    program = home / "gitthreads"
    program.write_text(f"#!{home}/gone/python\n")
    program.chmod(0o755)
    assert_found(healthy, "error path … does not start")
    program.write_text("#!/bin/sh\necho gitthreads 0.0.1\n")
    assert_found(healthy, "warning path … 0.0.1")
    program.unlink()
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{sys.prefix}/bin")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert_found(healthy, "warning path … virtual environment")


@pytest.mark.parametrize(
    ("agent", "old", "new", "expected"),
    [
        ("claude", '"hooks": {', '"hooks": {,', "error hooks .claude/settings.json:2"),
        ("claude", '"hooks": {', '"disableAllHooks": true, "hooks": {', "error … disableAllHooks"),
        ("claude", '"Stop"', '"SessionEnd"', "error hooks … needs Stop"),
        ("claude", '"Edit|Write|NotebookEdit|Bash"', '"Bash"', "error hooks … leaves out Edit"),
        ("claude", "gitthreads hook stop", "true", "warning hooks … lacks 1 hook: stop"),
        ("gemini", "30000", "30", "error hooks … cut off after 0.03 s"),
        ("gemini", "BeforeAgent", "UserPromptSubmit", "error hooks … needs BeforeAgent"),
        (
            "gemini",
            '"SessionStart": [\n      {',
            '"SessionStart": [{"matcher": "startup|resume",',
            "error hooks … never matches",
        ),
    ],
)
def test_broken_hooks(healthy, agent, old, new, expected):
    install(agent, healthy.path)
    edit(healthy, f".{agent}/settings.json", old, new)
    assert_found(healthy, expected, fix=True)


def test_hooks_in_several_files_or_in_none(healthy, home):
    install("claude", user=True)
    assert_found(healthy)
    plugin = {"enabledPlugins": {"gitthreads@gitthreads": True}}
    local = healthy.write(".claude/settings.local.json", json.dumps(plugin))
    assert_found(healthy)
    uninstall("claude", user=True)
    uninstall("claude", healthy.path)
    assert_found(healthy)
    local.unlink()
    assert_found(healthy, "warning hooks … no agent is shown")
    install("agents-md", healthy.path)
    assert_found(healthy)
    install("codex", healthy.path)
    install("codex", user=True)
    assert_found(healthy)


def test_an_edited_skill_is_named_and_never_replaced(healthy):
    healthy.write(".claude/skills/threads/SKILL.md", "mine")
    assert_found(healthy, "warning skills .claude/skills/threads … edited", fix=True)
    assert healthy.read(".claude/skills/threads/SKILL.md") == "mine"


def test_a_server_without_its_extra(healthy, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert_found(healthy, "error mcp .mcp.json … pip install … mcp>=")


def test_a_git_config_that_cannot_be_read_is_not_taken_for_an_empty_one(healthy):
    healthy.write(".git/config", healthy.read(".git/config") + "[broken\n")
    lines = found(healthy)
    assert lines and all("bad config line" in line for line in lines), lines


@pytest.mark.parametrize("path", [KT, LEDGER, ".claude/settings.json"])
def test_a_file_that_cannot_be_read_is_exit_4_and_the_rest_is_still_said(healthy, path):
    healthy.git("config", "gitthreads.format", "xml")
    healthy.run("doctor", status=1)
    healthy.write(path, "{\n<<<<<<< ours\n")
    said = healthy.run("doctor", status=4).stdout
    assert f"error: {path}:" in said and "gitthreads.format" in said
    assert not healthy.json("doctor", status=4)["ok"]


def test_the_lock_of_a_killed_writer_is_found_and_removed(healthy):
    lock = healthy.write(f"{LEDGER}.lock", "")
    assert_found(healthy, "warning ledger … reclaim")
    assert_found(healthy, fix=True)
    assert not lock.exists()


def test_files_that_no_listing_shows(healthy):
    for name in ("a.markdown", "b/KT-009.json", "README.md", "flow.png", "templates/c.markdown"):
        healthy.write(f".planning/threads/{name}", "# A\n")
    healthy.write(".aether/data/threads/notes.md", "# Notes\n")
    assert_found(
        healthy,
        "warning overlooked … a.markdown: is not read … NAME.md",
        "warning overlooked … b/KT-009.json",
        "warning overlooked … notes.md … KT-NUMBER.json",
    )


def test_two_statuses_that_disagree(healthy):
    healthy.write(".planning/threads/a.md", "---\nstatus: done\n---\n# A\n\nStatus: open\n")
    healthy.write(".planning/threads/b.md", "---\nstatus: active\n---\n# B\n\nStatus: open\n")
    assert_found(healthy, "warning status … a.md:6: the status here is open … resolved, counts")
