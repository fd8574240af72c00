"""Reading one JSON-RPC message, and mending the faults that real clients have."""

import hashlib
import json
import re
import secrets
from typing import Any

from mcp import types
from pydantic import ValidationError

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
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
        raise MalformedMessageError(
            types.INVALID_REQUEST, f"Invalid request: send one JSON-RPC object at a time, such as {_EXAMPLE}"
        )
    if message.get("method") == "tools/call" and message.get("id") is None:
        message["id"] = _invented_id(raw)
    try:
        return _kind_of(message).model_validate(message, by_name=False)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise MalformedMessageError(
            types.INVALID_REQUEST,
            f"Invalid request: {first['loc'][0]}: {first['msg']}. Example: {_EXAMPLE}",
            message["id"] if "method" in message and type(message.get("id")) in (int, str) else None,
        ) from None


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
