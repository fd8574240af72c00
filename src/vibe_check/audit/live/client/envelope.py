"""What revision 2026-07-28 adds to each request: `_meta`, and headers that mirror the body."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from vibe_check import __version__
from vibe_check.audit.listing.headers import KEYWORD, header_fault
from vibe_check.audit.listing.schema_tree import Schema, properties_of

STATELESS = "2026-07-28"
HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
CLIENT = {"name": "vibe-check", "version": __version__}
SERVER_INFO = "io.modelcontextprotocol/serverInfo"

_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}


def with_meta(params: Mapping[str, Any]) -> dict[str, Any]:
    meta = {"protocolVersion": STATELESS, "clientInfo": CLIENT, "clientCapabilities": {}}
    return {**params, "_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}


def routing_headers(method: str, params: Mapping[str, Any], schema: Schema | None = None) -> dict[str, str]:
    headers = {"mcp-protocol-version": STATELESS, "mcp-method": _encoded(method)}
    if isinstance(name := params.get(_NAMED_BY.get(method, "")), str):
        headers["mcp-name"] = _encoded(name)
    if schema and not header_fault(schema):
        headers.update(_mirrored(schema, params.get("arguments")))
    return headers


def _mirrored(schema: Any, value: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(schema, Mapping):
        return
    if isinstance(value, Mapping):
        for name, inner in properties_of(schema).items():
            yield from _mirrored(inner, value.get(name))
    elif isinstance(value, str | int) and KEYWORD in schema:
        yield f"mcp-param-{schema[KEYWORD]}", _encoded(value if isinstance(value, str) else json.dumps(value))


def _encoded(value: str) -> str:
    if re.fullmatch(r"[ -~]*", value) and value == value.strip() and not value.startswith("=?base64?"):
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="
