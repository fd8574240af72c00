"""The MCP server: its tools, and the two transports that carry them."""
