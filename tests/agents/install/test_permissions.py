import asyncio
import json
import tomllib

import pytest

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.adapters.base import ALLOWED_COMMANDS, ALLOWED_TOOLS
from gitthreads.agents.install.hook_command import hook_command
from gitthreads.agents.install.installer import install, uninstall
from gitthreads.agents.install.manifest import FEATURES, allowed_with, record
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.agents.mcp.server import build_server
from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import ALIASES, SECTIONS
from gitthreads.git.repository import Repository
from gitthreads.waits import Waits

EVERYTHING = allowed_with(set(FEATURES))
# Each allowed command, with words that make it do its work. A new one must be added here too.
USES = {
    **dict.fromkeys(["surface", "roster"], ()),
    "inbox": ("--as=me",),
    "ack": ("1234567", "--as=me"),
    **dict.fromkeys(["show", "status", "search", "recall", "log", "resume", "route"], ("late",)),
    "list": ("--everywhere",),
    **dict.fromkeys(["rules", "lint"], ()),
    "why": ("README.md",),
    "suggest-close": ("--phase=1",),
    "open": ("Another",),
    "append": ("late", "text"),
    "retire": ("late", "1", "--reason=no"),
    "edit": ("late", "--tag=x"),
    "snooze": ("late", "2021-01-01"),
    "close": ("late", "--resolution=done"),
    "reopen": ("late", "--reason=no"),
}
# A new flag belongs here only if it runs nothing, approves nothing and names no file to write.
HARMLESS_FLAGS = """
    -h --help --json --author --commit --no-commit --allow-secret --context --tag --untag --id
    --format --type --done --corrects --confirms --file --answers --all --open --active --resolved
    --status --ref --owner --stale --everywhere --at --last --note --limit --since --title
    --resolution --reason --learn --duplicate-of --phase --as --applies-to --forbid
    --forbid-command --no-edit --requires --base --staged --history --rules --private --personal
"""


@pytest.mark.parametrize("name", EVERYTHING.commands)
def test_an_allowed_command_is_about_threads_and_has_only_harmless_flags(name):
    name = ALIASES.get(name, name)
    assert name in {
        *SECTIONS["Threads"],
        *SECTIONS["Rules"],
        "surface",
        "route",
        "snooze",
        "inbox",
        "ack",
        "roster",
    }
    parser = build_parser(name)
    assert not parser.subcommands
    assert set(parser._option_string_actions) <= set(HARMLESS_FLAGS.split())


def test_no_allowed_command_runs_or_approves_a_predicate(repo, store):
    assert set(USES) == set(EVERYTHING.commands)
    waits, options = Waits(store), {"expected_by": "2020-01-01", "probe": False}
    waits.add("late", "why", id="late", predicate="touch ran; false", **options)
    waits.add("theirs", "why", predicate="touch theirs; false", approve=False, **options)
    for name, words in USES.items():
        assert repo.run(name, *words, status=None).returncode != 2
    for words in ("check", "trust --yes", "help check", "wait late"):
        repo.run("route", words, status=None)
    assert not (repo.path / "ran").exists() and not waits.is_trusted("touch theirs; false")
    waits.trust("touch ran; false")
    repo.run("check", status=None)
    assert (repo.path / "ran").exists()


def test_no_allowed_tool_reaches_outside_the_threads():
    tools = {tool.name: tool for tool in asyncio.run(build_server().list_tools())}
    assert not any(tools[name].annotations.open_world_hint for name in EVERYTHING.tools)
    assert tools["check_waits"].annotations.open_world_hint


@pytest.mark.parametrize(
    ("agent", "section", "key", "append", "tool"),
    [
        ("claude", "permissions", "allow", "Bash(gitthreads append *)", "mcp__gitthreads__recall"),
    ],
)
def test_any_clone_takes_back_only_ours(repo, tmp_path, agent, section, key, append, tool):
    name, before = f".{agent}/settings.json", {section: {key: ["theirs", append]}}
    repo.write(name, json.dumps(before))
    assert "without asking" in " ".join(install(agent, repo.path).next_steps)
    assert tool not in repo.read(name)
    install(agent, repo.path, mcp=True)
    install(agent, repo.path)
    rules = json.loads(repo.read(name))[section][key]
    assert tool in rules and len(rules) == 1 + len(ALLOWED_COMMANDS) + len(ALLOWED_TOOLS)
    repo.commit_all()
    other = repo.clone(tmp_path / "other")
    uninstall(agent, other.path)
    assert json.loads(other.read(name)) == before


def test_gemini_is_given_no_list_that_would_deny_every_other_command(repo, home):
    ours = ["run_shell_command(gitthreads list)"]
    repo.write(".gemini/settings.json", json.dumps({"tools": {"allowed": ["theirs", *ours]}}))
    plan = InstallPlan(Scope(ADAPTERS["gemini"], Repository.discover(repo.path)))
    record(plan, plan.scope, "settings", {"tools.allowed": ours})
    plan.apply()
    [step] = [step for step in install("gemini", repo.path).next_steps if "asks" in step]
    repo.call("sh", "-c", step.split("`")[1])
    assert "gitthreads append" in (home / ".gemini/policies/gitthreads.toml").read_text()
    assert json.loads(repo.read(".gemini/settings.json"))["tools"] == {"allowed": ["theirs"]}


def test_install_widens_the_gate_to_edits(repo):
    old = {"matcher": "Bash", "hooks": [{"type": "command", "command": hook_command("gate-pr")}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [old]}}))
    install("claude", repo.path)
    [new] = json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert "Edit" in new["matcher"] and new["hooks"][0]["command"] == hook_command("before-tool")


def test_gemini_gets_a_policy_in_the_home_and_no_redirection(home):
    assert "without asking" in " ".join(install("gemini", user=True).next_steps)
    shell, *_ = tomllib.loads((home / ".gemini/policies/gitthreads.toml").read_text())["rule"]
    assert "gitthreads append" in shell["commandPrefix"] and "allowRedirection" not in shell
    assert "tools" not in json.loads((home / ".gemini/settings.json").read_text())


def test_claude_asks_before_a_commit_or_a_secret(repo):
    install("claude", repo.path)
    asking = json.loads(repo.read(".claude/settings.json"))["permissions"]["ask"]
    assert asking == [
        f"Bash(gitthreads *--{flag}*)" for flag in ("commit", "allow-secret", "personal")
    ]
