"""The MCP server's entry in an agent's settings: JSON for most, TOML for Codex.

The TOML table is added and removed as whole lines. tomlkit (0.15) is not safe here: removing a
table drops the comment above the next one, and adding one after dotted keys captures later keys.
"""

import re
import tomllib
from importlib.util import find_spec

from gitthreads.agents.install.plan import Plan
from gitthreads.agents.install.text_blocks import appended, without
from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source
from gitthreads.formats.markdown.lines import Lines

GET_THE_EXTRA = "pip install 'gitthreads[mcp]'"
_SERVER = {"command": "gitthreads", "args": ["mcp"]}
_KEYS = ("mcpServers", "gitthreads")
_TABLE = ["[mcp_servers.gitthreads]", 'command = "gitthreads"', 'args = ["mcp"]']


def can_serve() -> bool:
    return find_spec("mcp") is not None


def find_server(plan: Plan) -> object:
    """The entry named gitthreads, or None. A file that never says the word is not parsed."""
    name = plan.site.server_file
    source = plan.read_text(name)
    if source is None or "gitthreads" not in source.text:
        return None
    if name.endswith(".toml"):
        return _toml_servers(plan, source).get("gitthreads")
    with plan.editing(name) as settings:
        return settings.get(_KEYS, object)


def add_server(plan: Plan) -> None:
    name = plan.site.server_file
    if not can_serve():
        plan.warnings.append(f"the MCP server cannot start until you run `{GET_THE_EXTRA}`")
    if (present := find_server(plan)) is not None:
        if present != _SERVER:
            plan.warnings.append(f"{plan.site.shown(name)}: kept your own gitthreads server entry")
        return
    if name.endswith(".toml"):
        _add_table(plan, name)
    else:
        with plan.editing(name) as settings:
            settings.set(_KEYS, _SERVER)
            settings.details.append("add the MCP server")
    if plan.site.repository:
        plan.next_steps.append(f"trust the project's MCP server when {plan.site.agent.title} asks")


def remove_server(plan: Plan) -> None:
    name = plan.site.server_file
    present = find_server(plan)
    if present == _SERVER and not name.endswith(".toml"):
        with plan.editing(name) as settings:
            settings.remove(_KEYS)
            settings.details.append("remove the MCP server")
    elif present is not None and not (present == _SERVER and _remove_table(plan, name)):
        plan.warnings.append(f"{plan.site.shown(name)}: kept your own gitthreads server entry")


def _add_table(plan: Plan, name: str) -> None:
    source = plan.read_text(name)
    _toml_servers(plan, source)
    plan.write(name, appended(source, _TABLE), "add the MCP server")
    try:
        _toml_servers(plan, plan.read_text(name))
    except FileError as error:
        raise FileError(
            "mcp_servers is written inline, so a table cannot be added to it",
            path=error.path,
            hint="run `codex mcp add gitthreads -- gitthreads mcp`, and leave out --mcp",
        ) from None


def _remove_table(plan: Plan, name: str) -> bool:
    """No markers: Codex adds its own tables at the end, and could put them between two."""
    lines = Lines(plan.read_text(name) or Source(""))
    for at in range(len(lines.lines)):
        if lines.lines[at : at + len(_TABLE)] == _TABLE:
            plan.write(name, without(lines, at, at + len(_TABLE)), "remove the MCP server")
            return True
    return False


def _toml_servers(plan: Plan, source: Source | None) -> dict[str, object]:
    path = plan.site.shown(plan.site.server_file)
    try:
        servers = tomllib.loads(source.text if source else "").get("mcp_servers", {})
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        cause = f"not valid TOML: {str(error).partition(' (at ')[0]}"
        line = int(place[1]) if place else None
        raise FileError(cause, path=path, line=line, hint="mend it, then try again") from None
    if not isinstance(servers, dict):
        raise FileError("mcp_servers must be a table", path=path, hint="mend it, or remove it")
    return servers
