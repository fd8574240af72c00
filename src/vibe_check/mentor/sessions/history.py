"""Look back over stored sessions."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from vibe_check.errors import InputError
from vibe_check.excerpts import counted, excerpt
from vibe_check.scope import Scope
from vibe_check.store.events import EventLog, StoredEvent

_RESULT_KEYS = frozenset({"output", "exit_code", "failed"})
# Clients run tools in parallel, so a result can follow its action by several events.
_RESULT_WINDOW = 50


def find_session(log: EventLog, name: str | None, project: str, *, only_there: bool = False) -> Scope:
    """By its id or the start of it; with none, the latest. `project`'s own sessions are tried first."""
    every = [summary.scope for summary in log.sessions()]
    here = [scope for scope in every if scope.project == project]
    for scopes in (here,) if only_there else (here, every):
        exact = scopes[:1] if name is None else [scope for scope in scopes if scope.session == name]
        matches = exact or [scope for scope in scopes if name and scope.session.startswith(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"{counted(len(matches), 'session')} match {excerpt(name or '')!r}; "
                "give the whole id, or name the project with --project"
            )
    wanted = "no session is stored" if name is None else f"no session has the id {excerpt(name)!r}"
    raise InputError(f"{wanted}; `vibe-check sessions` lists them")


def as_event_log(scope: Scope, events: Iterable[StoredEvent]) -> Iterator[dict[str, Any]]:
    """One record for each action, where the store has one from before it ran and one from after."""
    for group in by_action(events):
        record: dict[str, Any] = {"session": scope.session}
        for stored in group:
            record |= {**stored.body, "at": stored.at}
            if stored.verdict:
                record["verdict"] = stored.verdict
        yield record


def by_action(events: Iterable[StoredEvent]) -> Iterator[list[StoredEvent]]:
    """Each event alone, except that a result joins the event that announced its action."""
    waiting: list[list[StoredEvent]] = []
    for stored in events:
        before = _announcement_of(stored, waiting) if has_result(stored.body) else None
        if before is None:
            waiting.append([stored])
        else:
            before.append(stored)
        if len(waiting) > _RESULT_WINDOW:
            yield waiting.pop(0)
    yield from waiting


def has_result(body: Mapping[str, Any]) -> bool:
    return not _RESULT_KEYS.isdisjoint(body)


def _announcement_of(result: StoredEvent, waiting: list[list[StoredEvent]]) -> list[StoredEvent] | None:
    action = _action(result.body)
    unanswered = (group for group in reversed(waiting) if not has_result(group[-1].body))
    return next((group for group in unanswered if _action(group[0].body) == action), None)


def _action(record: dict[str, Any]) -> str:
    keys = ("type", "command", "path", "old", "new", "content", "name", "input")
    return json.dumps([record.get(key) for key in keys], sort_keys=True)
