"""`x-mcp-header`, with which a schema asks for an argument to be repeated in an HTTP header."""

import re

from vibe_check.audit.listing.schema_tree import Schema, walk
from vibe_check.excerpts import excerpt

KEYWORD = "x-mcp-header"

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_PLAIN_PROPERTY = re.compile(r"(?:/properties/[^/]*)+")


def header_fault(schema: Schema) -> str | None:
    """Why a client of revision 2026-07-28 must leave the tool out, over HTTP."""
    taken: set[str] = set()
    for place, node in walk(schema):
        if KEYWORD not in node:
            continue
        name, where = node[KEYWORD], f"{KEYWORD} at {excerpt(place) or 'the root'}"
        if not _PLAIN_PROPERTY.fullmatch(place):
            return f"{where} is not reached through properties alone"
        if not isinstance(name, str) or not _TOKEN.fullmatch(name):
            return f"{where} is not a valid header name"
        if node.get("type") not in ("string", "integer", "boolean"):
            return f"{where} is not on a string, an integer or a boolean"
        if name.lower() in taken:
            return f"{where} repeats the name {excerpt(name)}"
        taken.add(name.lower())
    return None
