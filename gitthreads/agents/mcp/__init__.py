"""The MCP server. Its modules import the SDK, which takes a second: never load them in a hook."""
