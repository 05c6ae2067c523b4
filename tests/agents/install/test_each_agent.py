"""What is particular to one agent."""

import json
import shutil

import pytest

from gitthreads import FileError, Store
from gitthreads.agents.adapters import ADAPTERS, WITH_HOOKS
from gitthreads.agents.install.hook_command import hook_command
from gitthreads.agents.install.installer import install, run_steps, uninstall
from gitthreads.agents.install.scope import Scope
from tests.agents.install.test_install import HOOK_FILES, snapshot


def findings(folder):
    found = Store.discover(folder).doctor().findings
    return [f"{each} => {each.hint}" for each in found if each.check in ("hooks", "skills")]


@pytest.mark.parametrize("command", [hook_command("warn"), "nice gitthreads hook warn"])
def test_a_call_of_warn_is_named_and_not_doubled(repo, command):
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}
    settings = repo.write(HOOK_FILES["claude"], json.dumps({"hooks": hooks}))
    assert "hook prompt" in install("claude", repo.path).warnings[0]
    assert "hook prompt" not in settings.read_text()
    assert "recalls no threads" in findings(repo.path)[0]
    uninstall("claude", repo.path)
    install("claude", repo.path)
    assert (findings(repo.path) == []) == (command == hook_command("warn"))


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_a_server_entry_that_differs_from_ours_is_kept_and_named(repo, agent):
    name = ADAPTERS[agent].project_paths().server
    toml = '[mcp_servers.gitthreads]\ncommand = "gitthreads"\nargs = ["mcp"]\n'
    entry = {"mcpServers": {"gitthreads": {"command": "gitthreads", "args": ["mcp"]}}}
    text = toml if name.endswith(".toml") else json.dumps(entry)
    repo.write(name, text)
    assert "kept your own" in install(agent, repo.path, mcp=True).warnings[0]
    assert "kept your own" in uninstall(agent, repo.path).warnings[0]
    assert repo.read(name) == text


@pytest.mark.parametrize("agent", [agent.name for agent in WITH_HOOKS])
def test_a_subfolder_where_no_hook_would_run_is_named(repo, agent):
    said = " ".join(install(agent, repo.path).next_steps)
    folder = repo.write("api/main.py", "").parent
    is_affected = agent in ("claude", "gemini")
    assert (f"install {agent} --user" in said) == is_affected
    assert ["started in api" in each for each in findings(folder)] == [True] * is_affected
    if is_affected:
        install(agent, user=True)
        assert findings(folder) == []


@pytest.mark.parametrize("user", [False, True])
@pytest.mark.parametrize("order", [("codex", "gemini"), ("gemini", "codex")])
def test_gemini_finds_each_skill_once_beside_codex(repo, home, order, user):
    root = home if user else repo.path
    states = []
    for agent in order:
        states.append(snapshot(root))
        install(agent, repo.path, user=user)
    assert (root / ".agents/skills/threads").is_dir() and not (root / ".gemini/skills").exists()
    assert json.loads((root / HOOK_FILES["gemini"]).read_text())["skills"]["disabled"] == ["thread"]
    assert findings(repo.path) == []
    for agent in reversed(order):
        uninstall(agent, repo.path, user=user)
        assert snapshot(root) == states.pop()


def test_codex_is_told_when_to_write(repo, home):
    repo.write("AGENTS.override.md", "Mine\n")
    install("codex", repo.path)
    assert "dead-end" in repo.read("AGENTS.md") and "dead-end" in repo.read("AGENTS.override.md")
    (repo.path / "AGENTS.md").unlink()
    assert "tells Codex when to write" in findings(repo.path)[0]
    uninstall("codex", repo.path)
    assert repo.read("AGENTS.override.md") == "Mine\n"
    install("codex", user=True)
    assert "dead-end" in (home / ".codex/AGENTS.md").read_text()


@pytest.mark.parametrize("order", [("codex", "agents-md"), ("agents-md", "codex")])
@pytest.mark.parametrize("step", [1, -1])
def test_the_block_stays_while_either_needs_it(repo, order, step):
    for target in order:
        install(target, repo.path)
    for target in order[::step]:
        assert repo.read("AGENTS.md").count("gitthreads:begin") == 1
        uninstall(target, repo.path)
    assert not (repo.path / "AGENTS.md").exists()


@pytest.mark.parametrize("user", [False, True])
def test_opencode_comes_and_goes(repo, home, store, user):
    root, folder = (home, ".config/opencode") if user else (repo.path, ".opencode")
    store.open("Gateway")
    before = snapshot(root)
    install("opencode", repo.path, user=user, mcp=True)
    assert (root / folder / "plugins/gitthreads.js").is_file() and findings(repo.path) == []
    server = json.loads((root / folder / "opencode.json").read_text())["mcp"]["gitthreads"]
    assert server["command"] == ["gitthreads", "mcp"]
    assert install("opencode", repo.path, user=user, mcp=True) == ([], [], [])
    uninstall("opencode", repo.path, user=user)
    assert snapshot(root) == before


def test_the_opencode_plugin_relays_the_hooks_or_does_nothing(repo, store, home):
    install("opencode", repo.path)
    store.open("Gateway")
    repo.write("plugin.mjs", repo.read(".opencode/plugins/gitthreads.js"))
    script = """
        import plugin from "./plugin.mjs"
        const hooks = await plugin.server({ directory: process.cwd() })
        const output = { system: [], output: "" }
        await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, output)
        const edit = { tool: "edit", sessionID: "s", args: { filePath: "a" } }
        for (let count = 0; count < 4; count++) await hooks["tool.execute.after"](edit, output)
        console.log(output.system.join() + output.output)
    """
    node = (shutil.which("node"), "--input-type=module", "-e", script)
    said = repo.call(*node).stdout
    assert "gateway" in said and said.count("dead ends") == 1
    assert repo.call(*node, env={"PATH": str(home)}).stdout == "\n"


def test_a_file_that_the_agent_rewrites_meanwhile_is_not_overwritten(repo, store):
    def step(plan):
        plan.write("first", b"ours")
        plan.write("settings", b"ours")
        repo.write("settings", "theirs")

    with pytest.raises(FileError, match="settings"):
        run_steps(Scope(ADAPTERS["claude"], store.repository), [step])
    assert repo.read("settings") == "theirs" and not (repo.path / "first").exists()


@pytest.mark.parametrize("order", [("codex", "claude"), ("claude", "codex")])
def test_skills_shared_through_a_link_stay_until_both_agents_go(repo, order):
    repo.write(".agents/skills/.keep", "")
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    for agent in order:
        repo.run("install", agent)
    for agent, left in zip(order, (2, 0), strict=True):
        repo.run("uninstall", agent)
        assert len(list(repo.path.glob(".agents/skills/*/SKILL.md"))) == left
