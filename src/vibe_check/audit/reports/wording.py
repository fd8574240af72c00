"""What the formats for people share: findings grouped by cause, and the phrases of a summary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from vibe_check.audit.catalogue import rule_named
from vibe_check.audit.findings import Finding
from vibe_check.audit.report import Report
from vibe_check.excerpts import counted

NAMES_SHOWN = 12
FILL_IN = "For more real answers, fill this in and add it to .vibe-check.toml"


@dataclass(frozen=True, slots=True)
class Problem:
    """Findings that one repair would settle."""

    findings: tuple[Finding, ...]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def smallest(self) -> Finding | None:
        """The one with the shortest request that shows the problem."""
        shown = [finding for finding in self.findings if finding.request]
        return min(shown, key=lambda finding: len(str(finding.request)), default=None)


def problems(report: Report, *, verbose: bool) -> list[Problem]:
    """The worst first, without the ignored ones."""
    groups: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    for finding in shown_findings(report, verbose=verbose):
        if finding.ignored is None:
            groups[finding.id, finding.severity, finding.cause, finding.repair].append(finding)
    return [Problem(tuple(findings)) for findings in groups.values()]


def shown_findings(report: Report, *, verbose: bool) -> list[Finding]:
    return [finding for finding in report.findings if verbose or finding.severity != "info"]


def title_of(finding: Finding) -> str:
    rule = rule_named(finding.id, finding.check)
    return rule.title if rule else finding.id


def place_of(finding: Finding) -> str:
    if finding.file is None:
        return ""
    return finding.file if finding.line is None else f"{finding.file}:{finding.line}"


def standing(report: Report) -> str:
    return "unreachable" if report.unreachable else report.verdict or "dry run"


def withheld(report: Report) -> str | None:
    """Why a report that has a score has no grade for security."""
    if not report.is_partly_graded:
        return None
    return f"Security is not graded: {report.coverage.too_thin_for_security}."


def tally(report: Report, *, verbose: bool) -> str:
    parts = [counted(report.count("error"), "error"), counted(report.count("warning"), "warning")]
    if info := report.count("info"):
        parts.append(f"{info:,} info" + ("" if verbose else " hidden"))
    if ignored := sum(finding.ignored is not None for finding in report.findings):
        parts.append(f"{ignored:,} ignored")
    return ", ".join(parts)


def gaps(report: Report, *, verbose: bool) -> list[str]:
    """What the audit did not cover: each tool that gave no answer, under its reason, and then the notes."""
    names: dict[str, list[str]] = defaultdict(list)
    for tool in report.tools:
        if tool.skipped and not tool.answered:
            names[f"{'Unproven' if tool.called else 'Not called'} ({tool.skipped.rstrip('.')})"].append(
                tool.name
            )
    limit = None if verbose else NAMES_SHOWN
    return [*(f"{reason}: {some(tools, limit)}" for reason, tools in names.items()), *report.notes]


def some(names: Sequence[str], limit: int | None) -> str:
    rest = len(names[limit:]) if limit else 0
    return ", ".join(names[:limit]) + (f" and {rest:,} more" if rest else "")
