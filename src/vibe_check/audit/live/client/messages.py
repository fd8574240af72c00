"""Bytes into JSON-RPC messages, salvaging what a fault would otherwise hide."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeGuard

from vibe_check.audit.findings import Finding
from vibe_check.audit.live import rules
from vibe_check.audit.live.client.transport import Received
from vibe_check.excerpts import excerpt

Report = Callable[[Finding], None]

_MAX_DEPTH = 150


def messages_in(received: Received, report: Report) -> Iterator[dict[str, Any]]:
    text = received.data.decode(errors="replace").strip()
    if not text:
        return
    value = _parsed(text, report)
    if _is_message(value):
        if "\ufffd" in text and text.encode() != received.data.strip():
            report(rules.MALFORMED_MESSAGE.finding("a message is not UTF-8"))
        yield value
    elif received.status is None:
        # A banner without a newline runs into the next message.
        start = text.find('{"')
        glued = _parsed(text[start:], report) if start > 0 else None
        noise = text[:start] if _is_message(glued) else text
        report(rules.STDOUT_NOISE.finding(f'stdout has "{excerpt(noise)}"'))
        if _is_message(glued):
            yield glued
    elif received.status < 300 and (received.answering is None or "id" in received.answering):
        report(rules.MALFORMED_MESSAGE.finding(f'not a JSON-RPC message: "{excerpt(text)}"'))


def envelope_fault(reply: dict[str, Any]) -> str | None:
    error = reply.get("error")
    if reply.get("jsonrpc") != "2.0":
        return 'a reply lacks "jsonrpc": "2.0"'
    if ("result" in reply) == ("error" in reply):
        return "a reply has both result and error" if "result" in reply else "a reply has no result or error"
    if "result" in reply:
        return None if isinstance(reply["result"], dict) else "a result is not an object"
    if isinstance(error, dict) and type(error.get("code")) is int and isinstance(error.get("message"), str):
        return None
    return f"an error lacks an integer code or a message: {excerpt(json.dumps(error), 80)}"


def _parsed(text: str, report: Report) -> Any:
    constants: list[str] = []
    try:
        value = json.loads(text, parse_constant=constants.append)
    except (ValueError, RecursionError):
        return None
    if constants and _is_message(value):
        report(rules.MALFORMED_MESSAGE.finding(f"a message has {constants[0]}, which is not JSON"))
    if _is_message(value) and _prune(value):
        report(rules.MALFORMED_MESSAGE.finding(f"a message nests over {_MAX_DEPTH} deep", severity="warning"))
    return value


def _is_message(value: Any) -> TypeGuard[dict[str, Any]]:
    """A line of JSON from a logger is not one."""
    return isinstance(value, dict) and (
        "jsonrpc" in value or ("id" in value and not value.keys().isdisjoint({"result", "error"}))
    )


def _prune(value: Any) -> bool:
    """Empty whatever is nested too deep, so that nothing later runs out of stack."""
    level = [value]
    for _ in range(_MAX_DEPTH):
        children = (child for one in level for child in (one.values() if isinstance(one, dict) else one))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return False
    for container in level:
        container.clear()
    return True
