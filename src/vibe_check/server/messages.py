"""Reading one JSON-RPC message, and mending the faults that real clients have."""

import hashlib
import json
import re
import secrets
from typing import Any

from mcp import types
from pydantic import ValidationError

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# Beyond about 200 levels, the SDK can neither read a message nor write one.
_MAX_DEPTH = 100
_EXAMPLE = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'


class MalformedMessageError(ValueError):
    def __init__(self, code: int, message: str, request_id: types.RequestId | None = None) -> None:
        super().__init__(message)
        self.reply = error_reply(code, message, request_id)


def error_reply(code: int, message: str, request_id: types.RequestId | None = None) -> types.JSONRPCError:
    return types.JSONRPCError(jsonrpc="2.0", id=request_id, error=types.ErrorData(code=code, message=message))


def read_message(raw: bytes) -> types.JSONRPCMessage:
    message = _decoded(raw)
    if not isinstance(message, dict):
        raise _invalid({}, "send one JSON-RPC object at a time")
    if message.get("method") == "tools/call" and message.get("id") is None:
        message["id"] = _invented_id(raw)
    if _is_too_deep(message):
        raise _invalid(message, f"it is nested more than {_MAX_DEPTH} levels deep")
    try:
        return _kind_of(message).model_validate(message, by_name=False)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise _invalid(message, f"{first['loc'][0]}: {first['msg']}") from None


def _invalid(message: dict[str, Any], cause: str) -> MalformedMessageError:
    is_request = "method" in message and type(message.get("id")) in (int, str)
    return MalformedMessageError(
        types.INVALID_REQUEST,
        f"Invalid request: {cause}. Example: {_EXAMPLE}",
        message["id"] if is_request else None,
    )


def _is_too_deep(message: dict[str, Any]) -> bool:
    level: list[Any] = [message]
    for _ in range(_MAX_DEPTH):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def _decoded(raw: bytes) -> Any:
    try:
        text = raw.decode("utf-8-sig")
        message = json.loads(text)
        if _SURROGATE_ESCAPE.search(text):
            # JavaScript can cut a string in the middle of an emoji, and half of one cannot be stored.
            message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise MalformedMessageError(types.PARSE_ERROR, "Parse error: nested too deeply") from None
    except ValueError as error:
        raise MalformedMessageError(types.PARSE_ERROR, f"Parse error: {error}") from None
    return message


def _kind_of(message: dict[str, Any]) -> type[types.JSONRPCMessage]:
    if "method" not in message and "error" in message:
        return types.JSONRPCError
    if "method" not in message and "result" in message:
        return types.JSONRPCResponse
    method = message.get("method")
    # Some clients write a notification's absent id as null.
    if isinstance(method, str) and method.startswith("notifications/") and message.get("id") is None:
        return types.JSONRPCNotification
    return types.JSONRPCRequest if "id" in message else types.JSONRPCNotification


def _invented_id(raw: bytes) -> str:
    """Some clients send a call with no id and still wait for the answer."""
    return f"compat-{hashlib.sha256(raw).hexdigest()[:12]}-{secrets.token_hex(3)[:5]}"
