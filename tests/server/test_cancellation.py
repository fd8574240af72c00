"""A model that never answers holds up nothing else, and is hung up on when its caller gives up."""

import json
import os
import socket
from contextlib import asynccontextmanager, closing

import anyio
import pytest
from anyio.abc import SocketListener

from tests.support.server import SOUND_PLAN, in_memory, tool_call
from vibe_check.server.access import Access
from vibe_check.server.app import MentorServer
from vibe_check.server.routes import http_app
from vibe_check.settings import load_settings

pytestmark = pytest.mark.anyio
ASKING_A_MODEL = SOUND_PLAN | {"modelOverride": {"provider": "local", "model": "silent"}}


@asynccontextmanager
async def silent_model():
    """Yields settings that point at it, and its listener. The model's own deadline is out of reach."""
    listening = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
    variables = {"LOCAL_BASE_URL": url, "VIBE_CHECK_MODEL_TIMEOUT": "300"}
    async with await SocketListener.from_socket(listening) as listener:
        with anyio.fail_after(120):
            yield load_settings({**os.environ, **variables}), listener


async def wait_for_hang_up(connection):
    async with connection:
        async for _ in connection:
            pass


async def test_cancelling_a_call_hangs_up_on_the_model():
    async with silent_model() as (settings, model), in_memory(settings) as client:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call_tool, "vibe_check", ASKING_A_MODEL)
            connection = await model.accept()
            assert (await connection.receive()).startswith(b"POST")
            assert not (await client.call_tool("check_constitution", {"sessionId": "s"})).is_error
            tasks.cancel_scope.cancel()
        await wait_for_hang_up(connection)


@pytest.mark.parametrize("accept", [b"application/json", b"text/event-stream"])
async def test_an_http_caller_that_hangs_up_cancels_its_call(accept):
    to_app, from_caller = anyio.create_memory_object_stream(2)
    scope = {"type": "http", "method": "POST", "path": "/mcp", "server": ("127.0.0.1", 2091)}
    scope["headers"] = [(b"host", b"localhost"), (b"accept", accept)]
    body = json.dumps(tool_call("vibe_check", ASKING_A_MODEL)).encode()

    async def discard(message):
        pass

    async with silent_model() as (settings, model), to_app, from_caller:
        with closing(MentorServer(settings, local=False)) as server:
            access = Access.from_settings(settings, "127.0.0.1")
            async with http_app(server, access) as app, anyio.create_task_group() as tasks:
                tasks.start_soon(app, scope, from_caller.receive, discard)
                await to_app.send({"type": "http.request", "body": body})
                connection = await model.accept()
                assert (await connection.receive()).startswith(b"POST")
                await to_app.send({"type": "http.disconnect"})
                await wait_for_hang_up(connection)
