"""Servers of our own on loopback, and a client light enough not to pad what it measures."""

import asyncio
import json
import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

CALL_SECONDS = 30
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Served:
    process: subprocess.Popen
    port: int

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 2**20


def environment(folder, **variables):
    """A home of its own, and no keys."""
    folder.mkdir(exist_ok=True)
    home = {"HOME": str(folder), "VIBE_CHECK_HOME": str(folder / "state")}
    return {"PATH": os.defpath, "PYTHONPATH": str(Path(__file__).parents[1]), **home, **variables}


@contextmanager
def serving(command, env):
    """Its log goes to a file in its home, since writing it is part of the cost."""
    with (
        Path(env["HOME"], "log").open("ab") as log,
        subprocess.Popen(command, env=env, cwd=env["HOME"], stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            ready = process.stdout.readline()
            assert ready, Path(log.name).read_text(encoding="utf-8")
            yield Served(process, int(ready.rpartition(b":")[2]))
        finally:
            process.kill()


class Client:
    """Keeps one connection, and opens another after it breaks."""

    def __init__(self, port, token):
        self.port = port
        self._token = token
        self._reader = self._writer = None

    async def call(self, name, arguments):
        """None if it worked, else the server's error. Raises OSError or EOFError if there was no answer."""
        request = {"name": name, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": request})
        try:
            async with asyncio.timeout(CALL_SECONDS):
                answer = await self._post(body)
        except (OSError, EOFError):
            self.close()
            raise
        if "error" in answer:
            return answer["error"]["message"]
        return answer["result"]["content"][0]["text"] if answer["result"].get("isError") else None

    def close(self):
        if self._writer:
            self._writer.close()
        self._writer = None

    async def _post(self, body):
        if not self._writer:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self.port)
        self._writer.write(
            f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {self._token}\r\n"
            "Accept: application/json\r\nContent-Type: application/json\r\n"
            f"MCP-Protocol-Version: 2025-11-25\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        return json.loads(await self._reader.readexactly(int(_LENGTH.search(head)[1])))


async def make_calls(port, token, calls, clients):
    """Clients share the iterator `calls`, and every call must work."""

    async def work():
        client = Client(port, token)
        for name, arguments in calls:
            error = await client.call(name, arguments)
            assert error is None, error
        client.close()

    await asyncio.gather(*(work() for _ in range(clients)))
