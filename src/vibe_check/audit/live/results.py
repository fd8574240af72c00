"""Does a result have the shape that the specification gives it?"""

import base64
from collections.abc import Mapping
from typing import Any

from vibe_check.excerpts import excerpt

_TEXT_FIELDS = {
    "text": ("text",),
    "image": ("data", "mimeType"),
    "audio": ("data", "mimeType"),
    "resource_link": ("uri", "name"),
    "resource": (),
}


def tool_result_fault(result: Mapping[str, Any]) -> str | None:
    content = result.get("content")
    if not isinstance(content, list):
        return "content is not an array" if "content" in result else "the result has no content array"
    if not isinstance(result.get("isError"), bool | None):
        return "isError is not a boolean"
    return next(filter(None, map(block_fault, content)), None)


def missing_fields(result: Mapping[str, Any], *, is_cacheable: bool) -> str | None:
    """Of those that revision 2026-07-28 requires."""
    required = ("resultType", "ttlMs", "cacheScope") if is_cacheable else ("resultType",)
    return " or ".join(name for name in required if result.get(name) is None) or None


def block_fault(block: Any) -> str | None:
    kind = block.get("type") if isinstance(block, dict) else None
    if not isinstance(kind, str):
        return "a content block has no type"
    if kind not in _TEXT_FIELDS:
        return f'a content block has the unknown type "{excerpt(kind, 40)}"'
    for name in _TEXT_FIELDS[kind]:
        if not isinstance(block.get(name), str):
            return f"a block of type {kind} has no string in {name}"
    if kind in ("image", "audio") and not _is_base64(block["data"]):
        return f"the data of an {kind} block is not base64"
    return contents_fault(block.get("resource")) if kind == "resource" else None


def contents_fault(contents: Any) -> str | None:
    match contents:
        case {"uri": str(), "text": str()}:
            return None
        case {"uri": str(), "blob": str(blob)}:
            return None if _is_base64(blob) else "a resource's blob is not base64"
    return "a resource's contents lack a uri, or both text and blob"


def _is_base64(data: str) -> bool:
    """As leniently as `atob`, which the TypeScript client uses."""
    compact = "".join(data.split()).rstrip("=")
    try:
        base64.b64decode(compact + "=" * (-len(compact) % 4), validate=True)
    except ValueError:
        return False
    return True
