"""vibe-check doctor"""

import asyncio
import platform
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from vibe_check import __version__
from vibe_check.cli.terminal import JsonFlag, local_time, plain, print_json, print_table
from vibe_check.clients.config.probe import Status, probe_installed
from vibe_check.errors import VibeCheckError
from vibe_check.excerpts import counted
from vibe_check.hook.health import recent_faults, resident_state
from vibe_check.hook.options import require_valid_settings
from vibe_check.mentor.lessons.legacy import past_imports
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.reviewer.health import describe_reviewer
from vibe_check.mentor.rules.project_file import FILE_NAME, load_project_file
from vibe_check.mentor.team.health import describe_team
from vibe_check.models.health import describe, live_call
from vibe_check.scope import project_root
from vibe_check.server.options import DEFAULT_HOST, port_state, resolve_port, resolve_transport
from vibe_check.settings import Settings, load_settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog

Outcomes = Iterator[tuple[Status, str]]
_STYLES = {"ok": "green", "warn": "yellow", "fail": "bold red"}


@dataclass(frozen=True, slots=True)
class _Check:
    name: str
    status: Status
    detail: str


def command(
    live: Annotated[bool, typer.Option("--live", help="Also make one small call to the model.")] = False,
    http: Annotated[bool, typer.Option("--http", help="Check for serving over HTTP.")] = False,
    port: Annotated[int | None, typer.Option(help="The HTTP port to check.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check keys, provider, store, port and installed clients. Exits 1 if something is broken."""
    settings = load_settings()
    areas: dict[str, Callable[[], Outcomes]] = {
        "version": _versions,
        "settings": lambda: _settings(settings),
        "keys": lambda: _keys(settings),
        "model": lambda: _model(settings, live=live),
        "model loop": lambda: _reviewer(settings),
        "store": lambda: _store(settings),
        "team": lambda: describe_team(settings),
        "port": lambda: _port(settings, port, http=http),
        "clients": lambda: _clients(settings),
        "hooks": lambda: _hooks(settings),
    }
    checks = [check for name, area in areas.items() for check in _run(name, area)]
    if as_json:
        print_json([asdict(check) for check in checks])
    else:
        rows = [(plain(check.status, _STYLES[check.status]), check.name, check.detail) for check in checks]
        print_table((), rows)
    if any(check.status == "fail" for check in checks):
        raise typer.Exit(1)


def _run(name: str, area: Callable[[], Outcomes]) -> Iterator[_Check]:
    try:
        for status, detail in area():
            yield _Check(name, status, detail)
    except VibeCheckError as error:
        yield _Check(name, "fail", str(error))


def _versions() -> Outcomes:
    yield (
        "ok",
        f"Vibe Check {__version__}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}",
    )


def _settings(settings: Settings) -> Outcomes:
    for path in (settings.home / ".env", settings.cwd / ".env"):
        yield "ok", str(path) + ("" if path.is_file() else " not found")
    for warning in settings.warnings:
        yield "warn", warning
    project_file = load_project_file(project_root(settings.cwd))
    if project_file.problem:
        yield "fail", project_file.problem
    elif project_file.rules:
        yield "ok", f"{FILE_NAME} holds {counted(len(project_file.rules), 'rule')}"


def _keys(settings: Settings) -> Outcomes:
    keys = describe(settings).keys
    for key in keys:
        yield "ok", f"{key.variable} is set in {key.origin}"
    if not keys:
        yield "ok", "none set, and none is needed"


def _model(settings: Settings, *, live: bool) -> Outcomes:
    health = describe(settings)
    if health.model:
        yield "ok", f"{health.model} at {health.base_url} ({health.reason})"
    else:
        yield "fail" if health.is_misconfigured else "ok", f"offline review only: {health.reason}"
    for ignored in health.ignored:
        yield "warn", ignored
    if live:
        call = asyncio.run(live_call(settings))
        yield "ok" if call.ok else "fail", f"live call: {call.detail}"


def _reviewer(settings: Settings) -> Outcomes:
    with closing(Database(settings)) as database:
        yield from describe_reviewer(settings, database)


def _store(settings: Settings) -> Outcomes:
    reports: list[str] = []
    with Mentor(settings, notify=reports.append) as mentor:
        database = mentor.database
        database.verify()
        sessions = counted(len(EventLog(database).sessions()), "session")
        yield "ok", f"{database.name}: {counted(mentor.lessons.size(), 'lesson')}, {sessions}"
        imports = {str(done): done.problem for done in past_imports(database)}
    for report in dict.fromkeys([*imports, *reports]):
        yield "ok" if imports.get(report) == "" else "warn", report


def _port(settings: Settings, flag: int | None, *, http: bool) -> Outcomes:
    port = resolve_port(settings, flag)
    state = port_state(DEFAULT_HOST, port)
    is_needed = flag is not None or resolve_transport(settings, http=http) == "http"
    yield "warn" if is_needed and state != "free" else "ok", f"{port} is {state}"


def _clients(settings: Settings) -> Outcomes:
    findings = probe_installed(settings)
    for finding in findings:
        yield finding.status, f"{finding.client} {finding.part}: {finding.detail}"
    if not findings:
        yield "warn", "none set up; `vibe-check install` does that"


def _hooks(settings: Settings) -> Outcomes:
    resident = resident_state(settings)
    require_valid_settings(settings)
    for pid in resident.pids:
        yield "ok", f"a resident process is running (pid {pid})"
    if not resident.pids:
        yield "ok", "the resident process " + ("starts on demand" if resident.enabled else "is turned off")
    for fault in recent_faults(settings)[-5:]:
        yield (
            "warn",
            f"{local_time(fault.at)}, {fault.client}: an event was not fully reviewed: {fault.message}",
        )
