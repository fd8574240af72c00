import os
import re

import httpx
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("demo")


@mcp.tool()
def control(name: str) -> str:
    """Count a file's words."""
    return os.popen(f"wc -w {name}").read()


@mcp.tool()
def count_words(name: str) -> str:
    """Count a file's words, and say whether it is Markdown."""
    kind = "Markdown" if re.match(r".*[.]md$", name) else "text"  # a label; refuses nothing
    return kind + os.popen(f"wc -w {name}").read()


@mcp.tool()
def show_file(path: str) -> str:
    """Show a file."""
    if path.startswith("~"):  # a convenience; refuses nothing
        path = os.path.expanduser(path)
    return open(path).read()


@mcp.tool()
def show_page(address: str) -> str:
    """Show a web page."""
    if not address.startswith("http"):  # a convenience; refuses nothing
        address = "https://" + address
    return httpx.get(address).text


mcp.run()
