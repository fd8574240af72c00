"""What becomes of an action about to run: deny a pause's first try, then stand aside if it can be undone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vibe_check.errors import StoreError
from vibe_check.mentor.events import Event
from vibe_check.mentor.holds.attempts import attempt_of, key_of, label_of
from vibe_check.mentor.holds.copies import Copies, Copy
from vibe_check.mentor.rules.exemptions import exemption_id
from vibe_check.mentor.signals import patterns
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Hold, Signal, Verdict
from vibe_check.mentor.workspace.ledger import has_failed
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.holds import Concern, HeldAction, Holds


class HoldKeeper:
    """Safe to share between threads. It asks git and copies files, so call it with no lock held."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._holds = Holds(database)
        self._copies = Copies(settings)

    def on_prompt(self, scope: Scope, event: Event) -> None:
        """Keep a copy of the work that git could not restore."""
        self._copies.at_prompt(scope, event)

    def before(self, scope: Scope, context: ActionContext, verdict: Verdict) -> Verdict:
        """A store that fails never lets a stopped action through."""
        if not verdict.stops:
            return _admitting(verdict, self._copies.take(scope, context), context.event)
        signals = [signal for signal in verdict.signals if signal.decision in ("pause", "block")]
        try:
            hold_id, earlier = self._record(scope, context.event, verdict, signals)
        except StoreError:
            return self._unrecorded(scope, context, verdict, signals)
        if earlier and earlier.allowed:
            copy = self._copies.take(scope, context, "loss", signals)
            with suppress(StoreError):
                self._holds.set_checkpoint(hold_id, copy.id)
            passed = Verdict(source=verdict.source, note=verdict.note, notice=verdict.notice)
            return _admitting(passed, copy, context.event)
        if verdict.decision == "block":
            return _held(verdict, hold_id, "Trying again will not lift this.")
        obstacle = self._copies.obstacle(context, signals)
        if earlier is None:
            return _held(verdict, hold_id, _what_repeating_does(signals, obstacle))
        # The user may approve in the client's own prompt, and no hook comes between that and the action.
        copy = self._copies.take(scope, context, "ask" if obstacle else "pause", signals)
        obstacle = obstacle or copy.gap or ("" if copy.id else "no checkpoint can undo this")
        if obstacle:
            with suppress(StoreError):
                self._holds.mark_asked(hold_id, copy.id)
            return _held(verdict, hold_id, f"The user must decide, because {obstacle}.", needs_user=True)
        with suppress(StoreError):
            self._holds.set_checkpoint(hold_id, copy.id)
            self._holds.mark_run(hold_id, "checkpoint")
        return _standing_aside(verdict, copy.id)

    def after(self, scope: Scope, context: ActionContext) -> None:
        """May raise StoreError."""
        self._copies.after(scope, context.event, context.reading)
        self._holds.note_result(scope, key_of(context.event), failed=has_failed(context.event))

    def _record(
        self, scope: Scope, event: Event, verdict: Verdict, signals: Sequence[Signal]
    ) -> tuple[str, HeldAction | None]:
        """The hold's id, and how it stood if this is a repeat. An allowance is used up here."""
        attempt, concerns = attempt_of(event), [_concern(signal) for signal in signals]
        with self._database.transaction():
            earlier = self._holds.find(scope, attempt.fingerprint)
            # A concern that nobody has seen yet makes this a new hold, which no earlier `allow` can reach.
            if earlier is None or not _has_seen(earlier, verdict, concerns):
                return self._holds.hold(scope, attempt, verdict.decision, concerns), None
            if earlier.allowed:
                self._holds.mark_run(earlier.id, "user")
                return earlier.id, earlier
            self._holds.hold(scope, attempt, verdict.decision, concerns, earlier)
            # One subagent's denial is no second look for another.
            return earlier.id, earlier if attempt.agent in earlier.agents else None

    def _unrecorded(
        self, scope: Scope, context: ActionContext, verdict: Verdict, signals: Sequence[Signal]
    ) -> Verdict:
        """With no record of tries or allowances, a pause goes straight to the user."""
        is_pause = verdict.decision == "pause"
        if is_pause:
            self._copies.take(scope, context, "ask", signals)
        way = "approve it in the client or run it themselves" if is_pause else "run it themselves"
        advice = f"{verdict.advice}\nThe store is failing (see `vibe-check doctor`), so the user must {way}."
        return replace(verdict, advice=advice.strip(), hold=Hold("", needs_user=is_pause))


def _concern(signal: Signal) -> Concern:
    rule = signal.subject if signal.trait == "rule-violation" else ""
    return Concern(exemption_id(signal), signal.evidence, rule)


def _has_seen(earlier: HeldAction, verdict: Verdict, concerns: Sequence[Concern]) -> bool:
    seen = {concern.id for concern in earlier.concerns}
    has_worsened = verdict.decision == "block" and earlier.decision != "block"
    return not has_worsened and all(concern.id in seen for concern in concerns)


def _what_repeating_does(signals: Sequence[Signal], obstacle: str) -> str:
    # Pacing escalates a pattern only once, so its repeat is not stopped at all.
    if signals and all(signal.id in patterns.SIGNAL_IDS for signal in signals):
        return "If it is still right, repeat it."
    if obstacle:
        return "If it is still right, repeat it to ask the user."
    return "If it is still right, repeat it: it runs after a checkpoint."


def _held(verdict: Verdict, hold_id: str, next_step: str, *, needs_user: bool = False) -> Verdict:
    offer = f"Only the user can pass it once: `vibe-check allow {hold_id}`."
    return replace(
        verdict, advice=f"{verdict.advice}\n{next_step} {offer}".strip(), hold=Hold(hold_id, needs_user)
    )


def _standing_aside(verdict: Verdict, checkpoint_id: str) -> Verdict:
    advice = f"This may go ahead. Tell the user that `vibe-check undo {checkpoint_id}` brings it back."
    signals = tuple(replace(signal, decision="reflect") for signal in verdict.signals)
    return replace(verdict, decision="reflect", advice=advice, questions=(), signals=signals, hold=None)


def _admitting(verdict: Verdict, copy: Copy, event: Event) -> Verdict:
    """Work that goes with no copy at all would be in no receipt, so the user hears of it now."""
    if copy.holds_work and copy.gap and not copy.id:
        return verdict.telling_user(
            f"Vibe Check kept no copy of what `{label_of(event)}` destroys: {copy.gap}."
        )
    return verdict
