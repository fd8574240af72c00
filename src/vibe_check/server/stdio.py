"""MCP over stdin and stdout, one JSON message a line.

The SDK's own stdio transport cannot be stopped while it waits for a line, drops the answers that are due
when stdin closes, and refuses a `tools/call` whose id is null. This one feeds the same `Server.run`.
"""

import asyncio
import math
import os
import sys
import threading
from contextlib import suppress
from typing import Any, BinaryIO

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.server import Server
from mcp.shared.message import SessionMessage

from vibe_check.server.messages import MalformedMessageError, read_message

# Once stdin has closed, answers still go out while they keep coming, so that requests can be piped in.
_NEXT_ANSWER_SECONDS = 3


def serve_stdio(server: Server[Any]) -> None:
    source, sink = _claim_standard_streams()
    asyncio.run(_Connection(source, sink).serve(server))


def _claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on a stray print goes to stderr, and a child process reads nothing."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return source, sink


class _Connection:
    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source = source
        self._sink = sink
        self._unanswered: set[object] = set()
        self._answered = asyncio.Event()

    async def serve(self, server: Server[Any]) -> None:
        to_server, inbox = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
        outbox, from_server = anyio.create_memory_object_stream[SessionMessage](math.inf)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._receive, to_server)
            tasks.start_soon(self._send, from_server)
            print("[MCP] stdio transport connected", file=sys.stderr, flush=True)
            await server.run(inbox, outbox, server.create_initialization_options())

    async def _receive(self, to_server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        lines: asyncio.Queue[bytes | None] = asyncio.Queue()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), lines), daemon=True).start()
        with to_server:
            while (line := await lines.get()) is not None:
                if line.strip():
                    self._pass_on(line, to_server)
            with suppress(TimeoutError):
                while self._unanswered:
                    self._answered.clear()
                    await asyncio.wait_for(self._answered.wait(), _NEXT_ANSWER_SECONDS)

    def _read(self, loop: asyncio.AbstractEventLoop, lines: asyncio.Queue[bytes | None]) -> None:
        # RuntimeError: a signal has closed the loop.
        with suppress(RuntimeError):
            with suppress(OSError):
                for line in self._source:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    def _pass_on(self, line: bytes, to_server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        try:
            message = read_message(line)
        except MalformedMessageError as error:
            self._write(error.reply)
            return
        if isinstance(message, types.JSONRPCRequest):
            self._unanswered.add(str(message.id))
        elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            self._unanswered.discard(str((message.params or {}).get("requestId")))
        to_server.send_nowait(SessionMessage(message))

    async def _send(self, from_server: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with from_server:
            async for outgoing in from_server:
                self._write(outgoing.message)
                if isinstance(outgoing.message, types.JSONRPCResponse | types.JSONRPCError):
                    self._unanswered.discard(str(outgoing.message.id))
                    self._answered.set()

    def _write(self, message: types.JSONRPCMessage) -> None:
        # This blocks only while the client reads nothing, when no other answer could reach it either.
        # A client that has gone closes stdin too, which ends the connection.
        with suppress(OSError):
            self._sink.write(message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
            self._sink.flush()
