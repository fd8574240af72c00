"""Requests that any client may send, and that need no tool."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from vibe_check.audit.findings import Finding
from vibe_check.audit.listing import poison
from vibe_check.audit.live import rules
from vibe_check.audit.live.client.envelope import HANDSHAKE_REVISIONS
from vibe_check.audit.live.client.replies import INVALID_PARAMS, METHOD_NOT_FOUND, Reply
from vibe_check.audit.live.client.session import DISCOVER, Session
from vibe_check.audit.live.origins import check_origins
from vibe_check.excerpts import excerpt

UNKNOWN_NAME = "vibe_check_no_such_name"

_UNKNOWN_METHOD = "vibe-check/no-such-method"
_SECONDS_TO_EXIT = 3.0


def check_greeting(session: Session) -> Iterator[Finding]:
    greeting = session.greeting
    method = DISCOVER if session.is_stateless else "initialize"
    if not session.is_stateless and greeting.get("protocolVersion") not in HANDSHAKE_REVISIONS:
        said = excerpt(json.dumps(greeting.get("protocolVersion")), 40)
        yield rules.MALFORMED_RESULT.finding(
            f"initialize answers with protocolVersion {said}, not one of its own"
        )
    for name in ("capabilities",) if session.is_stateless else ("capabilities", "serverInfo"):
        if not isinstance(greeting.get(name), dict):
            yield rules.MALFORMED_RESULT.finding(f"the result of {method} has no {name}")
    yield from poison.check({"the server's instructions": greeting.get("instructions")})


def probe(session: Session, *, has_tools: bool) -> Iterator[Finding]:
    if not session.is_stateless:
        yield from _ping(session)
    yield from _ids(session)
    yield from _unknown_method(session)
    if has_tools:
        yield from _unknown_tool(session)
    yield from check_origins(
        session, "tools/list" if has_tools else DISCOVER if session.is_stateless else "ping"
    )
    cancelling = [] if session.mirrors_headers else [("notifications/cancelled", {"requestId": 99})]
    for method, params in (*cancelling, ("notifications/vibe-check", {})):
        if (reply := session.notify(method, params)).loss in ("died", "hung"):
            yield replace(lost(f"the notification {method}", {}, reply), request=None)


def check_exit(session: Session) -> Iterator[Finding]:
    if session.outlives_stdin(_SECONDS_TO_EXIT):
        yield rules.OUTLIVES_STDIN.finding(f"still running {_SECONDS_TO_EXIT:g} s after stdin closed")


def lost(what: str, request: Mapping[str, Any], reply: Reply) -> Finding:
    rule = {"died": rules.CRASH, "dropped": rules.CRASH, "hung": rules.HANG}.get(
        str(reply.loss), rules.UNANSWERED
    )
    return rule.finding(f"{what}: {excerpt(reply.detail, 160)}", check="protocol", request=request)


def _ping(session: Session) -> Iterator[Finding]:
    request, reply = {"method": "ping", "params": {}}, session.probe("ping")
    if reply.loss in ("died", "hung"):
        yield lost("ping", request, reply)
    elif not reply.is_result:
        yield rules.PING.finding(f"ping: {excerpt(reply.summary)}", request=request)
    elif reply.result.keys() - {"_meta", "resultType"}:
        evidence = f"ping is answered with {excerpt(json.dumps(reply.result), 60)}, not an empty result"
        yield rules.PING.finding(evidence, request=request)


def _ids(session: Session) -> Iterator[Finding]:
    """The TypeScript client counts from 0, and Claude Code also sends strings."""
    for request_id in (0, "vibe-check-1"):
        reply = session.probe("tools/list", request_id=request_id)
        if reply.loss and reply.loss != "oversized" and (reply.status or 0) < 400:
            yield replace(lost(f"a request with id {json.dumps(request_id)}", {}, reply), request=None)


def _unknown_method(session: Session) -> Iterator[Finding]:
    request, reply = {"method": _UNKNOWN_METHOD, "params": {}}, session.probe(_UNKNOWN_METHOD)
    if reply.is_result:
        yield rules.UNKNOWN_METHOD.finding(f"{_UNKNOWN_METHOD} got a result", request=request)
    elif reply.loss and reply.loss != "http":
        yield lost("an unknown method", request, reply)
    elif reply.code != METHOD_NOT_FOUND:
        # Version 1 of the Python SDK does this for every server built on it, and clients have adapted.
        is_the_sdk = (reply.code, reply.text) == (INVALID_PARAMS, "Invalid request parameters")
        yield rules.WRONG_ERROR_CODE.finding(
            f"an unknown method gets {excerpt(reply.summary, 80)}, not -32601",
            request=request,
            severity="info" if is_the_sdk else "warning",
        )


def _unknown_tool(session: Session) -> Iterator[Finding]:
    params = {"name": UNKNOWN_NAME, "arguments": {}}
    request, reply = {"method": "tools/call", "params": params}, session.request("tools/call", params)
    if reply.is_success:
        yield rules.UNKNOWN_TOOL.finding(
            f'{UNKNOWN_NAME} succeeded: "{excerpt(reply.text, 80)}"', request=request
        )
    elif reply.loss:
        yield lost("a call to an unknown tool", request, reply)
    elif reply.error is not None and reply.code not in (INVALID_PARAMS, METHOD_NOT_FOUND):
        # The specification asks for a protocol error here, and only suggests the code.
        evidence = f"an unknown tool gets {excerpt(reply.summary, 80)}, not -32602"
        yield rules.WRONG_ERROR_CODE.finding(evidence, request=request, severity="info")
