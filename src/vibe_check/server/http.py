"""Stateless MCP over HTTP: `POST /mcp` and `GET /healthz`, behind the checks in `access`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import anyio
import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vibe_check.excerpts import excerpt
from vibe_check.server.access import Access
from vibe_check.server.messages import MalformedMessageError, error_reply, read_message

_REFUSED = -32000
_LAST_ANSWERS_SECONDS = 1


def serve_http(server: Server[Any], access: Access, listener: socket.socket) -> None:
    asyncio.run(_serve(server, access, listener))


@asynccontextmanager
async def http_app(server: Server[Any], access: Access) -> AsyncIterator[ASGIApp]:
    # The SDK fixes the format of replies per manager. `Access` limits the body as it was sent.
    as_json, as_events = (
        StreamableHTTPSessionManager(server, json_response=plain, stateless=True, max_request_body_size=2**63)
        for plain in (True, False)
    )
    async with as_json.run(), as_events.run():
        yield _App(access, as_json, as_events)


async def _serve(server: Server[Any], access: Access, listener: socket.socket) -> None:
    async with http_app(server, access) as app:
        config = uvicorn.Config(
            partial(_answer_even_if_cut_off, app),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS,
        )
        print(f"[MCP] HTTP listening on :{listener.getsockname()[1]}", flush=True)
        await uvicorn.Server(config).serve(sockets=[listener])


async def _answer_even_if_cut_off(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """At shutdown uvicorn cancels slow calls, and would report each as a crash."""
    started = False

    async def send_and_note(message: Message) -> None:
        nonlocal started
        started = True
        await send(message)

    try:
        await app(scope, receive, send_and_note)
    except asyncio.CancelledError:
        if not started:
            await _error(503, _REFUSED, "The server is shutting down")(scope, receive, send)


class _App:
    def __init__(
        self, access: Access, as_json: StreamableHTTPSessionManager, as_events: StreamableHTTPSessionManager
    ) -> None:
        self._access = access
        self._as_json = as_json
        self._as_events = as_events
        # Only allowed origins get this far, so it grants whichever one asks.
        self._with_cors = CORSMiddleware(
            self._route,
            allow_origins=["*"] if "*" in access.listed_origins else [],
            allow_origin_regex=".*",
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._stranger_refusal(scope) or self._with_cors)(scope, receive, send)

    def _stranger_refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = ",".join(headers.getlist("host"))
        if not self._access.allows_host(host, local_address=scope["server"][0]):
            return _error(403, _REFUSED, f"Forbidden: Host {excerpt(host)!r} is not in MCP_ALLOWED_HOSTS")
        for origin in headers.getlist("origin"):
            if not self._access.allows_origin(origin):
                return _error(403, _REFUSED, f"Forbidden: Origin {excerpt(origin)!r} is not in CORS_ORIGIN")
        return None

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        path = scope["path"].rstrip("/")
        if path == "/healthz" and request.method in ("GET", "HEAD"):
            response: Response = JSONResponse({"status": "ok"})
        elif path != "/mcp":
            response = _error(404, types.METHOD_NOT_FOUND, "Not found")
        elif not self._access.allows_credentials(request.headers.get("authorization", "")):
            message = "Unauthorized: send the value of VIBE_CHECK_TOKEN as `Authorization: Bearer TOKEN`"
            response = _error(401, _REFUSED, message, {"WWW-Authenticate": "Bearer"})
        elif request.method != "POST":
            response = _error(405, _REFUSED, "Method not allowed", {"Allow": "POST"})
        else:
            await self._post(request, send)
            return
        await response(scope, receive, send)

    async def _post(self, request: Request, send: Send) -> None:
        limit = self._access.max_body_bytes
        try:
            body = await _body_within(request, limit)
            if body is None:
                message = f"Request body too large: the limit is {limit:,} bytes (MCP_MAX_BODY_SIZE)"
                await _error(413, types.INVALID_REQUEST, message)(request.scope, request.receive, send)
            else:
                await self._dispatch(request, read_message(body), send)
        except MalformedMessageError as error:
            await _reply(400, error.reply)(request.scope, request.receive, send)
        except ClientDisconnect:
            return

    async def _dispatch(self, request: Request, message: types.JSONRPCMessage, send: Send) -> None:
        """Hand the SDK a request as it expects one, whatever `curl` left out."""
        body = message.model_dump_json(by_alias=True, exclude_unset=True).encode()
        wants_events = "text/event-stream" in ",".join(request.headers.getlist("accept")).lower()
        manager = self._as_events if wants_events else self._as_json
        headers = MutableHeaders(scope=request.scope)
        headers["accept"] = "application/json, text/event-stream"
        headers["content-type"] = "application/json"
        headers["content-length"] = str(len(body))
        await _until_disconnect(
            request, body, lambda receive: manager.handle_request(request.scope, receive, send)
        )


async def _body_within(request: Request, limit: int) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > limit:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


async def _until_disconnect(
    request: Request, body: bytes, handle: Callable[[Receive], Awaitable[None]]
) -> None:
    """Hanging up is the only way to cancel a stateless call, and the SDK does not always notice it."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        if not unread:
            await anyio.sleep_forever()
        return unread.pop()

    async def cancel_on_disconnect() -> None:
        await request.receive()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(cancel_on_disconnect)
        await handle(receive)
        tasks.cancel_scope.cancel()


def _error(status: int, code: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return _reply(status, error_reply(code, message), headers)


def _reply(status: int, reply: types.JSONRPCError, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse(reply.model_dump(by_alias=True, exclude_unset=True), status, headers)
