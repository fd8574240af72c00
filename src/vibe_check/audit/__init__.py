"""Can this MCP server be trusted by an agent? No model takes part in the answer."""
