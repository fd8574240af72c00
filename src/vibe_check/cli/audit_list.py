"""`vibe-check audit` over several servers: paths, a list in a file, or those that are installed."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import typer

from vibe_check.audit.findings import Outcome, UnreachableError
from vibe_check.audit.listing import neighbours
from vibe_check.audit.live.options import HttpTarget, StdioTarget, Target
from vibe_check.audit.quoting import quote, visible
from vibe_check.audit.report import Report, not_audited
from vibe_check.audit.runner import AuditOptions, Subject, conclude, run_checks
from vibe_check.cli.audit_output import showing_progress
from vibe_check.cli.terminal import console, plain, warn
from vibe_check.clients.config.servers import ConfiguredServer, installed_servers, listed_servers
from vibe_check.errors import InputError
from vibe_check.excerpts import counted
from vibe_check.masking import mask
from vibe_check.settings import load_settings


def audit_list(
    paths: Sequence[Path], list_file: Path | None, options: AuditOptions, *, installed: bool, yes: bool
) -> list[Report]:
    settings = load_settings()
    servers = [ConfiguredServer(path.resolve().name, path, source=path) for path in paths]
    if list_file:
        if not (listed := listed_servers(list_file, settings)):
            raise InputError(f'{list_file} lists no servers; write [servers.NAME], then path = "…" under it')
        servers += listed
    configured = installed_servers(settings, warn) if installed else []
    servers += _without_repeats(configured)
    if not servers:
        warn("no client's config names a server")
    if set(options.checks) != {"source"}:
        _ask_to_start([server for server in servers if _subject(server).target], options, yes=yes)
    results = [(server, _check(server, options)) for server in servers]
    outcomes = [(server, result) for server, result in results if isinstance(result, Outcome)]
    return [
        conclude(_subject(server), _among_neighbours(server, result, outcomes, configured), options)
        if isinstance(result, Outcome)
        else result
        for server, result in results
    ]


def _among_neighbours(
    server: ConfiguredServer,
    outcome: Outcome,
    outcomes: Sequence[tuple[ConfiguredServer, Outcome]],
    configured: Sequence[ConfiguredServer],
) -> Outcome:
    """Servers meet only where one client's config names both."""

    def configs_of(one: ConfiguredServer) -> set[Path]:
        return {other.file for other in configured if _is_same(one, other)}

    if "protocol" not in outcome.checks:
        return outcome
    others = {
        other.name: theirs.tools
        for other, theirs in outcomes
        if not _is_same(server, other) and configs_of(server) & configs_of(other)
    }
    return replace(outcome, findings=(*outcome.findings, *neighbours.check(outcome.tools, others)))


def _is_same(server: ConfiguredServer, other: ConfiguredServer) -> bool:
    return replace(server, file=other.file) == other


def _without_repeats(servers: Sequence[ConfiguredServer]) -> list[ConfiguredServer]:
    """Users give several clients the same server."""
    kept: list[ConfiguredServer] = []
    for server in servers:
        if not any(_is_same(server, other) for other in kept):
            kept.append(server)
    return kept


def _ask_to_start(servers: Sequence[ConfiguredServer], options: AuditOptions, *, yes: bool) -> None:
    if not servers:
        return
    errors = console(stderr=True)
    for server in servers:
        errors.print(plain(visible(server.name), "bold"), plain(visible(f"({server.file})"), "dim"))
        # In full, since the part that was cut could be the part that matters.
        lines = mask(replace(_subject(server), path=None).label).splitlines()
        query = parse_qs(urlsplit(server.url or "").query)
        if names := [*server.env, *server.headers, *query]:
            lines.append(f"with {', '.join(names)}")
        errors.print(plain("\n".join(f"  {visible(line)}" for line in lines)), soft_wrap=True)
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError("no server was started: there is no terminal to ask at, so add --yes to go ahead")
    question = f"Start {counted(len(servers), 'server')}, and call {_what_is_called(options)}?"
    if not typer.confirm(question, err=True):
        raise InputError("no server was started")


def _what_is_called(options: AuditOptions) -> str:
    if options.live.dry_run:
        return "no tool"
    if options.live.tools:
        return "the tools named with --tool, even if they write"
    return (
        "ALL tools, even those that write or delete"
        if options.live.include_destructive
        else "read-only tools"
    )


def _check(server: ConfiguredServer, options: AuditOptions) -> Outcome | Report:
    """A server that cannot be audited has its report at once."""
    subject, problem = _subject(server), server.problem
    if problem is None:
        try:
            with showing_progress(server.name) as on_progress:
                return run_checks(subject, options, on_progress)
        except (UnreachableError, InputError) as error:
            problem = str(error)
    return replace(not_audited(subject.label, problem), name=quote(server.name, 100))


def _subject(server: ConfiguredServer) -> Subject:
    target: Target | None = None
    if server.command:
        target = StdioTarget(server.command, server.env, str(server.cwd))
    elif server.url:
        target = HttpTarget(server.url, server.headers)
    return Subject(server.source, target, server.name)
