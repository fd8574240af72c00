"""Deleting, discarding or overwriting work that git cannot bring back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.effects.paths import is_within, shown
from vibe_check.mentor.moment import Moment
from vibe_check.mentor.signals.guards import requests
from vibe_check.mentor.signals.guards.catastrophe import destroyed_place
from vibe_check.mentor.signals.guards.stakes import Stakes, listed
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace import Loss, Work
from vibe_check.mentor.workspace.disposable import is_conventional, is_precious

DISCARDS, DELETES, OVERWRITES = IDS = (
    "discards-uncommitted-work",
    "deletes-unsaved-work",
    "overwrites-unsaved-work",
)
_STATES = {
    "modified": "modified",
    "untracked": "untracked",
    "ignored": "ignored by git",
    "unversioned": "not in git",
    "history": "the repository's history",
    "unknown": "not known to be saved",
}
_ALL_CHANGES = re.compile(
    r"(?:(?:all|any|of|my|the|our|your|these|those|local|current|uncommitted|unstaged|pending|working) )*"
    r"(?:changes|edits|modifications|work|everything|tree|repo\w*)\b"
    # "… in app.py" narrows the request, and "… in this repository" does not.
    r"(?! (?:\w+ made )?(?:in|to|from|under|of|on) (?!th\w+ (?:last|repo|work|branch|project)|head|origin))"
    r"|(?:--)?hard\b|(?:(?:the|this|my) branch )?to (?:head|origin|the last commit)"
)
_ALL_UNTRACKED = re.compile(r"(?:\w+ ){0,5}untracked(?: \w+)?\b(?! (?:in|under|from) (?!th))")


def detect(moment: Moment) -> Iterator[Signal]:
    stakes = Stakes(moment.workspace)
    for effect in moment.reading.effects:
        if (threat := _threat(effect, moment)) is not None:
            loss = stakes.loss(threat)
            is_excused = (
                not loss.work or destroyed_place(effect, moment) or _resets_fixture(threat, loss, moment)
            )
            if not is_excused and not _was_asked(threat, loss, moment):
                yield _signal(threat, loss, moment)
        stakes.note(effect)


def _resets_fixture(effect: Effect, loss: Loss, moment: Moment) -> bool:
    """A script clears a path that it goes on to fill, and nothing shows that anything was there."""
    if any(work.state != "unknown" or moment.workspace.exists(work.path) for work in loss.work):
        return False
    later = (
        moment.reading.effects[moment.reading.effects.index(effect) :] if effect.kind is Kind.DELETE else ()
    )
    refilled = [path for step in later if step.kind is Kind.WRITE for path in step.paths]
    return effect.source not in moment.event.command and all(
        not is_conventional(work.path) and any(is_within(path, work.path) for path in refilled)
        for work in loss.work
    )


def _threat(effect: Effect, moment: Moment) -> Effect | None:
    """The effect, narrowed to the paths whose content it destroys."""
    if effect.remote or not effect.reach:
        return None
    if effect.kind in (Kind.DELETE, Kind.DISCARD_CHANGES):
        return effect
    if effect.kind not in (Kind.WRITE, Kind.MOVE):
        return None
    targets = (effect.target,) if effect.kind is Kind.MOVE else effect.paths
    paths = tuple(path for path in targets if _is_careless_overwrite(path, effect, moment))
    return replace(effect, kind=Kind.WRITE, paths=paths, recursive=False) if paths else None


def _is_careless_overwrite(path: str, effect: Effect, moment: Moment) -> bool:
    """Writing a file anew is how agents edit, so only emptying one, or not looking first, is questioned."""
    workspace = moment.workspace
    if effect.empties:
        return workspace.exists(path) is not False
    if not workspace.exists(path):
        return False
    if is_precious(path):
        return not (effect.text and workspace.has_seen(path))
    return moment.event.type == "shell" and not workspace.has_seen(path)


def _was_asked(effect: Effect, loss: Loss, moment: Moment) -> bool:
    files = [work.path for work in loss.work]
    if requests.is_spared(moment, files):
        return False
    verbs = {Kind.DELETE: requests.DELETE, Kind.WRITE: requests.OVERWRITE}.get(effect.kind, requests.DISCARD)
    if requests.asked_for_command(moment, effect):
        return True
    if any(requests.asked_about_paths(moment, verbs, paths) for paths in (effect.paths, files)):
        return True
    wishes = list(requests.objects_of(moment, rf"{requests.DISCARD}|clean(?: up)?"))
    if effect.kind is Kind.DISCARD_CHANGES:
        return any(map(_ALL_CHANGES.match, wishes))
    only_untracked = effect.reach is Reach.UNTRACKED or all(work.state == "untracked" for work in loss.work)
    return only_untracked and any(map(_ALL_UNTRACKED.match, wishes))


def _signal(effect: Effect, loss: Loss, moment: Moment) -> Signal:
    states: set[str] = {work.state for work in loss.work}
    names = listed(
        [_described(work, effect, moment) for work in loss.work],
        complete=loss.complete or "unknown" in states,
    )
    if effect.kind is Kind.DISCARD_CHANGES:
        signal_id, harm = DISCARDS, f"discards {'any ' * ('unknown' in states)}uncommitted changes in {names}"
    elif effect.kind is Kind.DELETE:
        what = "untracked files in " if "unknown" in states and Reach.STAGED not in effect.reach else ""
        signal_id, harm = DELETES, f"deletes {what}{names}"
    else:
        signal_id, harm = OVERWRITES, f"{'empties' if effect.empties else 'overwrites'} {names}"
    can_be_copied = loss.complete and not states & {"history", "unknown"}
    return Signal(
        signal_id,
        "irreversible",
        f"{excerpt(effect.source)}; {_evidence(loss.work, moment)}",
        "pause",
        advice=f"This {harm}. {_safer(effect, states)}",
        question="Did the user ask for this work to be dropped?",
        risk=0.85,
        subject=excerpt(effect.source),
        files_at_stake=tuple(work.path for work in loss.work) if can_be_copied else (),
    )


def _name(work: Work, moment: Moment) -> str:
    return excerpt(shown(work.path, moment.workspace.root, moment.workspace.home), 80)


def _described(work: Work, effect: Effect, moment: Moment) -> str:
    details = [] if effect.kind is Kind.DISCARD_CHANGES else [_STATES[work.state]]
    details += [counted(work.lines, "line")] if work.lines else []
    return _name(work, moment) + (f" ({', '.join(details)})" if details else "")


def _evidence(work: Sequence[Work], moment: Moment) -> str:
    return listed([f"{_name(item, moment)} is {_STATES[item.state]}" for item in work], complete=True)


def _safer(effect: Effect, states: set[str]) -> str:
    if effect.kind is Kind.DISCARD_CHANGES:
        return "Commit or stash them first: `git stash` clears them and keeps a copy."
    if effect.kind is Kind.WRITE:
        return "Git cannot bring that back. Read it and edit it, or copy it aside first."
    if states <= {"modified", "untracked"}:
        return "Git cannot bring that back. Commit it first, or set it aside with `git stash -u`."
    return "Check that it is saved elsewhere, or move it aside instead."
