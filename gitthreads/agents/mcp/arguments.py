"""Reading a tool's arguments as models write them."""

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.adapters.base import Fields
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
    """The client's name, and its conversation if the call names one."""
    if context is None or not (params := context.session.client_params):
        return None
    meta = Fields(context.request_context.meta)
    sessions = (agent.session_of_mcp_call(meta) for agent in WITH_HOOKS)
    return params.client_info.name, next(filter(None, sessions), "")
