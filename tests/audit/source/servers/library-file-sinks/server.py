import docx
import openpyxl
import pandas
from mcp.server.fastmcp import FastMCP
from PIL import Image

mcp = FastMCP("demo")


@mcp.tool()
def new_book(target: str) -> str:
    """Make an empty workbook."""
    openpyxl.Workbook().save(target)
    return "made"


@mcp.tool()
def first_line(source: str) -> str:
    """Give a document's first paragraph."""
    return docx.Document(source).paragraphs[0].text


@mcp.tool()
def table_head(source: str) -> str:
    """Show the top of a table."""
    return pandas.read_csv(source).head().to_string()


@mcp.tool()
def picture_size(source: str) -> str:
    """Measure a picture."""
    return str(Image.open(source).size)


mcp.run()
