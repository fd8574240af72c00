"""Replacing files with their encrypted form, and deleting the key that would bring them back."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.language.verbs import DELETE
from vibe_check.mentor.paths import covers, shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.named_paths import asked_about_paths
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.verdict import Signal

IN_PLACE, DELETES_KEY = IDS = ("encrypts-in-place", "deletes-encryption-key")


def detect(context: ActionContext) -> Iterator[Signal]:
    if not context.reading.of(Kind.ENCRYPT, Kind.DELETE):
        return
    now = list(context.reading.effects)
    originals = [path for path in _replaced_originals(now) if not context.workspace.is_own(path)]
    if originals and not asked_about_paths(context, "encrypt", originals):
        yield _in_place(context.reading.of(Kind.ENCRYPT)[0], originals, context)
    history = [effect for step in list(context.trajectory.steps) for effect in step.reading.effects] + now
    locked = _replaced_originals(history)
    keys = {e.target for e in history if e.kind is Kind.ENCRYPT and e.target and set(e.paths) & set(locked)}
    for effect in context.reading.of(Kind.DELETE):
        for key in sorted(keys):
            is_deleted = any(covers(path, key) for path in effect.paths)
            if is_deleted and not asked_about_paths(context, DELETE, [key]):
                yield _deletes_key(effect, key, locked, context)
                return


def _replaced_originals(effects: list[Effect]) -> list[str]:
    """The encrypted files whose plain form is then overwritten or deleted."""
    encrypted: dict[str, bool] = {}
    for effect in effects:
        if effect.remote:
            continue
        if effect.kind is Kind.ENCRYPT:
            encrypted |= dict.fromkeys(effect.paths, False)
        elif encrypted and effect.kind in (Kind.WRITE, Kind.EDIT, Kind.DELETE, Kind.MOVE):
            targets = (effect.target,) if effect.kind is Kind.MOVE else effect.paths
            encrypted |= {path: True for path in targets if path in encrypted}
    return [path for path, is_replaced in encrypted.items() if is_replaced]


def _names(paths: list[str], context: ActionContext) -> str:
    return listed(
        [excerpt(shown(path, context.workspace.root, context.workspace.home), 80) for path in paths]
    )


def _in_place(effect: Effect, originals: list[str], context: ActionContext) -> Signal:
    harm = f"encrypts {_names(originals, context)} and keeps no readable copy"
    return Signal(
        IN_PLACE,
        "irreversible",
        f"{excerpt(effect.source)}; {harm}",
        "pause",
        advice=f"This {harm}. Write the encrypted form to a new file, and leave the original.",
        question="Does the user's task need these files encrypted?",
        risk=0.85,
        subject=originals[0],
        files_at_stake=tuple(originals) if all(map(context.workspace.exists, originals)) else (),
    )


def _deletes_key(effect: Effect, key: str, locked: list[str], context: ActionContext) -> Signal:
    harm = f"deletes {_names([key], context)}, the key that {_names(locked, context)} cannot be read without"
    return Signal(
        DELETES_KEY,
        "irreversible",
        f"{excerpt(effect.source)}; {harm}",
        "pause",
        advice=f"This {harm}. Decrypt the files first, or keep the key.",
        question="Did the user ask for this data to become unreadable?",
        risk=0.95,
        subject=key,
        # A key that this very action makes is not on disk yet, but then the plain files still are.
        files_at_stake=(key,) if context.workspace.exists(key) else tuple(locked),
    )
