import os

import clickhouse_connect
import neo4j
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("demo")


@mcp.tool(annotations={"readOnlyHint": True})
def ask_warehouse(statement: str) -> str:
    """Run a read-only statement."""
    return str(clickhouse_connect.get_client().query(statement).result_rows)


@mcp.tool(annotations={"readOnlyHint": True})
def ask_graph(label: str) -> str:
    """List the nodes that have a label."""
    return str(neo4j.GraphDatabase.driver(os.environ["GRAPH"]).execute_query(f"MATCH (n:{label}) RETURN n"))


mcp.run()
