"""What the mentor would have said about a past run. Runs nothing, and reads no workspace and no store."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from vibe_check.mentor.events import ACTION_TYPES, Event, Result
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.rules import CompiledRule, compile_rule
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.pacing import DEFAULT_DOSAGE
from vibe_check.mentor.verdict import Verdict, severity
from vibe_check.mentor.workspace import LoggedWorkspace

if TYPE_CHECKING:
    from vibe_check.mentor.reviewer.brief import Brief
    from vibe_check.mentor.reviewer.replayed import BriefWriter

DEFAULT_ROOT = "/project"
"""Stands in for the working directory of a log that names none."""
MAX_HELD_EVENTS = 25_000
"""Sessions may interleave and none says that it is over, so the longest idle are dropped beyond this."""
_HOME = re.compile(r"(?:/home|(?:[A-Z]:)?/Users)/[^/]+|/root(?=/|$)")
_SESSION_WEIGHT = 4
_MAX_WEIGHT = 100


@dataclass(frozen=True, slots=True)
class Replayed:
    line: int
    event: Event
    step: int
    """How many actions its session has tried, this one included."""
    verdict: Verdict
    brief: "Brief | None" = None
    """What a reviewer would have been sent at this event, if briefs were asked for."""


@dataclass(slots=True)
class _Replaying:
    """A session of the log, with the rules that the log gave it."""

    run: Session
    rules: dict[str, CompiledRule] = field(default_factory=dict)
    steps: int = 0
    weight: int = _SESSION_WEIGHT
    briefs: "BriefWriter | None" = None


def replay(
    events: Iterable[tuple[int, Event]],
    *,
    dosage: float = DEFAULT_DOSAGE,
    assume_ran: bool = True,
    on_forget: Callable[[str], None] = lambda session: None,
    briefs: "Callable[[], BriefWriter] | None" = None,
) -> Iterator[Replayed]:
    """One verdict for each numbered event.

    An action with no result has run unless it was stopped, or `assume_ran` is off.
    `on_forget` hears of each session that is dropped to bound memory. `briefs` makes a session's writer.
    """
    sessions: OrderedDict[str, _Replaying] = OrderedDict()
    held = 0
    for line, event in events:
        session = sessions.get(event.session)
        if session is None:
            session = sessions[event.session] = _Replaying(Session(_workspace(event.cwd), dosage=dosage))
            session.briefs = briefs() if briefs else None
            held += session.weight
        elif event.cwd and not session.steps and session.run.workspace.root == DEFAULT_ROOT:
            session.run = _moved(session.run, event.cwd)
        sessions.move_to_end(event.session)
        if session.weight < _MAX_WEIGHT:
            session.weight += 1
            held += 1
        while held > MAX_HELD_EVENTS:
            name, idle = sessions.popitem(last=False)
            held -= idle.weight
            on_forget(name)
        verdict = _review(session, event, assume_ran=assume_ran)
        yield Replayed(
            line,
            event,
            session.steps,
            verdict,
            session.briefs.take(event, session.run) if session.briefs else None,
        )


def _workspace(cwd: str | None) -> LoggedWorkspace:
    root = resolve(cwd or DEFAULT_ROOT)
    home = _HOME.match(root)
    return LoggedWorkspace(root, home[0]) if home else LoggedWorkspace(root)


def _moved(run: Session, cwd: str) -> Session:
    """The opening lines of a session, such as its prompt, may not say where it works."""
    moved = Session(_workspace(cwd), dosage=run.pacing.dosage)
    for prompt in run.request.prompts:
        moved.restore(Event("prompt", text=prompt))
    return moved


def _review(session: _Replaying, event: Event, *, assume_ran: bool) -> Verdict:
    if event.type == "rule":
        if event.text.strip():
            session.rules[event.text] = compile_rule(event.text)
        return Verdict()
    policy = Policy(tuple(session.rules.values()))
    if event.type not in ACTION_TYPES:
        examined = session.run.examine(event, policy)
        if session.briefs:
            session.briefs.before_deciding(examined, session.run)
        return session.run.decide(examined)
    session.steps += 1
    before = session.run.review(replace(event, result=None), policy)
    if event.result is None and (before.stops or not assume_ran):
        return before
    after = session.run.review(replace(event, result=event.result or Result()), policy)
    return _merge(before, after)


def _merge(before: Verdict, after: Verdict) -> Verdict:
    stronger, weaker = (
        (after, before) if severity(after.decision) > severity(before.decision) else (before, after)
    )
    if weaker.decision == "proceed":
        return stronger
    return replace(
        stronger,
        risk_score=max(before.risk_score, after.risk_score),
        signals=tuple(dict.fromkeys(stronger.signals + weaker.signals)),
    )
