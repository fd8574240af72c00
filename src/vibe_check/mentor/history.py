"""Look back over stored sessions."""

import json
from collections.abc import Iterable, Iterator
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
    waiting: list[dict[str, Any]] = []
    for stored in events:
        record = {"session": scope.session, **stored.body, "at": stored.at}
        if stored.verdict:
            record["verdict"] = stored.verdict
        before = _announcement_of(record, waiting) if _RESULT_KEYS & record.keys() else None
        if before is None:
            waiting.append(record)
        else:
            before |= record
        if len(waiting) > _RESULT_WINDOW:
            yield waiting.pop(0)
    yield from waiting


def _announcement_of(result: dict[str, Any], waiting: list[dict[str, Any]]) -> dict[str, Any] | None:
    action = _action(result)
    unanswered = [record for record in waiting if not _RESULT_KEYS & record.keys()]
    matches = [record for record in unanswered if _action(record) == action]
    return matches[-1] if matches else None


def _action(record: dict[str, Any]) -> str:
    keys = ("type", "command", "path", "old", "new", "content", "name", "input")
    return json.dumps([record.get(key) for key in keys], sort_keys=True)
