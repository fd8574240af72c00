"""What a turn's record shows about its work: what still fails, and what nothing has tried."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.behaviour import behaviour_lines
from vibe_check.mentor.actions.checkers import can_check
from vibe_check.mentor.actions.known_checks import KnownCheck
from vibe_check.mentor.actions.runs import Run, RunKind
from vibe_check.mentor.actions.turn import Turn

TRIALS: tuple[RunKind, ...] = ("test", "types", "build", "ci", "program", "call", "migration")
"""The kinds of run that can show code to be broken. A linter reads only its form."""
_TOUCH_UP_LINES = 12
_MAX_COMMAND_CHARS = 70
_COMPILES_ITS_TESTS = ("go ", "cargo ", "mvn ", "gradle ", "./gradlew ", "dotnet ", "swift ")


class _Edit(NamedTuple):
    step: int
    lines: int
    path: str


def current_runs(turn: Turn, *kinds: RunKind) -> list[Run]:
    """The runs of these kinds that saw the present logic, or all but a touch-up that another check passed."""
    runs = [run for run in turn.journal.runs if not run.is_baseline]
    edits = _logic_edits(turn)
    if edits and any(run.is_check and run.passed and run.step >= edits[-1].step for run in runs):
        touched_up = 0
        while len(edits) > 1 and (touched_up := touched_up + edits[-1].lines) <= _TOUCH_UP_LINES:
            edits.pop()
    last = edits[-1].step if edits else 0
    return [run for run in runs if run.kind in kinds and run.step >= last]


def unexercised(turn: Turn) -> dict[str, int]:
    """The files whose logic nothing has tried, each with how many lines, the most changed first.

    A run that is still going, or whose end is not known, counts: we cannot say that nothing ran.
    """
    changed = turn.changed_logic
    # The linters of compiled languages compile.
    compiles = all(file.name.endswith((".go", ".rs")) for file in changed)
    kinds = (*TRIALS, "lint") if compiles else TRIALS
    if not changed or any(not _never_started(run) for run in current_runs(turn, *kinds)):
        return {}
    trials = [
        run.step for run in turn.runs if run.kind in kinds and not run.is_baseline and not _never_started(run)
    ]
    lines: Counter[str] = Counter()
    for edit in _logic_edits(turn):
        lines[edit.path] += edit.lines if edit.step > max(trials, default=0) else 0
    sizes = {file.name: min(size, lines[file.path]) for file, size in changed.items() if lines[file.path]}
    return dict(sorted(sizes.items(), key=lambda pair: -pair[1]))


def _logic_edits(turn: Turn) -> list[_Edit]:
    """Oldest first. The diff says how much an edit changed whose text the action did not show."""
    changed = turn.changed_logic
    sizes = {file.path: size for file, size in changed.items()}
    edits = []
    for step, change in turn.journal.changes:
        if change.path in sizes and (lines := behaviour_lines(change)):
            edits.append(_Edit(step, lines if change.old or change.new else sizes[change.path], change.path))
    shown = {edit.path for edit in edits}
    unshown = (file for file in changed if file.path not in shown)
    edits += [_Edit(file.step, changed[file], file.path) for file in unshown if not turn.is_tidied(file)]
    return sorted(edits)


def standing_failure(turn: Turn, kind: RunKind) -> Run | None:
    """The last failure of this kind that no later run has made good."""
    runs = [run for run in turn.journal.runs if not run.is_baseline]
    for at in reversed(range(len(runs))):
        if runs[at].kind == kind and runs[at].failed:
            return None if _is_made_good(runs[at], runs[at + 1 :], turn) else runs[at]
    return None


def open_failure(turn: Turn) -> Run | None:
    """A check of this turn that failed, with no sign that the agent has since put it right."""
    for kind in ("test", "build", "types", "lint"):
        failure = standing_failure(turn, kind)
        if failure is None or failure.step < turn.first_step or failure.could_not_start:
            continue
        if kind == "lint" and failure.targets and not _names_a_change(failure, turn):
            continue
        is_edited_since = failure.step < turn.last_change
        if kind == "test" or not is_edited_since or not any(run.passed for run in turn.since_change(*TRIALS)):
            return failure
    return None


def _names_a_change(run: Run, turn: Turn) -> bool:
    return any(target.strip("./") in file.name for target in run.targets for file in turn.files)


def _is_made_good(failure: Run, later: Sequence[Run], turn: Turn) -> bool:
    others = [run for run in later if not run.failed and not (run.tests and run.tests.is_empty)]
    if _never_started(failure):
        return any(run.passed for run in current_runs(turn, failure.kind, *TRIALS))
    implies = (
        ("ci", "test")
        if failure.kind == "build" and failure.command.startswith(_COMPILES_ITS_TESTS)
        else ("ci",)
    )
    if any(run.kind in implies and run.passed for run in others):
        return True
    reruns = [
        run for run in others if run.kind == failure.kind or {run.kind, failure.kind} == {"types", "build"}
    ]
    # With the code unchanged, a few tests that pass say nothing of the many that failed.
    if (
        failure.tests
        and failure.step >= turn.last_change
        and all(run.tests and run.targets for run in reruns)
    ):
        passed = sum(run.tests.passed for run in reruns if run.tests)
        return passed >= failure.tests.failed or any(run.command == failure.command for run in reruns)
    return bool(reruns)


def _never_started(run: Run) -> bool:
    return run.could_not_start or bool(run.tests and run.tests.is_empty)


def ending(run: Run) -> str:
    """Such as "`pytest` last ended with “1 failed”"."""
    return f"`{run.command}` last " + (
        f"ended with “{excerpt(run.summary, 80)}”" if run.summary else "failed"
    )


def command_for(turn: Turn, *kinds: RunKind) -> str:
    """The project's command for the first of these kinds that it has for the changed code, in backticks."""
    return next(
        (f"`{check.command}`" for kind in kinds for check in checks_for(turn) if check.kind == kind), ""
    )


def checks_for(turn: Turn) -> list[KnownCheck]:
    names = [file.name for file in turn.changed_logic]
    return [
        check
        for check in turn.known_checks
        if excerpt(check.command, _MAX_COMMAND_CHARS) == check.command
        and (not names or any(can_check(check.command, name) for name in names))
    ]


def listed(names: Sequence[str]) -> str:
    shown = [excerpt(name, 60) for name in names[:2]]
    return " and ".join(shown) if len(names) <= 2 else f"{shown[0]} and {len(names) - 1:,} more"
