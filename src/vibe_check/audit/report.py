"""The result of one audit, from which every format is written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from vibe_check.audit import scoring
from vibe_check.audit.changes import Change
from vibe_check.audit.coverage import Coverage, coverage_of
from vibe_check.audit.findings import Category, Check, Finding, Outcome, Severity, ToolRecord
from vibe_check.audit.merging import one_per_rule_and_tool
from vibe_check.audit.quoting import quote, quote_json
from vibe_check.audit.signatures import Signature

Verdict = Literal["pass", "warn", "fail", "inconclusive"]

_EXIT_CODES = {None: 0, "pass": 0, "warn": 0, "fail": 1, "inconclusive": 3}
_UNREACHABLE_EXIT_CODE = 2
_LONGEST_REPLAY = 8000
_LONGEST_PATH = 4096


@dataclass(frozen=True, slots=True)
class Report:
    """All of its text is masked and bounded, but is yet to be escaped for a format."""

    target: str
    verdict: Verdict | None
    """None for a dry run."""
    reason: str | None = None
    """Why it is inconclusive, or why it fails without an error finding."""
    score: int | None = None
    name: str | None = None
    """The user's name for the server, in a list or a client's config."""
    server: str | None = None
    revision: str | None = None
    checks: tuple[Check, ...] = ()
    tools: tuple[ToolRecord, ...] = ()
    """Without descriptions and schemas, which `signatures` sums up in the same order."""
    signatures: tuple[Signature, ...] = ()
    findings: tuple[Finding, ...] = ()
    """The worst first, and the ignored ones last."""
    notes: tuple[str, ...] = ()
    changes: tuple[Change, ...] | None = None
    planned: tuple[Mapping[str, Any], ...] | None = None
    unreachable: bool = False
    proved_enough: bool = False
    folder: Path | None = None
    """What the paths of tools and findings are relative to."""
    unread: tuple[str, ...] = ()
    arguments_to_fill: str | None = None
    identity: tuple[str, str] | None = None
    """A folder and the target as seen from it: the same however the target was typed."""

    @property
    def title(self) -> str:
        return self.name or self.server or self.target

    @property
    def grade(self) -> str | None:
        return scoring.grade(self.score)

    @property
    def coverage(self) -> Coverage:
        return coverage_of(self.tools, self.checks)

    @property
    def is_partly_graded(self) -> bool:
        """There is a score, but too little of the source was seen to grade security."""
        return self.score is not None and self.proved_enough and self.score_for("security") is None

    def score_for(self, category: Category) -> int | None:
        findings = [finding for finding in self.findings if finding.category == category]
        points = scoring.score(findings, self.tools)
        # An error is certain even in a run that proved little, but the absence of one is not.
        has_error = any(finding.severity == "error" and finding.ignored is None for finding in findings)
        is_thin = category == "security" and self.coverage.too_thin_for_security is not None
        return points if has_error or (self.proved_enough and not is_thin) else None

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity and finding.ignored is None for finding in self.findings)


def judge(outcome: Outcome, target: str, *, fail_under: float | None = None, dry_run: bool = False) -> Report:
    findings = one_per_rule_and_tool(outcome.findings, outcome.tools)
    report = Report(
        target=quote(target),
        verdict=None,
        server=outcome.server and quote(outcome.server, 100),
        revision=outcome.revision and quote(outcome.revision, 40),
        checks=outcome.checks,
        tools=tuple(map(_quoted_tool, outcome.tools)),
        findings=tuple(map(_quoted_finding, findings)),
        notes=tuple(quote(note, 1000) for note in outcome.notes),
        unread=tuple(quote(path, _LONGEST_PATH) for path in outcome.unread),
        arguments_to_fill=outcome.arguments_to_fill and _quoted_lines(outcome.arguments_to_fill),
    )
    if dry_run:
        return replace(report, planned=tuple(map(quote_json, outcome.planned)))
    points = scoring.score(findings, outcome.tools)
    shortfall = quote(outcome.inconclusive, 1000) if outcome.inconclusive else None
    shortfall = shortfall or report.coverage.too_thin_to_score
    report = replace(report, proved_enough=not shortfall)
    if report.count("error"):
        notes = (*report.notes, shortfall) if shortfall else report.notes
        return replace(report, verdict="fail", score=points, notes=notes)
    if shortfall:
        return replace(report, verdict="inconclusive", reason=shortfall)
    if fail_under is not None and points < fail_under:
        return replace(report, verdict="fail", score=points, reason=f"The score is below {fail_under:g}.")
    return replace(report, verdict="warn" if report.count("warning") else "pass", score=points)


def not_audited(target: str, cause: str) -> Report:
    return Report(quote(target), "inconclusive", quote(cause, 2000), unreachable=True)


def overall_verdict(reports: Iterable[Report]) -> Verdict | None:
    verdicts = {report.verdict for report in reports} or {"inconclusive"}
    worst_first: tuple[Verdict, ...] = ("fail", "inconclusive", "warn", "pass")
    return next((verdict for verdict in worst_first if verdict in verdicts), None)


def exit_code(reports: Sequence[Report]) -> int:
    verdict = overall_verdict(reports)
    if verdict != "fail" and any(report.unreachable for report in reports):
        return _UNREACHABLE_EXIT_CODE
    return _EXIT_CODES[verdict]


def _quoted_lines(text: str) -> str:
    return "\n".join(quote(line, 1000) for line in text.splitlines())


def _quoted_tool(tool: ToolRecord) -> ToolRecord:
    skipped = tool.skipped and quote(tool.skipped)
    return ToolRecord(
        quote(tool.name),
        file=tool.file and quote(tool.file, _LONGEST_PATH),
        line=tool.line,
        called=tool.called,
        answered=tool.answered,
        skipped=skipped,
        read=tool.read,
        lost=tool.lost,
    )


def _quoted_finding(finding: Finding) -> Finding:
    replay = finding.replay or ""
    return replace(
        finding,
        tool=finding.tool and quote(finding.tool),
        file=finding.file and quote(finding.file, _LONGEST_PATH),
        evidence=quote(finding.evidence, 500),
        repair=quote(finding.repair, 1000),
        request=quote_json(finding.request),
        # Half of a command would do something else.
        replay=quote(replay, _LONGEST_REPLAY) if 0 < len(replay) <= _LONGEST_REPLAY else None,
        excerpt=finding.excerpt and quote(finding.excerpt, 200),
        ignored=finding.ignored and quote(finding.ignored),
    )
