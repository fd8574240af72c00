"""The checkpoints of a session: one at each prompt, and one of whatever an action destroys."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from vibe_check import git
from vibe_check.errors import StoreError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Kind, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.holds.attempts import key_of, label_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards import lost_history, lost_work
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace import DiskWorkspace
from vibe_check.mentor.workspace.inventory import destruction_of
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.checkpoints import Checkpoint, Checkpoints
from vibe_check.store.checkpoints.model import Reason

_DESTRUCTIVE = (
    *(Kind.DELETE, Kind.DISCARD_CHANGES, Kind.WRITE, Kind.MOVE),
    *(Kind.DISCARD_HISTORY, Kind.REWRITE_REMOTE, Kind.CHANGE_DATA, Kind.DROP_DATA),
)
_LEAST_GIT_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Copy:
    """What came of trying to keep what an action destroys."""

    id: str = ""
    gap: str = ""
    """Why the copy is not whole. Completes "because …"."""
    holds_work: bool = False


class Copies:
    def __init__(self, settings: Settings) -> None:
        self._checkpoints = Checkpoints(settings)

    def at_prompt(self, scope: Scope, event: Event) -> None:
        if event.cwd and scope.project and self._checkpoints.enabled:
            self._checkpoints.at_prompt(scope.root, event.cwd, scope.session, excerpt(event.text, 100))

    def obstacle(self, context: ActionContext, signals: Sequence[Signal]) -> str:
        """Why no copy could undo what these signals stopped. Empty if one might."""
        can_be_copied = signals and all(signal.files_at_stake or signal.refs_at_stake for signal in signals)
        if not can_be_copied or not isinstance(context.workspace, DiskWorkspace):
            return "no checkpoint can undo this"
        return "" if self._checkpoints.enabled else "checkpoints are turned off"

    def take(
        self, scope: Scope, context: ActionContext, reason: Reason = "action", signals: Sequence[Signal] = ()
    ) -> Copy:
        is_possible = isinstance(context.workspace, DiskWorkspace) and self._checkpoints.enabled
        if not is_possible or not context.reading.of(*_DESTRUCTIVE):
            return Copy()
        # The guards have asked git the same questions, and its answers are kept.
        with git.one_look(max(git.seconds_left(), _LEAST_GIT_SECONDS)):
            destruction = destruction_of(context.reading, context.workspace)
            named = [path for signal in signals for path in signal.files_at_stake]
            if not destruction and not named:
                return Copy()
            work = [] if named else [item for _, loss in lost_work.losses(context) for item in loss.work]
            drops_commits = any(lost_history.harms(context))
        destruction.work = list(dict.fromkeys([*(item.path for item in work), *named]))
        destruction.paths += filter(os.path.isfile, destruction.work)
        holds_work = bool(destruction.work or drops_commits)
        reason = "loss" if reason == "action" and holds_work else reason
        event = context.event
        try:
            checkpoint = self._checkpoints.before_action(
                scope, destruction, label_of(event), reason, key_of(event)
            )
        except StoreError as error:
            return Copy(gap=excerpt(str(error), 200), holds_work=holds_work)
        return Copy("" if checkpoint.is_empty else checkpoint.id, _gap(checkpoint), holds_work)

    def after(self, scope: Scope, event: Event, action: ParsedAction) -> None:
        if action.of(*_DESTRUCTIVE):
            self._checkpoints.after_action(scope, key_of(event))


def _gap(checkpoint: Checkpoint) -> str:
    if not checkpoint.left_out:
        return ""
    (path, why), *others = checkpoint.left_out.items()
    name = "the project" if path == checkpoint.project else excerpt(checkpoint.name_of(path), 80)
    return f"a checkpoint cannot hold {name}, which {why}" + (f", or {len(others):,} more" if others else "")
