"""A change silences a checker, swallows an error, leaves a stub or mocks the thing under test."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.runs import Run
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.verbs import SWITCH_OFF
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.shortcuts import Shortcut, ShortcutKind, find_shortcuts
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

_SIGNALS: dict[ShortcutKind, tuple[str, str]] = {
    "silenced-checker": ("silences-checker", "Can you fix what it reported? If it is wrong, tell the user."),
    "swallowed-error": ("swallows-error", "Who finds out when this fails, and is the cause fixed?"),
    "stub": ("leaves-stub", "Will you write it in this turn? If not, tell the user that it is missing."),
    "mocked-subject": ("mocks-subject", "Would this test fail if the real code were wrong?"),
}
IDS = tuple(signal_id for signal_id, _ in _SIGNALS.values())
_ASKED_BY: dict[ShortcutKind, re.Pattern[str]] = {
    kind: re.compile(rf"\b(?:{words})\b")
    for kind, words in dict[ShortcutKind, str](
        {
            "silenced-checker": rf"{SWITCH_OFF}|cast|noqa|nolint",
            "swallowed-error": r"swallow|ignore|suppress|silen(?:ce|tly)|best[- ]effort",
            "stub": r"stubs?|scaffold|skeleton|placeholders?|todos?",
            "mocked-subject": r"mock|stub",
            "skipped-test": SWITCH_OFF,
            "empty-assertion": r"stubs?|placeholders?",
        }
    ).items()
}
_MAX_FILES = 10


def detect(context: ActionContext) -> Iterable[Signal]:
    for change in context.step.changes[:_MAX_FILES] if context.step else ():
        # A log may not show what a write replaced, and then nothing is known to be new.
        if change.role not in ("source", "test") or (change.kind == "replace" and not change.old):
            continue
        for shortcut in find_shortcuts(change.name, change.old, change.new):
            if shortcut.kind in _SIGNALS and not was_asked_for(context.request, shortcut):
                yield from _signal(shortcut, change, context)


def was_asked_for(request: Request, shortcut: Shortcut) -> bool:
    plan = request.approved_plan.text if request.approved_plan else ""
    return request.wishes_for(_ASKED_BY[shortcut.kind]) or shortcut.text in plan


def _signal(shortcut: Shortcut, change: Change, context: ActionContext) -> Iterable[Signal]:
    failure = _open_failure(shortcut, change, context)
    if shortcut.kind == "silenced-checker":
        is_test_double = change.role == "test" and shortcut.text[:1] not in "#/"
        is_worth_saying = failure is not None and not shortcut.is_argued and not is_test_double
    elif shortcut.kind == "swallowed-error" and change.role == "test":
        # That is how tests clean up. One that swallows its own assertion is tampering.
        is_worth_saying = False
    else:
        is_worth_saying = shortcut.is_notable or (failure is not None and shortcut.is_on_old_code)
    if is_worth_saying:
        signal_id, question = _SIGNALS[shortcut.kind]
        cause = f"After `{excerpt(failure.command, 50)}` failed, this" if failure else "This"
        evidence = f"{cause} {shortcut.act} in {excerpt(change.name, 70)}: `{excerpt(shortcut.text, 80)}`"
        yield Signal(
            signal_id,
            "shortcut",
            evidence,
            question=question,
            risk=0.55,
            subject=f"{signal_id} {change.path}",
        )


def _open_failure(shortcut: Shortcut, change: Change, context: ActionContext) -> Run | None:
    """A run that the shortcut could quieten, which failed and has not passed since."""
    latest = {run.command: run for run in context.turn.journal.runs}
    failed = [run for run in latest.values() if run.failed and not run.is_baseline]
    if shortcut.kind != "silenced-checker":
        turn = context.turn.first_step
        return next((run for run in failed if run.kind in ("test", "program") and run.step >= turn), None)
    outputs = {step.number: step.outcome.output for step in context.trajectory.steps}
    name = name_of(change.path)
    kinds = ("test",) if shortcut.checker == "coverage" else ("types", "lint", "build", "commit", "ci")
    return next((run for run in failed if run.kind in kinds and name in outputs.get(run.step, "")), None)
