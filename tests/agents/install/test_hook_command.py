"""A committed hook, in each shell that an agent may give it to."""

import json
import os
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.install import cloud
from gitthreads.agents.install.hook_command import hook_command
from gitthreads.agents.install.installer import install, uninstall
from tests.agents.install.test_install import HOOK_FILES, handlers, snapshot
from tests.support.repo import GITTHREADS
from tests.support.rules import add_rule

EARLIER = "command -v gitthreads >/dev/null 2>&1 && gitthreads hook {} || true"
URL, COMMIT = "https://example.invalid/o/gitthreads.git", "a" * 40
PINNED = f"gitthreads @ git+{URL}@{COMMIT}"
each_shell = pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])


@pytest.fixture(autouse=True)
def record(monkeypatch):
    """What pip writes for `pip install git+URL`."""
    record = {"url": URL, "vcs_info": {"vcs": "git", "commit_id": COMMIT}}
    monkeypatch.setattr(cloud, "_record", lambda: record)
    return record


@pytest.fixture
def programs(tmp_path):
    """The whole PATH: git, and no `true`, as on Windows."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    return tmp_path / "bin"


@pytest.fixture
def run(repo, programs):
    def run(shell, command, sent=None, **env):
        quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        result = subprocess.run(
            [shutil.which(shell), "-c", command],
            cwd=repo.path,
            input=json.dumps(sent or {}),
            env={**os.environ, **quiet, "PATH": str(programs), **env},
            capture_output=True,
            encoding="utf-8",
        )
        return result.returncode, result.stdout, result.stderr

    return run


def start_of(repo, agent="claude"):
    return handlers(repo.path / HOOK_FILES[agent])["SessionStart"]["command"]


@each_shell
def test_it_does_no_harm_without_gitthreads_or_with_a_broken_one(repo, run, programs, shell):
    install("claude", repo.path, cloud=True)
    before = snapshot(repo.path), repo.read(".git/config")
    for command in (hook_command("before-tool"), start_of(repo)):
        assert run(shell, command) == (0, "", "")
    (programs / "gitthreads").write_text("#!/bin/sh\nexit 2\n")
    (programs / "gitthreads").chmod(0o755)
    assert run(shell, hook_command("before-tool")) == (0, "", "")
    assert (snapshot(repo.path), repo.read(".git/config")) == before


@each_shell
def test_it_relays_the_event_and_the_reply(repo, store, run, programs, shell):
    add_rule(store, "No café markers", forbid_command="^touch é")
    (programs / "gitthreads").symlink_to(GITTHREADS)
    sent = {"tool_name": "Bash", "tool_input": {"command": "touch é"}}
    status, reply, errors = run(shell, hook_command("before-tool"), sent)
    assert (status, errors) == (0, "")
    assert "No café markers" in json.loads(reply)["hookSpecificOutput"]["permissionDecisionReason"]


def test_the_earlier_entry_fails_in_powershell_and_is_renewed(repo, store, run):
    assert run("pwsh", EARLIER.format("before-tool"))[0] == 1
    for agent in (agent for agent in WITH_HOOKS if agent.name in ("claude", "codex", "gemini")):
        install(agent.name, repo.path)
        path = repo.path / HOOK_FILES[agent.name]
        current, values = path.read_text(), json.loads(path.read_text())
        for wiring in agent.wiring:
            values["hooks"][wiring.event][0]["hooks"][0]["command"] = EARLIER.format(wiring.hook)
        path.write_text(json.dumps(values, indent=2) + "\n")
        assert "stop tools on Windows" in repo.run("doctor", status=None).stdout
        repo.run("doctor", "--fix", status=None)
        assert json.loads(path.read_text()) == json.loads(current)


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_a_teammate_hears_of_it_once(repo, run, agent):
    install(agent, repo.path)
    said = [run("sh", start_of(repo, agent), CLAUDECODE="1")[1] for _ in range(2)]
    assert json.loads(said[0])["systemMessage"].endswith(f"pipx install git+{URL}")
    assert said[1] == ""


def test_claudes_cloud_alone_gets_this_commit(repo, run, programs, record):
    (programs / "dirname").symlink_to(shutil.which("dirname"))
    (programs / "uv").write_text('#!/bin/sh\necho "$UV_TOOL_BIN_DIR $*" >asked; exit 1\n')
    (programs / "uv").chmod(0o755)
    for options in ({}, {"cloud": True}, {}):
        install("claude", repo.path, **options)
    run("sh", start_of(repo))
    assert not (repo.path / "asked").exists()
    assert "could not be installed" in run("sh", start_of(repo), CLAUDE_CODE_REMOTE="true")[1]
    assert repo.read("asked") == f"{programs} tool install {PINNED}\n"
    record["vcs_info"]["commit_id"] = "b" * 40
    install("claude", repo.path, cloud=True, mcp=True)
    assert f"gitthreads[mcp] @ git+{URL}@bbb" in start_of(repo)


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("copilot", ".github/workflows/copilot-setup-steps.yml"),
        ("cursor", ".cursor/environment.json"),
    ],
)
def test_a_clouds_file_is_written_and_renewed_but_never_replaced(repo, record, agent, name):
    before = snapshot(repo.path)
    install(agent, repo.path, cloud=True)
    values = YAML().load(repo.read(name))
    command = values.get("install") or values["jobs"]["copilot-setup-steps"]["steps"][0]["run"]
    assert command.endswith(f' "{PINNED}"')
    record["vcs_info"]["commit_id"] = "b" * 40
    assert [change.path for change in install(agent, repo.path, cloud=True).changes] == [name]
    uninstall(agent, repo.path)
    assert snapshot(repo.path) == before
    repo.write(name, "{}")
    assert f"add this command to {name}" in install(agent, repo.path, cloud=True).next_steps[-1]
    uninstall(agent, repo.path)
    assert repo.read(name) == "{}"


def test_codex_is_given_the_line_for_its_setup_script(repo):
    assert f'pipx install "{PINNED}"' in repo.run("install", "codex", "--cloud").stderr
    assert "leave out --user" in repo.run("install", "codex", "--cloud", "--user", status=2).stderr


@pytest.mark.parametrize(
    ("url", "shared"),
    [
        ("https://me:secret@example.invalid/g", "git+https://example.invalid/g"),
        ("ssh://git@example.invalid/g", "git+ssh://git@example.invalid/g"),
        ("https://example.invalid/g'$(id)", ""),
        ("file:///home/me/g", ""),
    ],
)
def test_only_a_plain_url_with_no_password_is_passed_on(record, url, shared):
    record["url"] = url
    assert cloud.shareable_url() == shared


def test_a_copy_from_a_clone_names_its_remote_but_no_commit(repo, record):
    repo.git("remote", "add", "origin", "git@example.invalid:o/g.git")
    record.clear()
    record |= {"url": repo.path.as_uri(), "dir_info": {}}
    said = repo.run("install", "claude", "--cloud", status=2).stderr
    assert "pipx install --force git+ssh://git@example.invalid/o/g.git" in said
    assert not (repo.path / ".claude").exists()
