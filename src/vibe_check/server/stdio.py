"""MCP over stdin and stdout, one JSON message a line.

The SDK's own stdio transport cannot be stopped while it waits for a line, drops the answers that are due
when stdin closes, and refuses a `tools/call` whose id is null. This one feeds the same `Server.run`.
"""

import asyncio
import math
import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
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
        outbox, from_server = anyio.create_memory_object_stream[SessionMessage](math.inf)
        async with anyio.create_task_group() as tasks:

            def begin() -> MemoryObjectSendStream[SessionMessage | Exception]:
                to_server, inbox = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
                tasks.start_soon(server.run, inbox, outbox.clone(), server.create_initialization_options())
                return to_server

            tasks.start_soon(self._send, from_server)
            print("[MCP] stdio transport connected", file=sys.stderr, flush=True)
            with outbox:
                await self._receive(begin)

    async def _receive(self, begin: Callable[[], MemoryObjectSendStream[SessionMessage | Exception]]) -> None:
        lines: asyncio.Queue[bytes | None] = asyncio.Queue()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), lines), daemon=True).start()
        asked: set[str] = set()
        with ExitStack() as streams:
            to_server = streams.enter_context(begin())
            while (line := await lines.get()) is not None:
                if not (message := self._parsed(line)):
                    continue
                if isinstance(message, types.JSONRPCRequest):
                    # A client that tired of waiting for us to start falls back to the older handshake.
                    # The SDK keeps to the revision of a connection's first request.
                    if message.method == "initialize" and asked == {"server/discover"}:
                        to_server = streams.enter_context(begin())
                    asked.add(message.method if message.method == "server/discover" else "other")
                to_server.send_nowait(SessionMessage(message))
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

    def _parsed(self, line: bytes) -> types.JSONRPCMessage | None:
        if not line.strip():
            return None
        try:
            message = read_message(line)
        except MalformedMessageError as error:
            self._write(error.reply)
            return None
        if isinstance(message, types.JSONRPCRequest):
            self._unanswered.add(str(message.id))
        elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            self._unanswered.discard(str((message.params or {}).get("requestId")))
        return message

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
