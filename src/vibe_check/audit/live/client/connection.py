"""Match replies to requests on one transport, and report what a server gets wrong on the way."""

import itertools
import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from vibe_check.audit.live import rules
from vibe_check.audit.live.client.messages import Report, envelope_fault, messages_in
from vibe_check.audit.live.client.replies import METHOD_NOT_FOUND, Reply
from vibe_check.audit.live.client.transport import (
    MAX_MESSAGE_BYTES,
    Arrival,
    Ended,
    Oversized,
    Received,
    Transport,
)
from vibe_check.excerpts import excerpt

# Far from 0 and 1, so that a server that answers everything with one of those is never right by chance.
_FIRST_ID = 101
_SECONDS_FOR_THE_TRUE_REPLY = 1.0
_MAX_SERVER_REQUESTS = 100


class Connection:
    def __init__(self, transport: Transport, report: Report) -> None:
        self.transport = transport
        self.headers: dict[str, str] = {}
        """Sent with every message."""
        self._report = report
        self._ids = itertools.count(_FIRST_ID)
        self._open: dict[str, Mapping[str, Any]] = {}
        self._replies: dict[str, Reply] = {}
        self._answered: set[str] = set()
        self._strays: list[dict[str, Any]] = []
        self._notified: str | None = None
        self._misnumbers = False
        self._server_requests = 0

    def ask(
        self, method: str, params: Mapping[str, Any], headers: Mapping[str, str], request_id: Any = None
    ) -> str:
        """Send a request, and return the key to wait on."""
        request_id = next(self._ids) if request_id is None else request_id
        message = {"jsonrpc": "2.0", "id": request_id, "method": method} | (
            {"params": params} if params else {}
        )
        self._open[_key(message)] = message
        # The limit is against a flood. A server may well ask for its roots during every call.
        self._server_requests = 0
        self.transport.send(message, {**self.headers, **headers})
        return _key(message)

    def notify(self, method: str, params: Mapping[str, Any], headers: Mapping[str, str]) -> None:
        self._notified = method
        message = {"jsonrpc": "2.0", "method": method} | ({"params": params} if params else {})
        self.transport.send(message, {**self.headers, **headers})

    def wait(self, key: str, seconds: float, *, unless: str | None = None) -> Reply:
        """The reply, or a `timeout` after `seconds` or once the request `unless` has its own reply."""
        started = time.monotonic()
        deadline = started + seconds
        while key not in self._replies and unless not in self._replies:
            if any(map(self._may_be_the_reply, self._strays)):
                patience = 0.02 if self._misnumbers else _SECONDS_FOR_THE_TRUE_REPLY
                deadline = min(deadline, time.monotonic() + patience)
            if (arrival := self.transport.receive(deadline)) is None:
                break
            self._take(arrival, key)
        if key not in self._replies and unless not in self._replies and self._strays and key in self._open:
            self._accept_misnumbered(key, self._strays.pop())
        self._report_strays()
        reply = self._replies.pop(key, Reply(loss="timeout", detail=f"no reply in {seconds:g} s"))
        return replace(reply, seconds=time.monotonic() - started)

    def drain(self, seconds: float) -> None:
        """Read until the end, for what a server says last."""
        deadline = time.monotonic() + seconds
        while (arrival := self.transport.receive(deadline)) and not isinstance(arrival, Ended):
            self._take(arrival, None)
            self._report_strays()

    def _may_be_the_reply(self, stray: Mapping[str, Any]) -> bool:
        """Rather than a second reply to an earlier request, or a reply to a notification."""
        answers_notification = stray.get("id") is None and self._notified and not self._misnumbers
        return _key(stray) not in self._answered and not answers_notification

    def _take(self, arrival: Arrival, awaited: str | None) -> None:
        if arrival.answering is not None and "method" not in arrival.answering:
            return  # It follows our reply to a request of the server's, whose ids are not ours.
        key = awaited if arrival.answering is None else _key(arrival.answering)
        match arrival:
            case Ended(reason, _, status):
                self._settle(key, Reply(loss="http" if status else "died", detail=reason, status=status))
            case Oversized():
                detail = f"a reply of over {MAX_MESSAGE_BYTES >> 20} MB"
                self._settle(key, Reply(loss="oversized", detail=detail))
            case Received():
                for message in self._replies_in(arrival):
                    self._route(message, arrival)

    def _replies_in(self, received: Received) -> Iterator[dict[str, Any]]:
        for message in messages_in(received, self._report):
            if "method" not in message or "result" in message or "error" in message:
                yield message
            elif "id" in message and self._server_requests < _MAX_SERVER_REQUESTS:
                self._server_requests += 1
                refusal = {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}
                answer: Mapping[str, Any] = {"result": {}} if message["method"] == "ping" else refusal
                self.transport.send({"jsonrpc": "2.0", "id": message["id"], **answer}, self.headers)

    def _route(self, message: dict[str, Any], received: Received) -> None:
        posted, key = received.answering, _key(message)
        if posted is not None and (received.status or 0) >= 400:
            # A refusal by the HTTP layer need not have an id, or be well formed.
            self._settle(_key(posted), Reply(message, status=received.status))
        elif posted is not None and "id" not in posted:
            self._report_answered_notification(str(posted.get("method")), message)
        elif key in self._open:
            if fault := envelope_fault(message):
                self._report(rules.MALFORMED_MESSAGE.finding(fault, request=_request(self._open[key])))
            self._settle(key, Reply(message, status=received.status))
        elif posted is not None and _key(posted) in self._open:
            self._accept_misnumbered(_key(posted), message)
        else:
            self._strays = [*self._strays[-3:], message]

    def _settle(self, key: str | None, reply: Reply) -> None:
        if key is not None and self._open.pop(key, None) is not None:
            self._answered.add(key)
            self._replies[key] = reply

    def _accept_misnumbered(self, key: str, message: dict[str, Any]) -> None:
        """No true reply came, so this was it. Taking it lets the audit go on."""
        self._misnumbers = True
        evidence = f"the request with id {key} was answered with id {excerpt(_key(message), 40)}"
        self._report(rules.WRONG_ID.finding(evidence, request=_request(self._open[key])))
        self._settle(key, Reply(message))

    def _report_strays(self) -> None:
        for stray in self._strays:
            if _key(stray) in self._answered:
                self._report(rules.WRONG_ID.finding(f"the request with id {_key(stray)} was answered twice"))
            elif self._notified:
                self._report_answered_notification(self._notified, stray)
            else:
                evidence = f"a reply with id {excerpt(_key(stray), 40)} answers no request"
                self._report(rules.WRONG_ID.finding(evidence))
        self._strays = []

    def _report_answered_notification(self, method: str, reply: dict[str, Any]) -> None:
        evidence = f"{method} was answered with {excerpt(json.dumps(reply), 100)}"
        self._report(rules.REPLIES_TO_NOTIFICATION.finding(evidence))


def _key(message: Mapping[str, Any]) -> str:
    """As JSON, `1` and `"1"` are different ids."""
    return json.dumps(message.get("id"))


def _request(message: Mapping[str, Any]) -> dict[str, Any]:
    params = {name: value for name, value in message.get("params", {}).items() if name != "_meta"}
    return {"method": message["method"], "params": params}
