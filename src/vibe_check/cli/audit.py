"""`vibe-check audit`"""

import atexit
import gc
import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import typer

from vibe_check.audit.findings import Check, UnreachableError
from vibe_check.audit.live.options import LiveOptions, check_timeout
from vibe_check.audit.project_table import load_project_table
from vibe_check.audit.report import exit_code
from vibe_check.audit.reports.earlier import read_baseline, read_earlier
from vibe_check.audit.runner import AuditOptions, Subject, run_audit
from vibe_check.cli import audit_flags as flags
from vibe_check.cli import audit_tasks
from vibe_check.cli.audit_output import STDOUT, Output, showing_progress
from vibe_check.cli.confirm import YesFlag
from vibe_check.cli.terminal import JsonFlag, warn
from vibe_check.errors import InputError

_CHARS_PER_TOKEN = 4


def command(
    words: flags.Words = None,
    url: flags.Url = None,
    tools_file: flags.ToolsFile = None,
    only: flags.Only = None,
    env: flags.Env = None,
    header: flags.Header = None,
    timeout: flags.Timeout = 15,
    tool: flags.Tool = None,
    skip_tool: flags.SkipTool = None,
    include_destructive: flags.Destructive = False,
    dry_run: flags.DryRun = False,
    seed: flags.Seed = 0,
    slow_ms: flags.Slow = 5000,
    bloat_chars: flags.Bloat = 100_000,
    concurrency: flags.Concurrency = 0,
    sequential: flags.Sequential = False,
    replay: flags.Replay = None,
    exclude: flags.Exclude = None,
    fix: flags.Fix = False,
    diff: flags.Diff = False,
    fail_under: flags.FailUnder = None,
    least_fast: flags.LeastFast = None,
    least_small: flags.LeastSmall = None,
    least_safe: flags.LeastSafe = None,
    ignore: flags.Ignores = None,
    baseline: flags.Baseline = None,
    isolated: flags.Isolated = False,
    diff_against: flags.DiffAgainst = None,
    fail_on_breaking_change: flags.FailOnBreaking = False,
    installed: flags.Installed = False,
    servers: flags.Servers = None,
    yes: YesFlag = False,
    leaderboard: flags.Leaderboard = None,
    as_json: JsonFlag = False,
    json_file: flags.JsonFile = None,
    markdown: flags.Markdown = None,
    junit: flags.Junit = None,
    sarif: flags.Sarif = None,
    badge: flags.Badge = None,
    verbose: flags.Verbose = False,
    no_color: flags.NoColor = False,
    no_save: flags.NoSave = False,
) -> None:
    """Audit an MCP server: its source at PATH, the running server, or both.

    \b
      vibe-check audit .
      vibe-check audit -- uvx mcp-server-time
      vibe-check audit . --url http://127.0.0.1:8000/mcp

    Only tools marked read-only are called, unless you say otherwise. Exits with 0 for pass or warn, 1 for
    fail, 2 for bad usage or a server that cannot be reached, and 3 for inconclusive.
    """
    if no_color:
        os.environ["NO_COLOR"] = "1"
    paths, server_command = flags.split_words(words or [], sys.argv)
    target = flags.read_target(server_command, url, env or [], header or [])
    is_list = installed or servers is not None or len(paths) > 1
    has_source = bool(paths) or not (target or tools_file)
    checks = flags.read_checks(only)
    percents = {"latency": least_fast, "response-size": least_small, "concurrency": least_safe}
    gates = {gate: percent for gate, percent in percents.items() if percent is not None}
    calls_tools = (target or installed or servers) and "reality" in checks
    needing_calls = [f"--fail-under-{gate}" for gate in gates]
    needing_calls += ["--concurrency"] * bool(concurrency) + ["--sequential"] * sequential
    check_timeout(timeout)
    _refuse(
        (not 0 <= (fail_under or 0) <= 100, "--fail-under must be from 0 to 100"),
        *((not 0 <= gates[gate] <= 100, f"--fail-under-{gate} must be from 0 to 100") for gate in gates),
        *(
            (not calls_tools, f"{flag} needs a running server, and the reality check")
            for flag in needing_calls
        ),
        (concurrency == 1, "--concurrency must be 2 or more"),
        (least_safe is not None and not concurrency, "--fail-under-concurrency needs --concurrency N"),
        (
            sequential and not (include_destructive or tool),
            "--sequential needs --include-destructive or --tool",
        ),
        (tools_file and (target or is_list), "--tools-file stands in for one running server; pass only one"),
        (fail_on_breaking_change and not diff_against, "--fail-on-breaking-change needs --diff-against FILE"),
        (is_list and target, "--url and a command are for one server; put several in --servers FILE"),
        (is_list and (baseline or diff_against), "--baseline and --diff-against are for one server"),
        ((fix or diff) and (is_list or not has_source), "--fix and --diff need one PATH"),
        (fix and (diff or dry_run), "--fix changes files; to see the changes first, pass only --diff"),
        (diff and as_json, "--diff prints a patch, which has no JSON form"),
        (replay is not None and not target, "--replay needs --url, or a command after --"),
        (replay is not None and dry_run, "--replay sends its request, so it cannot be a --dry-run"),
        (dry_run and not (target or is_list), "--dry-run needs --url, or a command after --"),
    )
    if replay is not None and target:
        with _unreachable_as_exit_2():
            return audit_tasks.replay(target, replay, timeout)

    files = [("json", STDOUT if as_json else None), ("json", json_file), ("markdown", markdown)]
    files += [("junit", junit), ("sarif", sarif), ("badge", badge)]
    output = Output(
        [(kind, path) for kind, path in files if path], leaderboard, is_list, verbose, not no_save
    )
    output.check()
    # A server that is ranked does not get to grade itself.
    isolated = isolated or is_list or leaderboard is not None
    options = AuditOptions(
        checks=checks,
        live=LiveOptions(
            timeout=timeout,
            tools=tool or (),
            skip_tools=skip_tool or (),
            include_destructive=include_destructive,
            dry_run=dry_run,
            seed=seed,
            slow_seconds=slow_ms / 1000,
            large_tokens=math.ceil(bloat_chars / _CHARS_PER_TOKEN),
            concurrency=concurrency,
            sequential=sequential,
        ),
        exclude=exclude or (),
        ignores=flags.read_ignores(ignore),
        obey_comments=not isolated,
        baseline=read_baseline(baseline) if baseline else (),
        earlier=read_earlier(diff_against) if diff_against else None,
        fail_on_breaking_change=fail_on_breaking_change,
        fail_under=fail_under,
        gates=gates,
    )
    if is_list:
        from vibe_check.cli.audit_list import audit_list

        reports = audit_list(paths, servers, options, installed=installed, yes=yes)
    else:
        subject = Subject(
            (paths[0] if paths else Path()) if has_source else None, target, tools_file=tools_file
        )
        _require_possible(options.checks if only else (), subject)
        options = options if isolated else _with_project_table(options, subject)
        if (fix or diff) and subject.path:
            audit_tasks.repair(subject.path, options.exclude, apply=fix)
        if diff:
            return None
        if target is None:
            _leave_memory_to_exit()
        with _unreachable_as_exit_2(), showing_progress() as on_progress:
            reports = [run_audit(subject, options, on_progress)]
    output.deliver(reports)
    raise typer.Exit(exit_code(reports))


