"""`POST /mcp`: hand the SDK a request as it expects one, whatever `curl` left out."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Send

from vibe_check.server.messages import read_message

McpRoute = Callable[[Request, bytes, Send], Awaitable[None]]


@asynccontextmanager
async def mcp_route(server: Server[Any]) -> AsyncIterator[McpRoute]:
    # The SDK fixes the format of replies per manager. `Access` limits the body as it was sent.
    as_json, as_events = (
        StreamableHTTPSessionManager(server, json_response=plain, stateless=True, max_request_body_size=2**63)
        for plain in (True, False)
    )

    async def dispatch(request: Request, sent: bytes, send: Send) -> None:
        body = read_message(sent).model_dump_json(by_alias=True, exclude_unset=True).encode()
        wants_events = "text/event-stream" in ",".join(request.headers.getlist("accept")).lower()
        manager = as_events if wants_events else as_json
        headers = MutableHeaders(scope=request.scope)
        headers["accept"] = "application/json, text/event-stream"
        headers["content-type"] = "application/json"
        headers["content-length"] = str(len(body))
        await _until_disconnect(
            request, body, lambda receive: manager.handle_request(request.scope, receive, send)
        )

    async with as_json.run(), as_events.run():
        yield dispatch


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
