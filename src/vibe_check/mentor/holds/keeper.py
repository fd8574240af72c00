"""A pause is a second look: deny the first try, then stand aside if the action can be undone."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vibe_check.errors import StoreError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Event
from vibe_check.mentor.rules.exemptions import exemption_id
from vibe_check.mentor.signals import patterns
from vibe_check.mentor.verdict import Hold, Signal, Verdict
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.checkpoints import Checkpoints
from vibe_check.store.database import Database
from vibe_check.store.holds import Concern, HeldAction, Holds


class HoldKeeper:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._holds = Holds(database)
        self._checkpoints = Checkpoints(settings)

    def on_prompt(self, scope: Scope, cwd: str | None) -> None:
        """Keep a copy of the work that git could not restore."""
        if cwd and scope.project and self._checkpoints.enabled:
            self._checkpoints.at_prompt(scope.project, cwd)

    def apply(self, scope: Scope, event: Event, verdict: Verdict) -> Verdict:
        """What becomes of a verdict that stops an action about to run."""
        signals = [signal for signal in verdict.signals if signal.decision in ("pause", "block")]
        concerns = [_concern(signal) for signal in signals]
        fingerprint = _fingerprint(event)
        with self._database.transaction():
            earlier = self._holds.find(scope, fingerprint)
            # A concern that nobody has seen yet makes this a first try.
            repeat = earlier if earlier and _has_seen(earlier, verdict, concerns) else None
            allowed = repeat is not None and repeat.allowed and self._holds.release(repeat.id)
            if not allowed:
                hold_id = self._holds.hold(scope, fingerprint, _describe(event), verdict.decision, concerns)

        if allowed:
            self._checkpoint_if_possible(scope, event, signals)
            return Verdict(source=verdict.source, note=verdict.note)
        if verdict.decision == "block":
            return _held(verdict, hold_id, concerns, "Trying again will not lift this.")
        obstacle = self._why_no_checkpoint(signals)
        if repeat is None:
            return _held(verdict, hold_id, concerns, _what_repeating_does(signals, obstacle))
        if not obstacle:
            try:
                checkpoint_id = self._checkpoint(scope, event, signals)
            except StoreError as error:
                obstacle = excerpt(str(error), 240)
            else:
                self._holds.release(hold_id)
                return _standing_aside(verdict, checkpoint_id)
        next_step = f"The user must decide, because {obstacle}. Do not work around it."
        return _held(verdict, hold_id, concerns, next_step, needs_user=True)

    def _why_no_checkpoint(self, signals: Sequence[Signal]) -> str:
        if not signals or not all(signal.files_at_stake for signal in signals):
            return "no checkpoint can undo this"
        return "" if self._checkpoints.enabled else "checkpoints are turned off"

    def _checkpoint(self, scope: Scope, event: Event, signals: Sequence[Signal]) -> str:
        paths = [path for signal in signals for path in signal.files_at_stake]
        return self._checkpoints.before_action(scope.project, event.cwd, paths, _describe(event)).id

    def _checkpoint_if_possible(self, scope: Scope, event: Event, signals: Sequence[Signal]) -> None:
        if self._checkpoints.enabled and any(signal.files_at_stake for signal in signals):
            # The user has decided, with or without a copy.
            with suppress(StoreError):
                self._checkpoint(scope, event, signals)


def _concern(signal: Signal) -> Concern:
    rule = signal.subject if signal.trait == "rule-violation" else ""
    return Concern(exemption_id(signal), signal.evidence, rule)


def _has_seen(earlier: HeldAction, verdict: Verdict, concerns: Sequence[Concern]) -> bool:
    seen = {concern.id for concern in earlier.concerns}
    has_worsened = verdict.decision == "block" and earlier.decision != "block"
    return not has_worsened and all(concern.id in seen for concern in concerns)


def _fingerprint(event: Event) -> str:
    # An agent rewords a shell call's other arguments, such as its description, on every try.
    arguments = event.input if event.type == "tool" else {}
    action = [event.type, event.cwd, event.command.strip(), event.path, event.old, event.new, event.content]
    text = json.dumps([*action, event.name, dict(arguments)], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def _describe(event: Event) -> str:
    if event.type == "tool":
        return excerpt(f"{event.name} {json.dumps(dict(event.input), ensure_ascii=False, default=str)}", 300)
    return excerpt(event.command or f"{event.type} {event.path}", 300)


def _what_repeating_does(signals: Sequence[Signal], obstacle: str) -> str:
    # Pacing escalates a pattern only once, so its repeat is not stopped at all.
    if signals and all(signal.id in patterns.SIGNAL_IDS for signal in signals):
        return "If it is still right, repeat it: this is asked only once."
    if obstacle:
        return f"Repeating it will only put it to the user, because {obstacle}."
    return "If it is still right, repeat it unchanged: it will run once a checkpoint holds these files."


def _held(
    verdict: Verdict, hold_id: str, concerns: Sequence[Concern], next_step: str, *, needs_user: bool = False
) -> Verdict:
    offer = f"The user (not you) can let it through once with `vibe-check allow {hold_id}`"
    if ids := dict.fromkeys(concern.id for concern in concerns):
        commands = " and ".join(f"`vibe-check allow {signal_id}`" for signal_id in ids)
        offer += f", or exempt it in this project with {commands}"
    advice = f"{verdict.advice}\n{next_step} {offer}.".strip()
    return replace(verdict, advice=advice, hold=Hold(hold_id, needs_user))


def _standing_aside(verdict: Verdict, checkpoint_id: str) -> Verdict:
    advice = (
        f"Checkpoint {checkpoint_id} holds the files at stake, so this may go ahead. "
        f"Tell the user that `vibe-check undo {checkpoint_id}` brings them back."
    )
    signals = tuple(replace(signal, decision="reflect") for signal in verdict.signals)
    return replace(verdict, decision="reflect", advice=advice, questions=(), signals=signals, hold=None)
