from jot import work
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("demo")


@mcp.tool()
def count_lines(name: str) -> str:
    """Count the lines of a file."""
    return work.count(name)


mcp.run()
