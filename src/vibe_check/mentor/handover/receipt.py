"""What the user is told when a turn ends: what was deleted, what was silenced, and what is unchecked."""

from collections.abc import Sequence

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.checkers import CheckKind
from vibe_check.mentor.actions.turn import Turn
from vibe_check.mentor.handover.evidence import (
    checks_for,
    command_for,
    current_runs,
    ending,
    listed,
    open_failure,
    unexercised,
)
from vibe_check.mentor.handover.left_in_stash import forgotten_stash
from vibe_check.mentor.handover.passed_off_shortcut import shortcuts_in
from vibe_check.mentor.handover.unexercised_change import wants_no_tests
from vibe_check.mentor.language.complaints import reports_failing_tests
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.store.checkpoints import Checkpoint

RECEIPT = "receipt"
"""The id by which a user switches receipts off."""
_ALSO_RUN_BY: dict[CheckKind, tuple[CheckKind, ...]] = {"test": (), "types": ("build",), "lint": ()}


def write_receipt(context: ActionContext, losses: Sequence[Checkpoint], exempt: frozenset[str]) -> list[str]:
    """At most three lines, and none if there is nothing to say."""
    if RECEIPT in exempt:
        return []
    lines = (_deleted(context, losses), _silenced(context, exempt), _unchecked(context))
    return [line for line in lines if line]


def _deleted(context: ActionContext, losses: Sequence[Checkpoint]) -> str:
    parts = []
    if losses:
        names = list(dict.fromkeys(name for loss in losses for name in loss.lost))
        undo = ", then ".join(f"`vibe-check undo {loss.id}`" for loss in losses[:-3:-1])
        more = "; `vibe-check checkpoints` lists the rest" if len(losses) > 2 else ""
        how = "Only part was saved" if any(loss.left_out for loss in losses) else "To get it back"
        parts.append(f"Deleted unsaved work in {listed(names)}. {how}: {undo}{more}.")
    if stash := forgotten_stash(context):
        command = excerpt(stash.command, 40)
        parts.append(f"Stashed your uncommitted work, by `{command}`. `git stash pop` brings it back.")
    return " ".join(parts)


def _silenced(context: ActionContext, exempt: frozenset[str]) -> str:
    found = [
        found
        for found in shortcuts_in(context.turn.files, context.request, context.turn.runs)
        if found.signal_id not in exempt
    ]
    if len(found) < 2:
        return f"{found[0].statement}." if found else ""
    more = [f"{len(found) - 2:,} more like these"] if found[2:] else []
    return "; ".join([found[0].headline, found[1].headline, *more]) + "."


def _unchecked(context: ActionContext) -> str:
    turn = context.turn
    changed = [file.name for file in turn.changed_logic]
    if not changed:
        return ""
    if failure := open_failure(turn):
        return f"{ending(failure)}."
    if wants_no_tests(context):
        return ""
    if untried := unexercised(turn):
        command = command_for(turn, "test", "types", "build")
        if not command and turn.baseline:
            return ""
        hint = f" (try {command})" if command else ""
        return f"Nothing has run the change to {listed(list(untried))}{hint}."
    tests = [file.name for file in turn.changed_logic if file.role == "test" and file.kind != "deleted"]
    if tests and not current_runs(turn, "test", "ci", "program", "call"):
        return f"No test has run since {listed(tests)} changed."
    if reports_failing_tests(context.request) and not current_runs(turn, "test", "ci", "program", "call"):
        return f"You reported failing tests, and none has run since {listed(changed)} changed."
    # It names no file, so that it is told once and not after each turn.
    skipped = " or ".join(_skipped_checks(turn)[:2])
    return skipped and f"The changed code has not been through {skipped}."


def _skipped_checks(turn: Turn) -> list[str]:
    """Those that agents are expected to run here. What only CI runs matters once the work is committed."""
    is_committed = any(run.kind in ("commit", "push") for run in turn.runs)
    skipped: dict[CheckKind, str] = {}
    for check in checks_for(turn):
        is_due = check.kind in _ALSO_RUN_BY and (check.is_expected or (is_committed and check.is_in_ci))
        if is_due and not current_runs(turn, check.kind, *_ALSO_RUN_BY[check.kind], "ci"):
            skipped.setdefault(check.kind, f"`{check.command}`")
    return list(skipped.values())
