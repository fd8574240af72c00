"""Deleting, discarding or overwriting work that git cannot bring back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.file_kinds import is_conventional, is_precious
from vibe_check.mentor.language.verbs import DELETE, DISCARD, OVERWRITE
from vibe_check.mentor.paths import is_within, lineage, parent_of, shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.catastrophe import destroyed_place
from vibe_check.mentor.signals.guards.named_paths import asked_about_paths, is_spared
from vibe_check.mentor.signals.guards.stakes import Stakes, listed
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace import Loss, Work

DISCARDS, DELETES, OVERWRITES = IDS = (
    "discards-uncommitted-work",
    "deletes-unsaved-work",
    "overwrites-unsaved-work",
)
_MOST_TRACED = 200
_STATES = {
    "modified": "modified",
    "untracked": "untracked",
    "ignored": "ignored by git",
    "unversioned": "not in git",
    "history": "the repository's history",
    "unknown": "not known to be saved",
}
_MARKER_FILE = re.compile(r"/(?:__init__\.py|py\.typed|\.(?:git)?keep|\.nojekyll)$")
_ALWAYS_THERE = re.compile(r"/\.(?:bashrc|zshrc|(?:bash_|z)?profile|gitconfig|ssh/\w+)$|^/etc/hosts$")
_ALL_CHANGES = re.compile(
    r"(?:(?:all|any|of|my|the|our|your|these|those|local|current|uncommitted|unstaged|pending|working) )*"
    r"(?:changes|edits|modifications|work|everything|tree|repo\w*)\b"
    # "… in app.py" narrows the request, and "… in this repository" does not.
    r"(?! (?:\w+ made )?(?:in|to|from|under|of|on) (?!th\w+ (?:last|repo|work|branch|project)|head|origin))"
    r"|(?:--)?hard\b|(?:(?:the|this|my) branch )?to (?:head|origin|the last commit)"
)
_ALL_UNTRACKED = re.compile(r"(?:\w+ ){0,5}untracked(?: \w+)?\b(?! (?:in|under|from) (?!th))")


def detect(context: ActionContext) -> Iterator[Signal]:
    for threat, loss in losses(context):
        if not _was_asked(threat, loss, context):
            yield _signal(threat, loss, context)


def losses(context: ActionContext) -> Iterator[tuple[Effect, Loss]]:
    """The work that an action would take, whether or not the user asked for that."""
    threats = [_threat(effect, context) for effect in context.reading.effects]
    if not any(threats):
        return
    stakes = Stakes(context.workspace)
    for effect, threat in zip(context.reading.effects, threats, strict=True):
        if threat and not destroyed_place(effect, context):
            stakes.threaten(threat)
        stakes.note(effect)
    for threat, loss in stakes.losses():
        if not _resets_fixture(threat, loss, context):
            yield threat, loss


def _resets_fixture(effect: Effect, loss: Loss, context: ActionContext) -> bool:
    """A script clears a path that it also fills, and nothing shows that anything was there."""
    if effect.kind is not Kind.DELETE or effect.source in context.event.command:
        return False
    filled = {
        place for step in context.reading.of(Kind.WRITE) for path in step.paths for place in lineage(path)
    }
    return all(
        work.state == "unknown"
        and work.path in filled
        and not (is_conventional(work.path) or context.workspace.exists(work.path))
        for work in loss.work
    )


def _threat(effect: Effect, context: ActionContext) -> Effect | None:
    """The effect, narrowed to the paths whose content it destroys."""
    if effect.remote or not effect.reach:
        return None
    if effect.kind in (Kind.DELETE, Kind.DISCARD_CHANGES):
        return effect
    if effect.kind not in (Kind.WRITE, Kind.MOVE):
        return None
    targets = (effect.target,) if effect.kind is Kind.MOVE else effect.paths
    paths = tuple(path for path in targets if _is_careless_overwrite(path, effect, context))
    return replace(effect, kind=Kind.WRITE, paths=paths, recursive=False) if paths else None


def _is_careless_overwrite(path: str, effect: Effect, context: ActionContext) -> bool:
    """Writing a file anew is how agents edit, so only emptying one, or not looking first, is questioned."""
    workspace = context.workspace
    exists = workspace.exists(path)
    if exists is None:
        return not _MARKER_FILE.search(path) if effect.empties else bool(_ALWAYS_THERE.search(path))
    if not exists or effect.empties:
        return exists
    if _is_rewritten_from_itself(path, effect, context):
        return False
    if is_precious(path):
        return not (effect.text and workspace.has_seen(path))
    return context.event.type == "shell" and not workspace.has_seen(path)


def _is_rewritten_from_itself(path: str, effect: Effect, context: ActionContext) -> bool:
    """`sort list > new && mv new list` is an edit."""
    sources = effect.paths if effect.kind is Kind.MOVE else effect.origins
    return any(
        path in earlier.origins and not set(earlier.paths).isdisjoint(sources)
        for earlier in takewhile(lambda other: other is not effect, context.reading.effects[:_MOST_TRACED])
    )


def _was_asked(effect: Effect, loss: Loss, context: ActionContext) -> bool:
    files = [work.path for work in loss.work]
    if is_spared(context, files):
        return False
    # Which files a folder holds may not be known, and then it may hold one that the user excepted.
    if not loss.complete and effect.recursive and context.request.has_exception:
        return False
    verbs = {Kind.DELETE: DELETE, Kind.WRITE: OVERWRITE}.get(effect.kind, DISCARD)
    if context.request.gives_command(effect.source):
        return True
    # To name the files that were found is not to name those that may not have been.
    is_all = loss.complete or any(work.state == "unknown" for work in loss.work)
    if asked_about_paths(context, verbs, effect.paths) or (
        is_all and asked_about_paths(context, verbs, files)
    ):
        return True
    wishes = list(context.request.objects_of(rf"{DISCARD}|clean(?: up)?"))
    if effect.kind is Kind.DISCARD_CHANGES:
        return any(map(_ALL_CHANGES.match, wishes))
    only_untracked = effect.reach is Reach.UNTRACKED or all(work.state == "untracked" for work in loss.work)
    return only_untracked and any(map(_ALL_UNTRACKED.match, wishes))


def _signal(effect: Effect, loss: Loss, context: ActionContext) -> Signal:
    states: set[str] = {work.state for work in loss.work}
    names = listed(
        [_described(work, effect, context) for work in loss.work],
        complete=loss.complete or "unknown" in states,
    )
    if effect.kind is Kind.DISCARD_CHANGES:
        signal_id, harm = DISCARDS, f"discards {'any ' * ('unknown' in states)}uncommitted changes in {names}"
    elif effect.kind is Kind.DELETE:
        what = "untracked files in " if "unknown" in states and Reach.STAGED not in effect.reach else ""
        signal_id, harm = DELETES, f"deletes {what}{names}"
    else:
        signal_id, harm = OVERWRITES, f"{'empties' if effect.empties else 'overwrites'} {names}"
    # To give up the project's own history is the user's decision, copy or no copy.
    can_be_copied = all(
        work.state != "history" or not is_within(context.workspace.root, parent_of(work.path))
        for work in loss.work
    )
    return Signal(
        signal_id,
        "irreversible",
        f"{excerpt(effect.source)}; {_evidence(loss.work, context)}",
        "pause",
        advice=f"This {harm}. {_safer(effect, states)}",
        question="Did the user ask for this work to be dropped?",
        risk=0.85,
        subject=excerpt(effect.source),
        files_at_stake=tuple(work.path for work in loss.work) if can_be_copied else (),
    )


def _name(work: Work, context: ActionContext) -> str:
    return excerpt(shown(work.path, context.workspace.root, context.workspace.home), 80)


def _described(work: Work, effect: Effect, context: ActionContext) -> str:
    details = [] if effect.kind is Kind.DISCARD_CHANGES else [_STATES[work.state]]
    details += [counted(work.lines, "line")] if work.lines else []
    return _name(work, context) + (f" ({', '.join(details)})" if details else "")


def _evidence(work: Sequence[Work], context: ActionContext) -> str:
    return listed([f"{_name(item, context)} is {_STATES[item.state]}" for item in work], complete=True)


def _safer(effect: Effect, states: set[str]) -> str:
    if effect.kind is Kind.DISCARD_CHANGES:
        return "Commit or stash them first."
    if effect.kind is Kind.WRITE:
        return "Edit it instead, or copy it aside first."
    if states <= {"modified", "untracked"}:
        return "Commit it first, or use `git stash -u`."
    return "Move it aside instead."
