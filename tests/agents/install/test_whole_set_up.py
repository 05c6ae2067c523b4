"""`install` with no name, and with the optional features."""

import json
import re
import shutil

import pytest

from gitthreads.agents.install.installer import install, uninstall
from tests.agents.install.test_each_agent import findings
from tests.agents.install.test_install import snapshot


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The whole PATH, with no agent on it."""
    (tmp_path / "bin").mkdir()
    for name in ("git", "gitthreads"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


def skills(folder):
    return {path.parent.name for path in folder.glob("skills/*/SKILL.md")}


def test_it_finds_the_agents_of_the_repository_and_the_user(repo, home, programs):
    repo.write("CLAUDE.md", "")
    repo.write(".github/workflows/ci.yml", "")
    (home / ".cursor").mkdir()
    (programs / "codex").symlink_to(programs / "git")
    before = snapshot(repo.path)
    assert repo.json("install", "--dry-run")["agents"] == ["claude", "codex", "cursor"]
    assert snapshot(repo.path) == before
    assert "Setting up Claude Code, Codex, Cursor." in repo.run("install").stdout
    assert "merge=gitthreads" in repo.read(".gitattributes") and findings(repo.path) == []
    again = repo.json("install")
    assert again["changes"] == again["init"]["changes"] == []
    assert repo.json("install", "--user")["agents"] == ["codex", "cursor"]


def test_only_an_agent_with_a_cloud_is_prepared_for_one(repo, programs):
    repo.write("GEMINI.md", "")
    assert "cloud" not in repo.run("install", "--cloud").stderr


def test_with_no_agent_it_writes_the_block(repo, programs):
    assert "found no agent" in repo.run("install", "--user", status=2).stderr
    assert repo.json("install")["agents"] == ["agents-md"]
    assert "gitthreads surface" in repo.read("AGENTS.md")


def test_one_broken_file_stops_it_before_any_change(repo, programs):
    repo.write("CLAUDE.md", "")
    repo.write(".gemini/settings.json", "{")
    before = snapshot(repo.path)
    repo.run("install", status=4)
    assert snapshot(repo.path) == before


def test_features_come_on_request_and_stay(repo):
    folder = repo.path / ".claude"
    repo.run("install", "claude", "--mcp")
    assert skills(folder) == {"thread", "threads"}
    assert not {"inbox", "mcp__gitthreads__read_ledger"} & set(
        re.findall(r"\w+", repo.read(".claude/settings.json"))
    )
    assert "use watch or review" in repo.run("install", "claude", "--with=wach", status=2).stderr
    repo.run("install", "claude", "--with", "watch,review")
    assert len(skills(folder)) == 4
    assert {"inbox", "mcp__gitthreads__read_ledger"} < set(
        re.findall(r"\w+", repo.read(".claude/settings.json"))
    )
    # As an earlier release left it, with the skills and no note of the features.
    manifest = json.loads(repo.read(".claude/gitthreads-files.json"))
    del manifest["with"]
    repo.write(".claude/gitthreads-files.json", json.dumps(manifest))
    assert install("claude", repo.path).changes == []
    uninstall("claude", repo.path)
    assert not folder.exists()


def test_cursor_has_its_own_skills_only_while_it_can_read_no_others(repo):
    install("cursor", repo.path, features=["watch"])
    install("claude", repo.path)
    assert skills(repo.path / ".cursor") == {"watch"}
    uninstall("claude", repo.path)
    assert skills(repo.path / ".cursor") == {"thread", "threads", "watch"}


def test_the_server_stays_while_claude_or_copilot_reads_its_file(repo):
    for agent in ("claude", "copilot"):
        install(agent, repo.path, mcp=True)
    assert "Claude Code uses too" in uninstall("copilot", repo.path).warnings[0]
    assert "gitthreads" in repo.read(".mcp.json")
    uninstall("claude", repo.path)
    assert not (repo.path / ".mcp.json").exists()


def test_geminis_skills_are_in_the_project_or_the_home(repo, home):
    install("gemini", user=True)
    assert "install gemini --user` here" in install("gemini", repo.path).warnings[0]
    for folder in (repo.path, None):
        install("gemini", folder, user=True)
        assert not skills(home / ".gemini") and not (home / ".gemini/commands").exists()
    assert (home / ".gemini/policies/gitthreads.toml").exists() and findings(repo.path) == []
