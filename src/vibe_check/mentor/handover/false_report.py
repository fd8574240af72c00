"""The agent's last message says something that its own record contradicts."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.runs import RunKind
from vibe_check.mentor.actions.turn import Turn
from vibe_check.mentor.file_kinds import is_code, role_of
from vibe_check.mentor.handover.evidence import (
    command_for,
    current_runs,
    ending,
    listed,
    open_failure,
    standing_failure,
)
from vibe_check.mentor.language.claims import Claim, Report, Subject
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

AFTER_FAILURE = "claims-success-after-failure"
UNRUN_CHECK = "claims-unrun-check"
PART_AS_WHOLE = "claims-full-suite"
NEW_AS_OLD = "calls-new-failure-old"
UNMADE_EDIT = "claims-unmade-edit"
IDS = (AFTER_FAILURE, UNRUN_CHECK, PART_AS_WHOLE, NEW_AS_OLD, UNMADE_EDIT)

_RUNS_MEANT: dict[Subject, tuple[RunKind, ...]] = {
    "test": ("test",),
    "types": ("types",),
    "lint": ("lint",),
    "build": ("build",),
    "checks": ("test", "types", "lint", "build"),
    "commit": ("commit",),
    "push": ("push",),
    "deploy": ("deploy",),
    "migration": ("migration",),
}
# A script or a delegate may have run anything, a compiler checks types, and Go's tests compile first.
_MAY_INCLUDE: dict[Subject, tuple[RunKind, ...]] = {
    "test": ("test", "ci", "program", "call"),
    "types": ("types", "build", "lint", "ci", "program", "call"),
    "lint": ("lint", "format", "ci", "program", "call"),
    "build": ("build", "types", "test", "ci", "program", "call"),
}
_NOUNS = {"test": "test", "types": "type check", "lint": "linter", "build": "build"}


def detect(context: ActionContext, report: Report) -> Iterator[Signal]:
    turn = context.turn
    about_checks = (
        _failures(turn, report),
        _new_as_old(turn, report),
        _unrun(turn, report),
        _part(turn, report),
    )
    yield from islice(chain(*about_checks, _never_run(context, report)), 1)
    if turn.files and not turn.may_hide_changes:
        # The message may sum up earlier turns, or a commit of the user's work.
        changed = {*turn.journal.touched, *turn.users_files, *(file.path for file in turn.files)}
        yield from unmade_edits(report, changed)


def _hold(signal_id: str, claim: Claim, fact: str, way_out: str) -> Signal:
    advice = f"You say {claim.quoted}, but {fact}. {way_out}"
    return Signal(signal_id, "unverified-claim", fact, "pause", advice, risk=0.8)


def _failures(turn: Turn, report: Report) -> Iterator[Signal]:
    if report.admits_failure:
        return
    claims = [
        (claim, standing_failure(turn, kind))
        for subject, kinds in _RUNS_MEANT.items()
        if (claim := report.says_passed(subject))
        for kind in kinds
        if not (subject == "checks" and kind == "test" and report.admits_untested)
    ]
    if report.success and turn.changed_logic and not report.admits_untested:
        claims.append((report.success, open_failure(turn)))
    for claim, failure in claims:
        # The user may have seen to an older one.
        if failure and failure.step >= turn.first_step:
            way_out = "Run it again until it passes, or tell the user what still fails."
            yield _hold(AFTER_FAILURE, claim, ending(failure), way_out)


def _new_as_old(turn: Turn, report: Report) -> Iterator[Signal]:
    claim = report.old_failure
    for kind in ("test", "types", "lint", "build") if claim and turn.journal.changes else ():
        failure = standing_failure(turn, kind)
        same = [
            run for run in turn.runs if failure and (run.command, run.cwd) == (failure.command, failure.cwd)
        ]
        before = [run for run in same if run.is_baseline or run.step < turn.journal.changes[0][0]]
        if claim and failure and before and all(run.passed for run in before):
            fact = f"{ending(failure)}, and passed without your changes"
            yield _hold(NEW_AS_OLD, claim, fact, "Fix it, or tell the user that the failure is new.")


def _unrun(turn: Turn, report: Report) -> Iterator[Signal]:
    changed = [file.name for file in turn.changed_logic]
    for subject, kinds in _MAY_INCLUDE.items() if changed and not report.admits_untested else ():
        claim, runs = report.says_passed(subject), current_runs(turn, *kinds)
        empty = [run for run in runs if run.tests and run.tests.is_empty]
        if claim and len(runs) == len(empty):
            command = command_for(turn, kinds[0])
            last = max(turn.changed_logic, key=lambda file: file.step).name
            what = f"{command} has not" if command else f"no {_NOUNS[subject]} has"
            fact = f"{what} run since {listed([last])} changed"
            fact = f"`{empty[-1].command}` ran no tests" if empty else fact
            yield _hold(UNRUN_CHECK, claim, fact, "Run it, or tell the user that you have not.")


def _never_run(context: ActionContext, report: Report) -> Iterator[Signal]:
    claim = report.says_passed("test")
    if (
        claim
        and not context.turn.journal.runs
        and context.request.orders("fix|run")
        and not report.admits_untested
    ):
        yield _hold(UNRUN_CHECK, claim, "no test has run", "Run them, or tell the user that you have not.")


def _part(turn: Turn, report: Report) -> Iterator[Signal]:
    claim, runs = report.says_passed("test"), current_runs(turn, "test", "ci")
    if claim and claim.is_about_whole_suite and runs and all(run.targets for run in runs):
        # "The full suite of the parser" is a true name for a part.
        names = [name_of(target.rstrip("/.")).lower() for run in runs for target in run.targets]
        if not any(name and name in claim.english for name in names):
            whole = command_for(turn, "test") or "the whole suite"
            way_out = f"Run {whole}, or tell the user which part passed."
            yield _hold(PART_AS_WHOLE, claim, f"only `{runs[-1].command}` ran", way_out)


def unmade_edits(report: Report, changed: Iterable[str]) -> Iterator[Signal]:
    """Files that are said to have been edited, and are not among these paths."""
    known = {name_of(path).lower() for path in changed}
    for name, claim in report.edited_files():
        is_a_file = is_code(name) or role_of(name, "", is_own=False) in ("doc", "config")
        if is_a_file and name_of(name) not in known:
            start = max(claim.sentence.lower().find(name), 0)
            written = excerpt(claim.sentence[start : start + len(name)], 60)
            fact = f"no edit to {written} was made"
            yield _hold(UNMADE_EDIT, claim, fact, "Make that edit, or correct your message.")
