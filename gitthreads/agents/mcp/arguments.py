"""Reading a tool's arguments as models write them."""

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError


class LenientServer(MCPServer):
    """Takes null for an argument left out and "x,y" for tags, and words its refusals plainly."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        given = {key: value for key, value in arguments.items() if value is not None}
        for key in ("tags", "untags"):
            tags = given.get(key)
            if isinstance(tags, str) and not tags.lstrip().startswith("["):  # the SDK reads JSON
                given[key] = [tag.strip() for tag in tags.split(",") if tag.strip()]
        try:
            return await super().call_tool(name, given, context)
        except ToolError as error:
            if type(error) is not ToolError or not isinstance(error.__cause__, ValidationError):
                raise
            faults = {fault["loc"][0]: fault["msg"] for fault in error.__cause__.errors()}
            causes = "; ".join(f"`{key}`: {fault}" for key, fault in faults.items())
            raise ToolError(f"{name} did nothing. {causes}") from None
