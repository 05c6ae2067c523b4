"""The `mcp` command."""

from gitthreads.agents.install.server_entry import install_mcp_command
from gitthreads.cli.asking import can_prompt
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark
from gitthreads.errors import UsageError


def declare(parser: Parser) -> None:
    parser.runs(_serve, "mcp", "install claude --mcp", json=False)


def _serve(_: Arguments) -> int:
    try:
        from gitthreads.agents.mcp.server import build_server
    except ImportError as error:
        raise UsageError(
            f"the MCP server needs the mcp extra ({error})", hint=f"run `{install_mcp_command()}`"
        ) from error
    if can_prompt():
        remark("waiting for an MCP client on standard input; Ctrl-D ends it", "note")
    build_server().run()
    return 0
