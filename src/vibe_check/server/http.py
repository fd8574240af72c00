"""Serve the routes over HTTP, from start-up to an orderly stop."""

import asyncio
import logging
import math
import socket
from collections.abc import Mapping
from contextlib import closing
from functools import partial

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vibe_check import __version__
from vibe_check.errors import StoreUnavailableError
from vibe_check.server.access import Access
from vibe_check.server.app import MentorServer
from vibe_check.server.http_messages import refusal
from vibe_check.server.routes import http_app
from vibe_check.server.telemetry import start_logging
from vibe_check.settings import Settings
from vibe_check.store.database import Database

# Longer than a proxy keeps an idle connection, or it would send a request down one that is being closed.
_KEEP_ALIVE_SECONDS = 130
_logger = logging.getLogger(__name__)


def serve_http(
    server: MentorServer, access: Access, listener: socket.socket, sites: Mapping[str, ASGIApp]
) -> None:
    settings = server.settings
    start_logging(settings)
    # One person wants Ctrl-C to act at once. A team's replica lets a call to a model finish.
    grace = settings.number("VIBE_CHECK_SHUTDOWN_SECONDS", default=30 if settings.database_url else 1, low=1)
    if settings.database_url:
        _prepare_database(settings)

    async def serve() -> None:
        async with http_app(server, access, sites) as app:
            port = listener.getsockname()[1]
            _logger.info("started", extra={"fields": {"version": __version__, "port": port}})
            print(f"[MCP] HTTP listening on :{port}", flush=True)
            await uvicorn.Server(_config(app, math.ceil(grace))).serve(sockets=[listener])

    asyncio.run(serve())


def _prepare_database(settings: Settings) -> None:
    """A database that is not ours to use stops the start. One that is not up yet only delays readiness."""
    with closing(Database(settings)) as database:
        try:
            database.verify()
        except StoreUnavailableError as error:
            _logger.warning("not ready", extra={"fields": {"problem": str(error)}})


def _config(app: ASGIApp, grace_seconds: int) -> uvicorn.Config:
    return uvicorn.Config(
        partial(_answer_even_if_cut_off, app),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=grace_seconds,
    )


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
            await refusal(503, "The server is shutting down")(scope, receive, send)
