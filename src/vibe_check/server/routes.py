"""The HTTP server's routes, behind the checks in `access` and `gate`."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from functools import partial

import anyio
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from vibe_check.errors import StoreError
from vibe_check.excerpts import excerpt
from vibe_check.server.access import Access
from vibe_check.server.app import MentorServer
from vibe_check.server.calls import Calls
from vibe_check.server.gate import Gate
from vibe_check.server.http_messages import body_within, refusal, reply
from vibe_check.server.mcp_route import McpRoute, mcp_route
from vibe_check.server.messages import MalformedMessageError
from vibe_check.server.team_routes import answer_team
from vibe_check.server.telemetry import Telemetry
from vibe_check.server.visit import VISIT_KEY, Caller, RefusalError, RequestLog
from vibe_check.store.database import Database

_METHODS = {
    "/mcp": ("POST",),
    "/healthz": ("GET", "HEAD"),
    "/readyz": ("GET", "HEAD"),
    "/metrics": ("GET",),
    "/team": ("GET", "POST", "DELETE"),
}


@asynccontextmanager
async def http_app(
    server: MentorServer, access: Access, sites: Mapping[str, ASGIApp] | None = None
) -> AsyncIterator[ASGIApp]:
    """`sites` are pages under a path each, which check origins and logins for themselves."""
    calls = await server.loaded()
    # The gate has connections of its own, so that it can turn callers away while the tools' are all busy.
    with closing(Database(server.settings)) as database:
        async with mcp_route(server.mcp) as mcp:
            telemetry = Telemetry()
            routes = _Routes(access, Gate(access, database), telemetry, calls, mcp)
            yield partial(telemetry.watch, _Door(access, routes, sites or {}))


class _Door:
    def __init__(self, access: Access, routes: ASGIApp, sites: Mapping[str, ASGIApp]) -> None:
        self._access = access
        self._sites = sites
        # Only allowed origins get this far, so it grants whichever one asks.
        self._with_cors = CORSMiddleware(
            routes,
            allow_origins=["*"] if "*" in access.listed_origins else [],
            allow_origin_regex=".*",
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._choose(scope)(scope, receive, send)

    def _choose(self, scope: Scope) -> ASGIApp:
        path = scope["path"].rstrip("/")
        top = "/".join(path.split("/")[:2])
        if top in self._sites or top == "/team" or path in _METHODS:
            scope[VISIT_KEY].route = top
        headers = Headers(scope=scope)
        host = ",".join(headers.getlist("host"))
        if not self._access.allows_host(host, local_address=scope["server"][0]):
            return refusal(403, f"Forbidden: Host {excerpt(host)!r} is not in MCP_ALLOWED_HOSTS")
        if top in self._sites:
            return self._sites[top]
        for origin in headers.getlist("origin"):
            if not self._access.allows_origin(origin):
                return refusal(403, f"Forbidden: Origin {excerpt(origin)!r} is not in CORS_ORIGIN")
        return self._with_cors


class _Routes:
    def __init__(self, access: Access, gate: Gate, telemetry: Telemetry, calls: Calls, mcp: McpRoute) -> None:
        self._body_limit = access.max_body_bytes
        self._gate = gate
        self._telemetry = telemetry
        self._calls = calls
        self._mcp = mcp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit: RequestLog = scope[VISIT_KEY]
        try:
            response = await self._answer(visit, Request(scope, receive), send)
        except RefusalError as error:
            response = refusal(error.status, error.message, error.headers)
        except MalformedMessageError as error:
            response = reply(400, error.reply)
        except StoreError as error:
            # The cause names the database's host and user, and this caller may be a stranger.
            visit.problem = str(error)
            message = "The server's database is unavailable; its log says why. Try again shortly."
            response = refusal(503, message, {"Retry-After": "1"})
        except ClientDisconnect:
            return
        if response is not None:
            await response(scope, receive, send)

    async def _answer(self, visit: RequestLog, request: Request, send: Send) -> Response | None:
        """None once the SDK has answered."""
        if visit.route not in _METHODS:
            raise RefusalError(404, "Not found")
        if visit.route in ("/healthz", "/readyz"):
            _require_method(visit.route, request)
            if visit.route == "/readyz":
                await self._gate.check_store()
            return JSONResponse({"status": "ok"})
        caller = visit.caller = await self._gate.identify(request.headers.get("authorization", ""))
        _require_method(visit.route, request)
        if visit.route == "/metrics":
            return self._telemetry.metrics()
        await self._gate.count_call(caller)
        body = await body_within(request, self._body_limit)
        if visit.route == "/team":
            return await self._team(caller, request, body)
        await self._mcp(request, body, send)
        return None

    async def _team(self, caller: Caller, request: Request, body: bytes) -> Response:
        # On an open server, any agent's `curl` could otherwise remove the user's rules.
        if not caller.has_token:
            message = "Unauthorized: this needs a token. Make one with `vibe-check tokens create NAME`."
            raise RefusalError(401, message, {"WWW-Authenticate": "Bearer"})
        mentor, path = self._calls.mentor_of(caller.member), request.scope["path"].rstrip("/")
        answer = await anyio.to_thread.run_sync(
            answer_team, mentor, caller, request.method, path, body, abandon_on_cancel=True
        )
        return Response(answer.model_dump_json(), media_type="application/json")


def _require_method(route: str, request: Request) -> None:
    if request.method not in _METHODS[route]:
        raise RefusalError(405, "Method not allowed", {"Allow": ", ".join(_METHODS[route])})
