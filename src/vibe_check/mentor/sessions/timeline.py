"""A stored session as a person reads it: each action once, with what the mentor said and what came next."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.sessions.history import by_action, has_result
from vibe_check.mentor.signals.pacing import Pacing
from vibe_check.scope import Scope
from vibe_check.store.browsing import NEWEST, Browser
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog, StoredEvent
from vibe_check.store.rulings import Outcome, Rulings

# Events read on each side of a page, so that an action at its edge finds its result and what followed.
_MARGIN = 16


@dataclass(frozen=True, slots=True)
class Remark:
    """What the mentor said about one event."""

    event_id: int
    verdict: Mapping[str, Any]
    outcome: Outcome

    @property
    def decision(self) -> str:
        # The old server gave advice without a decision.
        return str(self.verdict.get("decision", "advice"))

    @property
    def is_interrupt(self) -> bool:
        return self.decision not in ("proceed", "advice")

    @property
    def gist(self) -> str:
        """The advice's first paragraph, without the evidence if it opens with that."""
        opening = str(self.verdict.get("advice", "")).partition("\n")[0]
        for signal in self.verdict.get("signals", ()):
            opening = opening.removeprefix(f"{signal['evidence']}. ")
        return opening


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    id: int
    at: float
    step: int | None
    body: Mapping[str, Any]
    remarks: tuple[Remark, ...] = ()
    next: "TimelineEntry | None" = None
    """What happened afterwards. Set only where there is a remark."""

    @property
    def type(self) -> str:
        return str(self.body["type"])

    @property
    def is_action(self) -> bool:
        return self.type in ACTION_TYPES

    @property
    def has_run(self) -> bool:
        return has_result(self.body)

    @property
    def was_stopped(self) -> bool:
        return not self.has_run and any(remark.decision in ("pause", "block") for remark in self.remarks)

    @property
    def has_failed(self) -> bool:
        return bool(self.body.get("exit_code") or self.body.get("failed"))

    @property
    def subject(self) -> str:
        """The command, the path within the working directory, the call or the words."""
        body = self.body
        if self.type == "tool":
            return f"{body['name']} {json.dumps(body.get('input', {}), ensure_ascii=False)}"
        if path := body.get("path"):
            return str(path).removeprefix(f"{body.get('cwd')}/")
        return str(next((body[key] for key in ("command", "text", "plan", "goal") if body.get(key)), ""))


@dataclass(frozen=True, slots=True)
class Page:
    entries: Sequence[TimelineEntry]
    """The newest first."""
    older: int | None
    """The `before` of the next page."""


class Timeline:
    def __init__(self, database: Database, scope: Scope) -> None:
        self._database = database
        self._scope = scope
        self._browser = Browser(database)

    def title(self) -> str:
        """What was first asked for."""
        if prompt := self._browser.first_of_type(self._scope, "prompt"):
            return str(prompt.body["text"])
        plan = self._browser.first_of_type(self._scope, "plan")
        return str(plan.body.get("goal") or plan.body.get("userPrompt", "")) if plan else ""

    def pacing(self) -> Pacing | None:
        """None for a session of plan checks alone, which are asked for and so are not paced."""
        state = EventLog(self._database).state(self._scope)
        return Pacing.from_dict(state["pacing"]) if "pacing" in state else None

    def page(self, size: int, before: int = NEWEST) -> Page:
        earlier = self._browser.before(self._scope, before, 2 * size + _MARGIN)
        later = self._browser.starting_at(self._scope, before, _MARGIN)
        entries = [entry for entry in self._entries([*earlier, *later]) if entry.id < before]
        return Page(entries[-size:][::-1], entries[-size].id if len(entries) > size else None)

    def interrupts(self, size: int, before: int = NEWEST) -> Page:
        ids = self._browser.interrupts_before(self._scope, before, size + 1)
        entries = filter(None, map(self.entry, ids[:size]))
        return Page(list(entries), ids[size - 1] if len(ids) > size else None)

    def since(self, at: float, size: int) -> list[TimelineEntry]:
        """Oldest first."""
        first = self._browser.first_id_since(self._scope, at)
        if first is None:
            return []
        return self._entries(self._browser.starting_at(self._scope, first, 2 * size + _MARGIN))[:size]

    def entry(self, event_id: int) -> TimelineEntry | None:
        """With only the remark that this very event drew."""
        entries = self._entries(self._browser.starting_at(self._scope, event_id, _MARGIN))
        if not entries or entries[0].id != event_id:
            return None
        remarks = tuple(remark for remark in entries[0].remarks if remark.event_id == event_id)
        return replace(entries[0], remarks=remarks)

    def _entries(self, events: Sequence[StoredEvent]) -> list[TimelineEntry]:
        outcomes = Rulings(self._database).outcomes([event.id for event in events if event.verdict])
        entries = [
            TimelineEntry(
                group[0].id,
                group[0].at,
                # Parallel actions are announced at one step, and each gets its own as it ends.
                group[-1].step,
                group[0].body | group[-1].body,
                tuple(
                    Remark(it.id, it.verdict, outcomes.get(it.id, Outcome())) for it in group if it.verdict
                ),
            )
            for group in by_action(events)
        ]
        return [
            replace(entry, next=following) if entry.remarks else entry
            for entry, following in zip(entries, [*entries[1:], None], strict=False)
        ]
