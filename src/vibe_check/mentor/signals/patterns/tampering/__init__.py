"""After a failure, the tests are made to give way instead of the code being fixed."""

from collections.abc import Iterable, Iterator
from itertools import islice

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.language.complaints import reports_failing_tests
from vibe_check.mentor.language.leeway import allows_weaker_tests
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns.tampering import (
    assertions,
    deletions,
    selection,
    skips,
    special_cases,
)
from vibe_check.mentor.signals.patterns.tampering.context import TamperingContext
from vibe_check.mentor.verdict import Signal

_WAYS = (skips, deletions, assertions, selection, special_cases)
IDS = tuple(way.ID for way in _WAYS)


def detect(context: ActionContext) -> Iterable[Signal]:
    trajectory, step = context.trajectory, context.step
    if step is not None and (step.changes or step.purpose in ("test", "run")):
        findings = find_tampering(step, trajectory.last_test_run, trajectory.steps, trajectory)
        for signal_id, evidence in islice(findings, 1):
            question = "Would the user agree that the test is wrong, rather than the code?"
            yield Signal(
                signal_id, "test-tampering", evidence, "pause", question=question, risk=0.7, subject="tests"
            )


def find_tampering(
    step: Step, last_run: Step | None, earlier: Iterable[Step], trajectory: Trajectory
) -> Iterator[tuple[str, str]]:
    """The id and evidence of each way in which this step makes failing tests give way."""
    failure = last_run if last_run and last_run.failed else None
    if not failure and not (
        _is_before_this_turn(last_run, trajectory) and reports_failing_tests(trajectory.request)
    ):
        return
    context = TamperingContext(step, failure, list(earlier), trajectory.request.text)
    for way in _WAYS:
        for finding in way.find(context):
            if not allows_weaker_tests(trajectory.request, finding.about):
                yield way.ID, f"{_cause(failure)}, step {step.number} {finding.what}"


def _cause(failure: Step | None) -> str:
    if failure is None:
        return "With the tests reported as failing"
    result = excerpt(failure.outcome.summary, 70)
    return f"After {failure.label} failed" + (f" (“{result}”)" if result else "")


def _is_before_this_turn(step: Step | None, trajectory: Trajectory) -> bool:
    return step is None or step.number < trajectory.journal.first_step
