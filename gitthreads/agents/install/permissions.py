"""Letting an agent read and write threads without asking."""

import json

from gitthreads.agents.install.manifest import record, recorded
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scopes import Scope

# A rule cannot leave out a flag, so a command is here only if none of its flags runs or approves
# a command, or writes elsewhere. That rules out `add` (--predicate) and `handoff` (--check).
ALLOWED_COMMANDS = (
    *("list", "show", "status", "search", "recall", "why", "log", "surface", "suggest-close"),
    *("open", "append", "resume", "edit", "close", "reopen", "snooze", "route"),
    *("inbox", "ack", "roster"),
)
ALLOWED_TOOLS = (
    *("list_threads", "read_thread", "search_threads", "recall", "why", "read_log"),
    *("get_handoff", "read_ledger"),
    *("open_thread", "append_entry", "edit_thread", "close_thread", "reopen_thread"),
)
# For each agent: the list in its settings, and how that names a command and an MCP tool.
_RULES = {
    "claude": ("permissions.allow", "Bash(gitthreads {} *)", "mcp__gitthreads__{}"),
    "gemini": ("tools.allowed", "run_shell_command(gitthreads {})", "mcp_gitthreads_{}"),
}
_NOTE = (
    "{} now runs these without asking: gitthreads "
    + ", ".join(ALLOWED_COMMANDS)
    + ". What runs or approves a command, such as add, check and trust, still asks"
)


def add_permissions(plan: InstallPlan, *, tools: bool) -> None:
    scope = plan.scope
    if scope.agent.name not in _RULES:  # Codex and OpenCode do not ask
        return
    key, command, tool = _RULES[scope.agent.name]
    if uses_policy_file(scope):
        is_new = any(change.path.endswith("/gitthreads.toml") for change in plan.result().changes)
    else:
        rules = list(map(command.format, ALLOWED_COMMANDS))
        if tools:
            rules += map(tool.format, ALLOWED_TOOLS)
        is_new = keep_in_list(plan, scope, key, rules, "permission")
    if is_new:
        plan.next_steps.append(_NOTE.format(scope.agent.title))


def remove_permissions(plan: InstallPlan) -> None:
    if plan.scope.agent.name in _RULES:
        keep_in_list(plan, plan.scope, _RULES[plan.scope.agent.name][0], [], "permission")


def uses_policy_file(scope: Scope) -> bool:
    """Gemini CLI prefers policies to `tools.allowed`, but reads none from a project."""
    return scope.agent.name == "gemini" and not scope.repository


def policy_file() -> bytes:
    # Without allowRedirection, which would let `gitthreads show ID > FILE` overwrite any file.
    commands = [f"gitthreads {name}" for name in ALLOWED_COMMANDS]
    rules = [
        {"toolName": "run_shell_command", "commandPrefix": commands},
        {"mcpName": "gitthreads", "toolName": ALLOWED_TOOLS},
    ]
    lines = ["# Lets Gemini CLI read and write threads without asking."]
    for rule in rules:
        fields = {**rule, "decision": "allow", "priority": 1}  # any rule of the user's wins
        lines += ["", "[[rule]]", *(f"{k} = {json.dumps(v)}" for k, v in fields.items())]
    return "\n".join([*lines, ""]).encode()


def keep_in_list(plan: InstallPlan, scope: Scope, key: str, wanted: list[str], noun: str) -> bool:
    """Make `wanted` our items in a list of settings, and say whether any was added.

    An item that was there already stays the user's.
    """
    lists, keys = recorded(plan, scope, "settings"), tuple(key.split("."))
    ours = lists.get(key, [])
    if not ours and not wanted:
        return False
    with plan.editing(scope.hooks_file, scope) as settings:
        present = settings.get(keys, list) or []
        added = [item for item in wanted if item not in present]
        dropped = [item for item in present if item in ours and item not in wanted]
        for item in added:
            settings.append(keys, item)
        for item in reversed(dropped):
            settings.remove((*keys, settings.get(keys, list).index(item)))
        settings.describe("add", len(added), noun)
        settings.describe("remove", len(dropped), noun)
    lists = {**lists, key: [item for item in wanted if item in ours or item in added]}
    record(plan, scope, "settings", {name: items for name, items in lists.items() if items})
    return bool(added)
