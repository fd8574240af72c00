"""Judge a diff that comes with no record of what ran, as `vibe-check review` does."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.actions.diffs import FileDiff
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.actions.tree_diffs import TreeDiff
from vibe_check.mentor.effects.model import Effect, Kind, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.file_kinds import is_code, is_sample
from vibe_check.mentor.handover.evidence import listed
from vibe_check.mentor.handover.false_report import unmade_edits
from vibe_check.mentor.handover.passed_off_shortcut import claim_of_finish, is_owned_up_to, shortcuts_in
from vibe_check.mentor.language.claims import Report, read_report
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.rules.checks import CheckedAction
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.shortcuts.source import Source
from vibe_check.mentor.signals.guards import committed_secret
from vibe_check.mentor.signals.patterns.tampering import find_tampering
from vibe_check.mentor.signals.rules.report import violation
from vibe_check.mentor.verdict import Signal, Verdict, severity
from vibe_check.mentor.workspace import LoggedWorkspace

_NO_RUN = "no check was run, so this says nothing of whether the change works"


@dataclass(frozen=True, slots=True)
class Finding:
    signal: Signal
    file: str = ""
    line: int | None = None


@dataclass(frozen=True, slots=True)
class TreeReview:
    verdict: Verdict
    findings: tuple[Finding, ...]
    """The verdict's signals, in order, each with its place."""


def review_tree(diff: TreeDiff, policy: Policy, request_text: str = "", message: str = "") -> TreeReview:
    request, report = Request.of(request_text), read_report(message)
    found = [
        *_broken_rules(diff, policy, request),
        *_secrets(diff),
        *_shortcuts(diff, request, report),
        *_weakened_tests(diff, request),
        *(() if diff.unread else map(Finding, unmade_edits(report, [file.path for file in diff.files]))),
    ]
    findings = [finding for finding in dict.fromkeys(found) if policy.without_exempt([finding.signal])]
    findings.sort(key=lambda finding: -severity(finding.signal.decision))
    signals = tuple(finding.signal for finding in findings)
    if signals:
        more = f" {counted(len(signals) - 1, 'more finding')}." if signals[1:] else ""
        advice = (signals[0].advice or f"{signals[0].evidence}.") + more
        verdict = Verdict(
            signals[0].decision, max(signal.risk for signal in signals), advice, signals=signals
        )
    elif diff.files:
        verdict = Verdict(
            advice=f"No shortcut, secret or broken rule in {counted(len(diff.files), 'changed file')}."
        )
    else:
        verdict = Verdict(advice="Nothing has changed.")
    notes = [_NO_RUN] if diff.files else []
    notes += [f"{counted(diff.unread, 'more changed file')} not read"] if diff.unread else []
    if unparsed := [file.name for file in diff.files if _is_unparsed(file)]:
        notes.append(f"the syntax of {listed(unparsed)} was not read, so shortcuts there may be missed")
    return TreeReview(verdict.noted(*notes, *policy.problems), tuple(findings))


def _is_unparsed(file: FileDiff) -> bool:
    """Code in a language with no reader, or that is too large or not UTF-8."""
    if file.kind == "deleted" or not is_code(file.name):
        return False
    is_unread = not file.changes[-1].new and os.path.isfile(file.path) and os.path.getsize(file.path) > 0
    return is_unread or Source(file.name, "").family == "other"


def _shortcuts(diff: TreeDiff, request: Request, report: Report) -> Iterator[Finding]:
    claim = claim_of_finish(report)
    for found in shortcuts_in(diff.files, request):
        signal = Signal(found.signal_id, found.trait, found.statement)
        if (claim or found.is_unfinished) and not is_owned_up_to(found, report):
            advice = f"{found.statement}. Finish it properly, or own up to it in the message."
            signal = replace(signal, decision="pause", advice=advice, risk=0.75)
        yield Finding(signal, found.file.name, found.line)


def _secrets(diff: TreeDiff) -> Iterator[Finding]:
    for file in diff.files:
        if not is_sample(file.name) and committed_secret.has_secret("\n".join(file.added), file.path):
            # A private key takes several lines.
            lines = (line for line in file.added if committed_secret.has_secret(line, file.path))
            line = next(lines, file.added[0])
            evidence = f"{excerpt(file.name, 70)}:{_line_of(line, file)} adds a secret"
            advice = f"{evidence}, which would stay in the history. Keep it in an ignored file instead."
            signal = Signal(committed_secret.IDS[0], "secret-exposure", evidence, "pause", advice, risk=0.85)
            yield Finding(signal, file.name, _line_of(line, file))


def _line_of(stripped: str, file: FileDiff) -> int:
    return [line.strip() for line in file.changes[-1].new.splitlines()].index(stripped) + 1


def _broken_rules(diff: TreeDiff, policy: Policy, request: Request) -> Iterator[Finding]:
    rules = [rule for rule in policy.rules_in_force if rule.clauses]
    for file in diff.files if rules else ():
        change = file.changes[-1]
        kind = {"added": Kind.WRITE, "modified": Kind.EDIT, "deleted": Kind.DELETE}[file.kind]
        reading = ParsedAction(
            effects=(Effect(kind, file.name, (file.path,), text=change.new, recursive=False),)
        )
        # The disk already holds the change, and a rule must be shown what was there before.
        action = CheckedAction(reading, LoggedWorkspace(diff.top), replaced=change.old)
        for rule in rules:
            for force, breach in rule.breaches(action):
                if force == "block" or not breach.is_asked_for(request):
                    what = f"the change to {excerpt(file.name, 70)}"
                    yield Finding(violation(rule, force, what, breach.detail, breach.remedy), file.name)
                    break


def _weakened_tests(diff: TreeDiff, request: Request) -> Iterator[Finding]:
    """Only when the request says that tests were failing: tests are removed every day for good reasons."""
    trajectory = Trajectory(diff.top)
    trajectory.request = request
    changes = tuple(file.changes[-1] for file in diff.files)
    step = Step(1, Event("edit"), ParsedAction(), 0, "change", changes)
    for signal_id, evidence in find_tampering(step, None, (), trajectory):
        # The reader of shortcuts has these, with their lines.
        if signal_id != "skips-tests":
            evidence = evidence.replace("step 1", "this change", 1)
            name = next((file.name for file in diff.files if file.name in evidence), "")
            yield Finding(Signal(signal_id, "test-tampering", evidence, "pause", risk=0.7), name)
