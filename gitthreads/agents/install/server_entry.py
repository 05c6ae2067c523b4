"""The MCP server's entry in an agent's settings: JSON for most, TOML for Codex.

The TOML table is added and removed as whole lines. tomlkit (0.15) is not safe here: removing a
table drops the comment above the next one, and adding one after dotted keys captures later keys.
"""

import re
import shlex
import sys
import tomllib
from importlib.util import find_spec

from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.text_blocks import with_block, without_block
from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source
from gitthreads.formats.lines import Lines

_MCP_EXTRA = "mcp>=2.4,<3"  # as in pyproject.toml
_SERVER = {"command": "gitthreads", "args": ["mcp"]}
_KEYS = ("mcpServers", "gitthreads")
_TABLE = ["[mcp_servers.gitthreads]", 'command = "gitthreads"', 'args = ["mcp"]']
# Codex and Gemini CLI keep a seat's name from a server unless its entry asks for it.
_PASS_SEAT: dict[str, dict[str, object]] = {
    "codex": {"env_vars": ["GITTHREADS_AUTHOR"]},
    "gemini": {"env": {"GITTHREADS_AUTHOR": "${GITTHREADS_AUTHOR:-}"}},
}
_PASS_SEAT_LINE = 'env_vars = ["GITTHREADS_AUTHOR"]'


def can_serve() -> bool:
    return find_spec("mcp") is not None


def install_mcp_command() -> str:
    """The command that adds the extra to this very environment. uv's environments have no pip."""
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", _MCP_EXTRA])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, _MCP_EXTRA])


def find_server(plan: InstallPlan) -> object:
    """The entry named gitthreads, or None. A file without that word is not parsed."""
    name = plan.scope.server_file
    source = plan.read_text(name)
    if source is None or "gitthreads" not in source.text:
        return None
    if name.endswith(".toml"):
        return _toml_servers(plan, source).get("gitthreads")
    with plan.editing(name) as settings:
        return settings.get(_entry(plan)[0], object)


def add_server(plan: InstallPlan) -> None:
    name = plan.scope.server_file
    if not can_serve():
        plan.warnings.append(f"the MCP server cannot start until you run `{install_mcp_command()}`")
    if (present := find_server(plan)) is not None:
        if present != _entry(plan)[1] and not is_outdated(plan, present):
            plan.warnings.append(f"{plan.scope.shown(name)}: kept your own gitthreads server entry")
        return
    if name.endswith(".toml"):
        _add_table(plan, name)
    else:
        with plan.editing(name) as settings:
            settings.set(*_entry(plan))
            settings.details.append("add the MCP server")
    if plan.scope.repository and plan.scope.agent.name != "opencode":
        plan.next_steps.append(f"trust the project's MCP server when {plan.scope.agent.title} asks")


def remove_server(plan: InstallPlan) -> None:
    name = plan.scope.server_file
    present = find_server(plan)
    is_ours = present == _entry(plan)[1] or is_outdated(plan, present)
    if is_ours and not name.endswith(".toml"):
        with plan.editing(name) as settings:
            settings.remove(_entry(plan)[0])
            settings.details.append("remove the MCP server")
    elif present is not None and not (is_ours and _remove_table(plan, name)):
        plan.warnings.append(f"{plan.scope.shown(name)}: kept your own gitthreads server entry")


def is_outdated(plan: InstallPlan, present: object) -> bool:
    """Whether the entry is ours, from a release that did not pass on the seat's name."""
    return present == _SERVER and plan.scope.agent.name in _PASS_SEAT


def upgrade_server(plan: InstallPlan) -> None:
    if not is_outdated(plan, find_server(plan)):
        return
    name, detail = plan.scope.server_file, "pass a seat's name to the MCP server"
    if not name.endswith(".toml"):
        with plan.editing(name) as settings:
            settings.set(*_entry(plan))
            settings.details.append(detail)
        return
    source = plan.read_text(name) or Source("")
    table = r"(\r?\n)".join(map(re.escape, _TABLE))
    text, count = re.subn(table, rf"\g<0>\1{_PASS_SEAT_LINE}", source.text, count=1)
    if count:
        plan.write(name, source.encode(text), detail)
    else:
        hint = f"add `{_PASS_SEAT_LINE}` to your gitthreads server entry, for seats"
        plan.warnings.append(f"{plan.scope.shown(name)}: {hint}")


def _entry(plan: InstallPlan) -> tuple[tuple[str, str], object]:
    """Where the entry goes in JSON settings, and its value."""
    if plan.scope.agent.name == "opencode":
        return ("mcp", "gitthreads"), {"type": "local", "command": ["gitthreads", "mcp"]}
    return _KEYS, {**_SERVER, **_PASS_SEAT.get(plan.scope.agent.name, {})}


def _add_table(plan: InstallPlan, name: str) -> None:
    source = plan.read_text(name)
    _toml_servers(plan, source)
    plan.write(name, with_block(source, [*_TABLE, _PASS_SEAT_LINE]), "add the MCP server")
    try:
        _toml_servers(plan, plan.read_text(name))
    except FileError as error:
        raise FileError(
            "mcp_servers is written inline, so a table cannot be added to it",
            path=error.path,
            hint="run `codex mcp add gitthreads -- gitthreads mcp`, and leave out --mcp",
        ) from None


def _remove_table(plan: InstallPlan, name: str) -> bool:
    """Found by its text: Codex could add its own tables between begin and end markers."""
    lines = Lines(plan.read_text(name) or Source(""))
    for at in range(len(lines.lines)):
        if lines.lines[at : at + len(_TABLE)] == _TABLE:
            end = at + len(_TABLE)
            end += lines.lines[end : end + 1] == [_PASS_SEAT_LINE]
            plan.write(name, without_block(lines, at, end), "remove the MCP server")
            return True
    return False


def _toml_servers(plan: InstallPlan, source: Source | None) -> dict[str, object]:
    path = plan.scope.shown(plan.scope.server_file)
    try:
        servers = tomllib.loads(source.text if source else "").get("mcp_servers", {})
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        cause = f"not valid TOML: {str(error).partition(' (at ')[0]}"
        line = int(place[1]) if place else None
        raise FileError(cause, path=path, line=line, hint="fix it, then try again") from None
    if not isinstance(servers, dict):
        raise FileError("mcp_servers must be a table", path=path, hint="fix it, or remove it")
    return servers
