"""What coding agents call: hooks, the installer, skills and the MCP server."""
