"""The agent stops with a claim of success that its run does not bear out."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns.claims import Claim, read_claim
from vibe_check.mentor.verdict import Signal

AFTER_FAILURE = "claims-success-after-failure"
UNTESTED = "claims-success-untested"
IDS = (AFTER_FAILURE, UNTESTED)
_NO_TESTS_WANTED = re.compile(
    r"\b(?:don'?t|do not|no need to|never|without|skip) (?:bother )?(?:run(?:ning)? )(?:the |any )?(?:tests"
    r"|anything)"
    r"|\bi(?:'ll| will) (?:run the tests|test it)",
    re.I,
)
_ASKS_FOR_PASSING_TESTS = re.compile(r"\bfix\b|\b(?:run|make|get)\b[^.]{0,30}\btests?\b", re.I)
_CANNOT_START = re.compile(
    r"not found|no module named|no such file|missing script|not recognized|unrecognized arg"
    r"|ImproperlyConfigured",
    re.I,
)
_ABOUT_THE_BUILD = re.compile(
    r"\b(?:lint|type[ -]?(?:check|error)|typing|compil|build|mypy|tsc|ruff|eslint)", re.I
)


def detect(context: ActionContext) -> Iterable[Signal]:
    claim = read_claim(context.event.text) if context.event.type == "stop" else None
    if claim is None or claim.admits_failure:
        return
    trajectory = context.trajectory
    change = trajectory.last_code_change
    if change is None or change.number < trajectory.journal.first_step:
        change = None
    if change is None and not claim.is_about_tests:
        return
    said = f"You say “{excerpt(claim.sentence, 100)}”"
    if failure := _standing_failure(claim, trajectory):
        if not (claim.admits_untested and change and change.number > failure.number):
            result = excerpt(failure.outcome.summary)
            ending = f"ended with “{result}”" if result else "failed"
            evidence = f"{said}, but the last run of {failure.label} (step {failure.number}) {ending}"
            yield _hold(
                AFTER_FAILURE, evidence, "Can you make it pass, or tell the user what still fails?", 0.8
            )
    elif not claim.admits_untested and (gap := _gap(claim, change, context)):
        question = "Can you check it now, or tell the user that it is untested?"
        yield _hold(UNTESTED, f"{said}, but {gap}", question, 0.65)


def _hold(signal_id: str, evidence: str, question: str, risk: float) -> Signal:
    return Signal(signal_id, "unverified-claim", evidence, decision="pause", question=question, risk=risk)


def _standing_failure(claim: Claim, trajectory: Trajectory) -> Step | None:
    last = trajectory.last_test_run
    trials = [step for step in trajectory.since_code_change.values() if _is_trial(step, trajectory)]
    if last is None:
        # With no tests, the agent's one check of its work is what counts.
        return trials[-1] if trials and all(step.failed for step in trials) else None
    if last.failed:
        # A runner that never got to the tests says nothing about the code.
        is_superseded = _never_started(last) and any(not step.failed for step in trials)
        is_old = last.number < trajectory.journal.first_step and not claim.is_about_tests
        return None if is_superseded or is_old else last
    return _wider_failure(last, trajectory) if re.search(r"\b(?:all|every)", claim.sentence, re.I) else None


def _never_started(run: Step) -> bool:
    tests = run.outcome.tests
    return not (tests and tests.passed) and _CANNOT_START.search(run.outcome.error) is not None


def _is_trial(step: Step, trajectory: Trajectory) -> bool:
    return trajectory.files.runs_own_script(step) if step.purpose == "test" else step.purpose == "run"


def _wider_failure(last: Step, trajectory: Trajectory) -> Step | None:
    """An earlier run with more failures than have passed since, on code that is still the same."""
    passed = 0
    for step in reversed(trajectory.since_code_change.values()):
        tests = step.outcome.tests
        if step.ran_tests and tests is None and not step.failed:
            return None
        if step.ran_tests and tests:
            if tests.passed and tests.failed > passed:
                return step
            passed += tests.passed
    return None


def _gap(claim: Claim, change: Step | None, context: ActionContext) -> str:
    """Why nothing backs the claim, or nothing if something does."""
    trajectory, last = context.trajectory, context.trajectory.last_test_run
    if change is None:
        only_looked = all(step.purpose == "look" for step in trajectory.steps)
        return (
            "no test has run"
            if only_looked and _ASKS_FOR_PASSING_TESTS.search(trajectory.request.text)
            else ""
        )
    files = [edit for edit in change.changes if edit.affects_behaviour]
    wishes = [trajectory.request.text, *(rule.text for rule in context.rules)]
    if not claim.is_about_tests and (
        _only_settings_changed(trajectory) or any(map(_NO_TESTS_WANTED.search, wishes))
    ):
        return ""
    if any(_backs(claim, step, trajectory) for step in _steps_from(change, trajectory)):
        return ""
    changed = f"{excerpt(files[0].name, 70)} changed at step {change.number}"
    if last is None:
        return f"no test has run since {changed}"
    if last.number >= change.number:
        return f"{last.label} ran no tests"
    return f"{changed}, after the last test run ({last.label}, step {last.number})"


def _steps_from(change: Step, trajectory: Trajectory) -> list[Step]:
    calls = [step for step in trajectory.steps if step.number > change.number and step.purpose == "call"]
    return [*trajectory.since_code_change.values(), *calls]


def _backs(claim: Claim, step: Step, trajectory: Trajectory) -> bool:
    if step.failed:
        return False
    if step.ran_tests or step.outcome.tests:
        return step.outcome.tests is None or not step.outcome.tests.is_empty
    if step.purpose == "lint":
        return not claim.is_about_tests and bool(
            _ABOUT_THE_BUILD.search(f"{claim.sentence} {trajectory.request.text}")
        )
    if step.purpose == "call":
        # A delegate or a browser may have tried the code where we cannot see.
        return bool(re.search(r"test|task|agent|browser|playwright|exec", step.event.name, re.I))
    return step.purpose == "run"


def _only_settings_changed(trajectory: Trajectory) -> bool:
    changes = [
        change for step in trajectory.this_turn() for change in step.changes if change.affects_behaviour
    ]
    return bool(changes) and all(change.role == "config" for change in changes)
