"""What the user is told about the reviewer, by `install` and by `doctor`."""

from collections.abc import Iterator
from typing import Literal

from vibe_check.errors import VibeCheckError
from vibe_check.mentor.reviewer.options import LOOP_SWITCH, SUBAGENT, choose_reviewer, reviewer_options
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.model_reviews import ModelReviews

Status = Literal["ok", "warn", "fail"]
BRIEF = (
    "your prompts, plans, rules and corrections, each turn's diff, its commands with part of their "
    "output, and the agent's final message, with secrets masked"
)
_OUTLINE = (
    "your last prompts, the checked plan, advisory rules, the ids of earlier notes and, of the latest steps, "
    "commands, file names, tool arguments, the first changed lines and error lines, with secrets masked"
)


def describe_reviewer(settings: Settings, database: Database) -> Iterator[tuple[Status, str]]:
    """Makes one small call to a reviewer that the user has accepted. It holds nothing of theirs."""
    try:
        yield from _described(settings, database)
    except VibeCheckError as error:
        yield "fail", str(error)


def _described(settings: Settings, database: Database) -> Iterator[tuple[Status, str]]:
    options = reviewer_options(settings)
    if not (options.budget.per_session and options.budget.per_day):
        is_wanted = options.name or options.watches_runs
        why = "its budget is 0" if is_wanted else "`vibe-check install --reviewer NAME` turns one on"
        yield "ok", f"off: no hook event is sent to a model ({why})"
        return
    limits = f"up to {options.budget.per_session:,} reviews a session"
    limits += f" and {options.budget.per_day:,} a day" if options.name else ""
    latest = ModelReviews(database).latest()
    if options.name == SUBAGENT:
        yield "ok", f"on, {limits}: a subagent of Claude Code is given {BRIEF}"
        if latest is None:
            yield "warn", "it has not answered yet; only Claude Code can start it, at the end of a turn"
    elif (target := (choice := choose_reviewer(settings)).target) is None:
        yield "fail", f"on, but no model can be asked: {choice.reason}"
        return
    else:
        yield (
            "ok",
            f"on, {limits}: {target.name} at {target.address} is sent {BRIEF if options.name else _OUTLINE}",
        )
        if options.name:
            yield _live_call(settings, options.name)
        elif not settings.switch("VIBE_CHECK_RESIDENT", default=True):
            yield "warn", f"{LOOP_SWITCH} runs in the resident, which VIBE_CHECK_RESIDENT turns off"
    if latest and latest.failure:
        yield "warn", f"the last review failed: {latest.failure}"
    elif latest and latest.is_finished and options.name == SUBAGENT:
        yield "ok", "it answered the last time that it was asked"


def _live_call(settings: Settings, provider: str) -> tuple[Status, str]:
    from dataclasses import replace

    import anyio

    from vibe_check.models.health import live_call

    call = anyio.run(live_call, replace(settings, project_variables={}), provider)
    return "ok" if call.ok else "fail", call.detail
