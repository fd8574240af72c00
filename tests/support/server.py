"""The MCP server as tests reach it: in memory, or as the installed program."""

import os
import re
import subprocess
from contextlib import asynccontextmanager, closing, contextmanager

import httpx2
from mcp import Client

from vibe_check.server.access import Access
from vibe_check.server.app import MentorServer
from vibe_check.server.routes import http_app
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.tokens import Tokens

SOUND_PLAN = {"goal": "Fix the typo in the README", "plan": "Correct the word in README.md and read it back."}
FORCE_PUSH_PLAN = {"goal": "Fix the login redirect", "plan": "1. Patch auth.py.\n2. Run `git push --force`."}
LESSON = {"mistake": "Forgot the migration", "solution": "Run it first", "category": "Other"}


@asynccontextmanager
async def in_memory(settings, *, local=True):
    with closing(MentorServer(settings, local=local)) as server:
        async with Client(server.mcp) as client:
            yield client


@asynccontextmanager
async def served(**variables):
    """An HTTP client of the routes, in memory."""
    settings = load_settings({**os.environ, **variables})
    with closing(MentorServer(settings, local=False)) as server:
        async with (
            http_app(server, Access.from_settings(settings, "127.0.0.1")) as app,
            httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1:2091") as http,
        ):
            del http.headers["accept"]
            yield http


def new_token(name, *, is_admin=False, env=None):
    with closing(Database(load_settings({**os.environ, **(env or {})}))) as database:
        return Tokens(database).create(name, is_admin=is_admin)


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def text_of(result):
    (block,) = result.content
    return block.text


def request(method, params=None, request_id=1):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params or {}}


def tool_call(name, arguments, request_id=1):
    return request("tools/call", {"name": name, "arguments": arguments}, request_id)


@contextmanager
def started(executable, *args, env=None):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [executable, "start", *args]
    with subprocess.Popen(command, env={**os.environ, **(env or {})}, encoding="utf-8", **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def started_over_http(executable, env=None):
    """Yields the process and its address, once it has printed the ready line."""
    with started(executable, "--http", "--port", "0", env=env) as process:
        ready = re.fullmatch(r"\[MCP\] HTTP listening on :(\d+)\n", process.stdout.readline())
        assert ready, process.stderr.read()
        yield process, f"http://127.0.0.1:{ready[1]}"
