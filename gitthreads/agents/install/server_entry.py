"""The MCP server's entry in an agent's settings: JSON or TOML.

The TOML table is added and removed as whole lines. tomlkit (0.15) is not safe here: removing a
table drops the comment above the next one, and adding one after dotted keys captures later keys.
"""

import json
import re
import shlex
import sys
import tomllib
from importlib.util import find_spec

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.adapters.base import Adapter
from gitthreads.agents.install.hook_entries import has_hook_entries
from gitthreads.agents.install.instructions import with_block, without_block
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source
from gitthreads.formats.lines import Lines

_MCP_EXTRA = "mcp>=2.4,<3"  # as in pyproject.toml


def can_serve() -> bool:
    return find_spec("mcp") is not None


def install_mcp_command() -> str:
    """The command that adds the extra to this very environment. uv's environments have no pip."""
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", _MCP_EXTRA])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, _MCP_EXTRA])


def find_server(plan: InstallPlan) -> object:
    """The entry named gitthreads, or None. A file without that word is not parsed."""
    name = plan.scope.paths.server
    source = plan.read_text(name)
    if source is None or "gitthreads" not in source.text:
        return None
    if name.endswith(".toml"):
        return _toml_servers(plan, source).get(plan.scope.agent.server_keys[1])
    with plan.editing(name) as settings:
        return settings.get(plan.scope.agent.server_keys, object)


def add_server(plan: InstallPlan) -> None:
    agent, name = plan.scope.agent, plan.scope.paths.server
    if not can_serve():
        plan.warnings.append(f"the MCP server cannot start until you run `{install_mcp_command()}`")
    if (present := find_server(plan)) is not None:
        if present != agent.server_entry():
            plan.warnings.append(f"{plan.scope.shown(name)}: kept your own gitthreads server entry")
        return
    if name.endswith(".toml"):
        _add_table(plan, name)
    else:
        with plan.editing(name) as settings:
            settings.set(agent.server_keys, agent.server_entry())
            settings.details.append("add the MCP server")
    if plan.scope.repository and agent.asks_to_trust_server:
        plan.next_steps.append(f"say yes when {agent.title} asks about the gitthreads MCP server")


def remove_server(plan: InstallPlan) -> None:
    agent, name = plan.scope.agent, plan.scope.paths.server
    present = find_server(plan)
    is_ours = present == agent.server_entry()
    for other in (Scope(each, plan.scope.repository) for each in WITH_HOOKS if each is not agent):
        if present and other.paths.server == name and has_hook_entries(plan, other):
            plan.warnings.append(f"{name}: kept the MCP server, which {other.agent.title} uses too")
            return
    if is_ours and not name.endswith(".toml"):
        with plan.editing(name) as settings:
            settings.remove(agent.server_keys)
            settings.details.append("remove the MCP server")
    elif present is not None and not (is_ours and _remove_table(plan, name)):
        plan.warnings.append(f"{plan.scope.shown(name)}: kept your own gitthreads server entry")


def _table(agent: Adapter) -> list[str]:
    values = (f"{key} = {json.dumps(value)}" for key, value in agent.server_entry().items())
    return [f"[{'.'.join(agent.server_keys)}]", *values]


def _add_table(plan: InstallPlan, name: str) -> None:
    agent, source = plan.scope.agent, plan.read_text(name)
    _toml_servers(plan, source)
    plan.write(name, with_block(source, _table(agent)), "add the MCP server")
    try:
        _toml_servers(plan, plan.read_text(name))
    except FileError as error:
        raise FileError(
            f"{agent.server_keys[0]} is written inline, so a table cannot be added to it",
            path=error.path,
            hint=f"run `{agent.add_server_command}`, and leave out --mcp",
        ) from None


def _remove_table(plan: InstallPlan, name: str) -> bool:
    """Found by its text: the agent could add its own tables between begin and end markers."""
    lines = Lines(plan.read_text(name) or Source(""))
    table = _table(plan.scope.agent)
    for at in range(len(lines.lines)):
        if lines.lines[at : at + len(table)] == table:
            plan.write(name, without_block(lines, at, at + len(table)), "remove the MCP server")
            return True
    return False


def _toml_servers(plan: InstallPlan, source: Source | None) -> dict[str, object]:
    path, key = plan.scope.shown(plan.scope.paths.server), plan.scope.agent.server_keys[0]
    try:
        servers = tomllib.loads(source.text if source else "").get(key, {})
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        cause = f"not valid TOML: {str(error).partition(' (at ')[0]}"
        line = int(place[1]) if place else None
        raise FileError(cause, path=path, line=line, hint="fix it, then try again") from None
    if not isinstance(servers, dict):
        raise FileError(f"{key} must be a table", path=path, hint="fix it, or remove it")
    return servers
