"""Reading a tool's arguments as models write them."""

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError

from gitthreads.config.agent import mcp_client


class LenientServer(MCPServer):
    """Takes null for an argument left out and "x,y" for tags, and words its refusals plainly."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        given = {key: value for key, value in arguments.items() if value is not None}
        for key in ("tags", "untags"):
            tags = given.get(key)
            if isinstance(tags, str) and not tags.lstrip().startswith("["):  # the SDK reads JSON
                given[key] = [tag.strip() for tag in tags.split(",") if tag.strip()]
        client = mcp_client.set(_client_of(context))
        try:
            return await super().call_tool(name, given, context)
        except ToolError as error:
            if type(error) is not ToolError or not isinstance(error.__cause__, ValidationError):
                raise
            faults = {fault["loc"][0]: fault["msg"] for fault in error.__cause__.errors()}
            causes = "; ".join(f"`{key}`: {fault}" for key, fault in faults.items())
            raise ToolError(f"{name} did nothing. {causes}") from None
        finally:
            mcp_client.reset(client)


def _client_of(context: Any) -> tuple[str, str] | None:
    """Codex hands its server no variable, and names its conversation in each call."""
    if context is None or not (params := context.session.client_params):
        return None
    meta = context.request_context.meta or {}
    turn = meta.get("x-codex-turn-metadata")
    session = turn.get("session_id") if isinstance(turn, dict) else None
    return params.client_info.name, str(session or meta.get("threadId") or "")
