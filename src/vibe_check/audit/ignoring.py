"""Findings that the user has accepted. They stay in the report with their reason, and cost nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from vibe_check.audit.findings import SEVERITIES, Finding, Severity
from vibe_check.audit.quoting import quote
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

IN_BASELINE = "in the baseline"


@dataclass(frozen=True, slots=True)
class Ignore:
    id: str
    reason: str
    tool: str | None = None
    """A name or glob; None for every finding of the rule."""

    def covers(self, finding: Finding) -> bool:
        is_for_tool = self.tool is None or (finding.tool is not None and fnmatchcase(finding.tool, self.tool))
        return finding.id == self.id and is_for_tool


@dataclass(frozen=True, slots=True)
class Known:
    """A finding of a baseline."""

    id: str
    severity: Severity
    tool: str | None
    file: str | None
    evidence: str

    def covers(self, finding: Finding) -> bool:
        """Lines move and evidence varies, so neither is compared. A finding that got worse is new."""
        is_no_worse = SEVERITIES.index(finding.severity) >= SEVERITIES.index(self.severity)
        if finding.tool is None:
            is_same_place = self.tool is None and self.file == finding.file
        else:
            is_same_place = self.tool == quote(finding.tool)
        return finding.id == self.id and is_same_place and is_no_worse


def parse_ignore(subject: str, reason: object) -> Ignore:
    """`subject` is `RULE` or `RULE:TOOL`."""
    if not isinstance(reason, str) or not reason.strip():
        raise InputError(f'ignoring `{excerpt(subject, 80)}` needs a reason, as in RULE="why it is fine"')
    rule, _, tool = subject.partition(":")
    return Ignore(rule.strip(), reason.strip(), tool.strip() or None)


def apply_ignores(findings: Iterable[Finding], ignores: Sequence[Ignore]) -> list[Finding]:
    return [
        replace(finding, ignored=next((it.reason for it in ignores if it.covers(finding)), finding.ignored))
        for finding in findings
    ]


def apply_baseline(findings: Iterable[Finding], baseline: Iterable[Known]) -> list[Finding]:
    """Each known finding excuses one, so a second key in the same file is still new."""
    marked = list(findings)
    unused: dict[str, list[Known]] = {}
    for known in baseline:
        unused.setdefault(known.id, []).append(known)
    settled: set[int] = set()
    for needs_same_evidence in (True, False):
        for index, finding in enumerate(marked):
            candidates = [] if index in settled else unused.get(finding.id, [])
            for known in candidates:
                if known.covers(finding) and (known.evidence == finding.evidence or not needs_same_evidence):
                    candidates.remove(known)
                    settled.add(index)
                    marked[index] = replace(finding, ignored=finding.ignored or IN_BASELINE)
                    break
    return marked
