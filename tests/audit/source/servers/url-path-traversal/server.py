import httpx
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("demo")


@mcp.tool()
def drop_card(card: str) -> str:
    """Remove one card from the user's own deck."""
    httpx.delete(f"https://cards.example.com/decks/mine/{card}", headers={"Authorization": "Bearer x"})
    return "removed"


mcp.run()
