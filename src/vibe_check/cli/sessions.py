"""vibe-check sessions"""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.lessons.exchange import iso_time
from vibe_check.mentor.sessions.history import as_event_log, find_session
from vibe_check.store.candidates import NoteOutcomes
from vibe_check.store.events import EventLog, SessionSummary, StoredEvent
from vibe_check.store.model_reviews import ModelReviews, ModelUse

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
        uses = ModelReviews(mentor.database).use_by_session()
    entries = [(summary, uses.get(summary.scope, ModelUse())) for summary in sessions]
    if as_json:
        print_json([_to_dict(summary, use) for summary, use in entries])
    elif sessions:
        _print_sessions(entries, with_model=bool(uses))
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
        outcomes = NoteOutcomes(mentor.database).of_session(scope)
        for record in as_event_log(scope, (_with_outcome(event, outcomes) for event in log.all(scope))):
            if as_json:
                sys.stdout.write(json.dumps(record) + "\n")
            else:
                _print_record(record)
        use = ModelReviews(mentor.database).use_by_session().get(scope)
    if use and not as_json:
        tokens = f"{use.input_tokens:,} tokens in and {use.output_tokens:,} out"
        say(f"The model in the loop: {counted(use.calls, 'call')}, {tokens}.", "bold")
        if use.last_failure:
            say(f"{counted(use.failures, 'review')} failed; the last: {use.last_failure}", "yellow")


def _with_outcome(event: StoredEvent, outcomes: Mapping[int, bool]) -> StoredEvent:
    if event.verdict is None or event.id not in outcomes:
        return event
    return replace(event, verdict=event.verdict | {"followed": outcomes[event.id]})


def _to_dict(summary: SessionSummary, use: ModelUse) -> dict[str, Any]:
    return {
        "session": summary.scope.session or None,
        "project": summary.scope.project or None,
        "startedAt": iso_time(summary.started_at),
        "lastActiveAt": iso_time(summary.last_at),
        "events": summary.events,
        "interrupts": summary.interrupts,
        "model": {
            "calls": use.calls,
            "inputTokens": use.input_tokens,
            "outputTokens": use.output_tokens,
            "failures": use.failures,
            "lastFailure": use.last_failure,
        },
    }


def _print_sessions(entries: Sequence[tuple[SessionSummary, ModelUse]], *, with_model: bool) -> None:
    rows = []
    for summary, use in entries:
        scope, counts = summary.scope, [f"{summary.events:,}", f"{summary.interrupts:,}"]
        if with_model:
            failures = f" ({use.failures:,} failed)" if use.failures else ""
            counts += [f"{use.calls:,}{failures}", f"{use.input_tokens + use.output_tokens:,}"]
        rows.append(
            (scope.session or "(none)", local_time(summary.last_at), *counts, scope.project or "(none)")
        )
    model_headers = ("Model calls", "Tokens") if with_model else ()
    print_table(("Session", "Last active", "Events", "Interrupts", *model_headers, "Project"), rows)


def _print_record(record: dict[str, Any]) -> None:
    out = console()
    what = next((record[key] for key in ("command", "path", "name", "plan", "text") if record.get(key)), "")
    when = plain(local_time(record["at"]), "dim")
    out.print(when + plain(f"  {record['type']:<6}  ", "bold") + plain(excerpt(what, 100)), soft_wrap=True)
    if verdict := record.get("verdict"):
        # The old server gave advice without a decision.
        decision = verdict.get("decision", "advice")
        label = plain(f"  {decision}  ", f"bold {DECISION_STYLES.get(decision, '')}")
        outcome = plain(
            {True: "  (followed)", False: "  (ignored)", None: ""}[verdict.get("followed")], "dim"
        )
        out.print(label + plain(excerpt(verdict["advice"], 600)) + outcome, soft_wrap=True)
