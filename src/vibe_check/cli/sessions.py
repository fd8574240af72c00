"""vibe-check sessions"""

import json
import sys
from typing import Annotated, Any

import typer

from vibe_check.cli.opening import current_project, open_mentor
from vibe_check.cli.terminal import (
    DECISION_STYLES,
    JsonFlag,
    console,
    local_time,
    plain,
    print_json,
    print_table,
    say,
)
from vibe_check.excerpts import excerpt
from vibe_check.mentor.history import as_event_log, find_session
from vibe_check.mentor.lessons.exchange import iso_time
from vibe_check.store.events import EventLog, SessionSummary

app = typer.Typer()


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        list_sessions(as_json)


@app.command("list")
def list_sessions(as_json: JsonFlag = False) -> None:
    """List sessions, the most recent first."""
    with open_mentor() as mentor:
        sessions = EventLog(mentor.database).sessions()
    if as_json:
        print_json([_to_dict(summary) for summary in sessions])
    elif sessions:
        print_table(("Session", "Last active", "Events", "Interrupts", "Project"), map(_row, sessions))
    else:
        say("No sessions yet. They appear once an agent calls vibe_check or a hook fires.")


@app.command()
def show(
    session: Annotated[
        str | None, typer.Argument(help="An id, or its start. By default, the latest.")
    ] = None,
    project: Annotated[str | None, typer.Option(help="As `list` shows it, where ids clash.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print an event log that `replay` reads.")] = False,
) -> None:
    """Show what happened in a session, and what the mentor said."""
    with open_mentor() as mentor:
        log = EventLog(mentor.database)
        where = current_project(mentor).project if project is None else project
        scope = find_session(log, session, where, only_there=project is not None)
        for record in as_event_log(scope, log.all(scope)):
            if as_json:
                sys.stdout.write(json.dumps(record) + "\n")
            else:
                _print_record(record)


def _to_dict(summary: SessionSummary) -> dict[str, Any]:
    return {
        "session": summary.scope.session or None,
        "project": summary.scope.project or None,
        "startedAt": iso_time(summary.started_at),
        "lastActiveAt": iso_time(summary.last_at),
        "events": summary.events,
        "interrupts": summary.interrupts,
    }


def _row(summary: SessionSummary) -> tuple[str, ...]:
    scope = summary.scope
    counts = (f"{summary.events:,}", f"{summary.interrupts:,}")
    return (scope.session or "(none)", local_time(summary.last_at), *counts, scope.project or "(none)")


def _print_record(record: dict[str, Any]) -> None:
    out = console()
    what = next((record[key] for key in ("command", "path", "name", "plan", "text") if record.get(key)), "")
    when = plain(local_time(record["at"]), "dim")
    out.print(when + plain(f"  {record['type']:<6}  ", "bold") + plain(excerpt(what, 100)), soft_wrap=True)
    if verdict := record.get("verdict"):
        # The old server gave advice without a decision.
        decision = verdict.get("decision", "advice")
        label = plain(f"  {decision}  ", f"bold {DECISION_STYLES.get(decision, '')}")
        out.print(label + plain(excerpt(verdict["advice"], 600)), soft_wrap=True)
