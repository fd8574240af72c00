"""Prometheus metrics, and a log of JSON lines. Neither holds anything that a caller wrote."""

import json
import logging
import time
from datetime import UTC, datetime

import prometheus_client as prometheus
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.masking import mask
from vibe_check.server.visit import VISIT_KEY, RequestLog
from vibe_check.settings import Settings
from vibe_check.store.tokens import OPERATOR_NAME

_LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}
_POLLED_ROUTES = ("/healthz", "/readyz", "/metrics")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_logger = logging.getLogger(__name__)


def start_logging(settings: Settings) -> None:
    """One person's server is quiet unless asked. A team's logs every request."""
    level = settings.trusted("VIBE_CHECK_LOG_LEVEL") or ("info" if settings.database_url else "warning")
    if level.lower() not in _LEVELS:
        raise InputError(f"VIBE_CHECK_LOG_LEVEL is {excerpt(level, 40)!r}; use {', '.join(_LEVELS)}")
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    handler.setLevel(_LEVELS[level.lower()])
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("vibe_check").setLevel(handler.level)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": mask(super().format(record)),
        }
        return json.dumps(line | getattr(record, "fields", {}))


class Telemetry:
    def __init__(self) -> None:
        self._registry = prometheus.CollectorRegistry()
        self._requests = prometheus.Counter(
            "vibe_check_http_requests", "Requests answered.", ["route", "status"], registry=self._registry
        )
        self._seconds = prometheus.Histogram(
            "vibe_check_http_request_seconds",
            "Time to answer.",
            ["route"],
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self._in_flight = prometheus.Gauge(
            "vibe_check_http_requests_in_flight", "Requests being answered.", registry=self._registry
        )
        self._calls = prometheus.Counter(
            "vibe_check_tool_calls",
            "Tool calls, by decision, ok or error.",
            ["tool", "outcome"],
            registry=self._registry,
        )
        prometheus.ProcessCollector(registry=self._registry)

    def metrics(self) -> Response:
        return Response(
            prometheus.generate_latest(self._registry), media_type=prometheus.CONTENT_TYPE_PLAIN_0_0_4
        )

    async def watch(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        visit = scope[VISIT_KEY] = RequestLog()
        started = time.perf_counter()

        async def send_and_note(message: Message) -> None:
            visit.status = message.get("status", visit.status)
            await send(message)

        self._in_flight.inc()
        try:
            await app(scope, receive, send_and_note)
        except Exception:
            visit.status = 500
            raise
        finally:
            self._in_flight.dec()
            self._record(visit, time.perf_counter() - started)

    def _record(self, visit: RequestLog, seconds: float) -> None:
        self._requests.labels(visit.route, visit.status).inc()
        self._seconds.labels(visit.route).observe(seconds)
        if visit.outcome:
            self._calls.labels(visit.tool, visit.outcome).inc()
        level = logging.WARNING if visit.problem else logging.INFO
        if _logger.isEnabledFor(level) and not (visit.route in _POLLED_ROUTES and visit.status == 200):
            caller = visit.caller
            fields = {
                "route": visit.route,
                "status": visit.status,
                "ms": round(seconds * 1000, 1),
                "member": (caller.member or OPERATOR_NAME) if caller and caller.has_token else "",
                "tool": visit.tool,
                "outcome": visit.outcome,
                "problem": visit.problem,
            }
            _logger.log(level, "request", extra={"fields": {k: v for k, v in fields.items() if v != ""}})