def _leave_memory_to_exit() -> None:
    """The process ends with the report, and taking a scan's trees apart first would only delay that."""
    from vibe_check.audit.source.scan import collect_rarely

    collect_rarely()
    atexit.register(gc.freeze)


def _refuse(*mistakes: tuple[object, str]) -> None:
    for is_made, message in mistakes:
        if is_made:
            raise InputError(message)


def _require_possible(checks: Sequence[Check], subject: Subject) -> None:
    possible = ("source", "protocol") if subject.tools_file else ("source",)
    live = ",".join(check for check in checks if check not in possible)
    _refuse(
        ("source" in checks and not subject.path, "--only source needs a PATH"),
        (live and not subject.target, f"--only {live} needs --url, or a command after --"),
    )


def _with_project_table(options: AuditOptions, subject: Subject) -> AuditOptions:
    table = load_project_table(*filter(None, [subject.path, Path()]))
    for warning in table.warnings:
        warn(warning)
    skip_tools = (*options.live.skip_tools, *table.skip_tools)
    return replace(
        options,
        live=replace(options.live, skip_tools=skip_tools, arguments=table.arguments),
        exclude=(*options.exclude, *table.exclude),
        ignores=(*options.ignores, *table.ignores),
        fail_under=table.fail_under if options.fail_under is None else options.fail_under,
    )


@contextmanager
def _unreachable_as_exit_2() -> Iterator[None]:
    try:
        yield
    except UnreachableError as error:
        raise InputError(str(error)) from error
