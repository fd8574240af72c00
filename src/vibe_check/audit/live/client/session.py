"""One server for the length of an audit: the handshake, requests, and a restart when it dies or hangs."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import TracebackType
from typing import Any, Self

from vibe_check.audit.findings import Finding, UnreachableError
from vibe_check.audit.listing.schema_tree import Schema, list_at
from vibe_check.audit.live import rules
from vibe_check.audit.live.client import envelope
from vibe_check.audit.live.client.connection import Connection
from vibe_check.audit.live.client.messages import Report
from vibe_check.audit.live.client.replies import METHOD_NOT_FOUND, UNSUPPORTED_VERSION, Reply
from vibe_check.audit.live.client.stdio import StdioTransport
from vibe_check.audit.live.client.transport import Transport
from vibe_check.audit.live.options import StdioTarget, Target
from vibe_check.excerpts import excerpt

DISCOVER = "server/discover"

_MIN_SECONDS_TO_START = 5.0
_SECONDS_BEFORE_DOUBT = 1.0
_SECONDS_TO_SHOW_LIFE = 3.0
_STDERR_LINES = 12
_NOT_STREAMABLE = (400, 404, 405)


class Session:
    def __init__(self, target: Target, timeout: float, report: Report) -> None:
        self.target = target
        self.timeout = timeout
        self.revision = ""
        self.greeting: Mapping[str, Any] = {}
        """The result of `server/discover` or `initialize`."""
        self.input_schemas: dict[str, Schema] = {}
        self.restarts = 0
        self.has_unfinished_call = False
        self.uses_sse = False
        """The server speaks the HTTP+SSE transport of 2024-11-05."""
        self._report = report
        self._live: Connection | None = None
        self._noise: str | None = None

    def __enter__(self) -> Self:
        """Start the process without waiting for it. `greet` must follow."""
        self._live = self._connection
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    @property
    def is_stateless(self) -> bool:
        return self.revision == envelope.STATELESS

    @property
    def can_restart(self) -> bool:
        return isinstance(self.target, StdioTarget)

    @property
    def mirrors_headers(self) -> bool:
        """On 2026-07-28 over HTTP, headers repeat the body, and closing a stream cancels its request."""
        return self.is_stateless and not self.can_restart

    def greet(self) -> None:
        self._start()

    def request(self, method: str, params: Mapping[str, Any] | None = None) -> Reply:
        """Raises UnreachableError if the server was lost earlier and does not come back."""
        return self.begin(method, params or {})(self.timeout)

    def begin(self, method: str, params: Mapping[str, Any]) -> Callable[[float], Reply]:
        """Send a request. The function that is returned waits so many seconds for its reply."""
        key, connection = self._ask(method, params), self._connection

        def finish(seconds: float) -> Reply:
            if connection is not self._live:
                return Reply(loss="died", detail="the server was lost during another call")
            asked, reply = key, connection.wait(key, seconds)
            if reply.status == 404 and reply.code != METHOD_NOT_FOUND and not self.is_stateless:
                # This is how an HTTP server says that it has forgotten the session.
                self.close()
                asked = self._ask(method, params)
                reply = self._connection.wait(asked, seconds)
            if reply.loss == "timeout" and not self.mirrors_headers:
                self._send_notification("notifications/cancelled", {"requestId": json.loads(asked)})
            return self._diagnosed(reply)

        return finish

    def probe(
        self,
        method: str,
        params: Mapping[str, Any] | None = None,
        request_id: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """A request that needs no work, and so is known to be ignored once a later one is answered."""
        self._revive()
        key = self._send(method, params or {}, request_id, headers)
        return self._diagnosed(self._wait_briefly(key, self.timeout))

    def notify(self, method: str, params: Mapping[str, Any]) -> Reply:
        """Send a notification. The reply is that of a request sent after it, to see what became of it."""
        self._revive()
        self._send_notification(method, params)
        return self.probe("tools/list")

    def outlives_stdin(self, seconds: float) -> bool | None:
        """Close stdin and wait. None if that proves nothing: there is no process, or it is still at work."""
        if self._live is None or self.has_unfinished_call:
            return None
        if not isinstance(transport := self._live.transport, StdioTransport):
            return None
        deadline = time.monotonic() + seconds
        transport.close_stdin()
        self._live.drain(seconds)
        return not transport.process.exits_within(max(0, deadline - time.monotonic()))

    def close(self) -> None:
        if self._live:
            self._live.transport.close()
            self._live = None

    @property
    def _connection(self) -> Connection:
        if self._live is None:
            self._live = Connection(self._new_transport(), self._note)
            self.has_unfinished_call = False
        return self._live

    def _new_transport(self) -> Transport:
        if isinstance(self.target, StdioTarget):
            return StdioTransport(self.target)
        # httpx2 is slow to import.
        from vibe_check.audit.live.client.http import HttpTransport
        from vibe_check.audit.live.client.sse import SseTransport

        kind = SseTransport if self.uses_sse else HttpTransport
        return kind(self.target, self.timeout, max(self.timeout, _MIN_SECONDS_TO_START) + 1)

    def _note(self, finding: Finding) -> None:
        if finding.id == rules.STDOUT_NOISE.id:
            self._noise = self._noise or finding.evidence
        self._report(finding)

    def _revive(self) -> None:
        if self._live is None:
            self.restarts += 1
            self._start(may_be_stateless=self.is_stateless)

    def _start(self, *, may_be_stateless: bool = True) -> None:
        """Open as Claude Code and Codex do: `server/discover`, and `initialize` if that is not understood."""
        patience = max(self.timeout, _MIN_SECONDS_TO_START)
        discovery = self._discover(patience) if may_be_stateless else Reply()
        if self._adopt_stateless(discovery):
            return
        reply = self._initialize(self.timeout if discovery.seconds > patience else patience)
        if reply.code == UNSUPPORTED_VERSION and self._adopt_stateless(self._discover(patience)):
            return
        if reply.status in _NOT_STREAMABLE and not self.greeting and self._switch_to_sse():
            reply = self._initialize(patience)
        has_failed = reply.loss == "died" or any("Traceback" in line for line in self._stderr(200))
        if may_be_stateless and reply.loss and has_failed and self.can_restart:
            self.close()
            self._start(may_be_stateless=False)
            evidence = f"{DISCOVER}, which Claude Code and Codex send first, stops the server"
            self._report(rules.CRASH.finding(evidence, check="protocol", severity="warning"))
        elif not reply.is_result:
            raise UnreachableError(self._why_unreachable(reply))
        else:
            self._adopt_handshake(reply.result)

    def _switch_to_sse(self) -> bool:
        from vibe_check.audit.live.client.sse import SseTransport

        self.close()
        self.uses_sse = True
        transport = self._connection.transport
        return isinstance(transport, SseTransport) and transport.is_offered

    def _discover(self, seconds: float) -> Reply:
        self.revision = envelope.STATELESS
        return self._wait_briefly(self._send(DISCOVER, {}), seconds)

    def _initialize(self, seconds: float) -> Reply:
        self.revision = ""
        offer = {"protocolVersion": envelope.HANDSHAKE_REVISIONS[-1], "capabilities": {}}
        return self._connection.wait(
            self._send("initialize", offer | {"clientInfo": envelope.CLIENT}), seconds
        )

    def _adopt_stateless(self, reply: Reply) -> bool:
        if envelope.STATELESS not in list_at(reply.result, "supportedVersions"):
            return False
        self.greeting = reply.result
        self._note_descendants()
        return True

    def _adopt_handshake(self, result: Mapping[str, Any]) -> None:
        self.greeting = result
        said = result.get("protocolVersion")
        self.revision = said if said in envelope.HANDSHAKE_REVISIONS else envelope.HANDSHAKE_REVISIONS[-1]
        self._connection.headers = {"mcp-protocol-version": self.revision}
        self._send_notification("notifications/initialized", {})
        self._note_descendants()

    def _note_descendants(self) -> None:
        if isinstance(transport := self._connection.transport, StdioTransport):
            transport.process.note_descendants()

    def _ask(self, method: str, params: Mapping[str, Any]) -> str:
        self._revive()
        return self._send(method, params)

    def _send(
        self,
        method: str,
        params: Mapping[str, Any],
        request_id: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> str:
        headers = dict(headers or {})
        if self.is_stateless:
            headers |= envelope.routing_headers(
                method, params, self.input_schemas.get(str(params.get("name")))
            )
            params = envelope.with_meta(params)
        return self._connection.ask(method, params, headers, request_id)

    def _send_notification(self, method: str, params: Mapping[str, Any]) -> None:
        if self.is_stateless:
            self._connection.notify(method, envelope.with_meta(params), envelope.routing_headers(method, {}))
        else:
            self._connection.notify(method, params, {})

    def _wait_briefly(self, key: str, seconds: float) -> Reply:
        started = time.monotonic()
        reply = self._connection.wait(key, min(seconds, _SECONDS_BEFORE_DOUBT))
        if reply.loss == "timeout":
            later = self._send("ping" if self.greeting == {} else "tools/list", {})
            reply = self._connection.wait(key, seconds, unless=later)
        if reply.loss == "timeout":
            reply = self._connection.wait(key, _SECONDS_BEFORE_DOUBT)
        if reply.loss == "timeout":
            reply = replace(reply, detail="no reply", seconds=time.monotonic() - started)
        return reply

    def _diagnosed(self, reply: Reply) -> Reply:
        """Tell a lost request from a lost server, and let go of a lost server."""

        if reply.loss == "timeout" or (reply.loss == "died" and not self.can_restart):
            check = self._send("tools/list", {})
            life = self._connection.wait(check, min(self.timeout, _SECONDS_TO_SHOW_LIFE))
            if life.loss not in ("timeout", "died"):
                self.has_unfinished_call = True
                return reply if reply.loss == "timeout" else replace(reply, loss="dropped")
            reply = life if life.loss == "died" else replace(reply, loss="hung")
        if reply.loss == "died" and (said := _last_words(self._stderr(_STDERR_LINES))):
            reply = replace(reply, detail=f"{reply.detail}: {said}")
        if reply.loss in ("died", "hung"):
            self.close()
        return reply

    def _stderr(self, lines: int) -> list[str]:
        transport = self._connection.transport
        return transport.stderr_tail(lines) if isinstance(transport, StdioTransport) else []

    def _why_unreachable(self, reply: Reply) -> str:
        lines = [f"no handshake: {excerpt(reply.summary, 300)}"]
        if reply.status in (401, 403):
            lines.append("Pass its credentials with --header.")
        elif reply.status in (404, 405):
            lines.append("Is this the MCP endpoint? Its path is usually /mcp, or /sse on older servers.")
        elif reply.loss == "timeout":
            lines.append("If it is slow to start, raise --timeout.")
        if self._noise:
            lines.append(f"Its {self._noise}")
        if tail := self._stderr(_STDERR_LINES):
            lines += ["The end of its stderr:", *(f"  {line}" for line in tail)]
        return "\n".join(lines)


def _last_words(stderr: list[str]) -> str:
    """Python ends a trace with its message; Node puts frames and its version after it."""
    telling = [line for line in stderr if "Error" in line or "Exception" in line or "panic" in line]
    return next((line for line in reversed(telling or stderr) if not line.startswith("at ")), "")
