"""A saved report read back, and what has changed since the one before it."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from vibe_check.audit import history
from vibe_check.audit.changes import Change, compare
from vibe_check.audit.findings import Finding, Severity
from vibe_check.audit.ignoring import Known, apply_baseline
from vibe_check.audit.report import Coverage, Verdict
from vibe_check.audit.signatures import Signature
from vibe_check.errors import InputError


@dataclass(frozen=True, slots=True)
class SavedTool:
    name: str
    listed: bool | None = None
    called: bool | None = None
    answered: bool | None = None
    skipped: str | None = None


@dataclass(frozen=True, slots=True)
class SavedReport:
    target: str
    cwd: str
    name: str | None
    server: str | None
    verdict: Verdict | None
    reason: str | None
    score: int | None
    grade: str | None
    coverage: Coverage
    checks: tuple[str, ...]
    tools: tuple[SavedTool, ...]
    signatures: tuple[Signature, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity and finding.ignored is None for finding in self.findings)


@dataclass(frozen=True, slots=True)
class Difference:
    score: int | None
    """None unless both have one."""
    new: list[Finding]
    """Those that got worse are among them."""
    fixed: list[Finding]
    tools: list[Change]


def read_saved(home: Path, audit_id: str) -> SavedReport:
    document = history.load(home, audit_id)
    try:
        return _READER.validate_python(document | {"signatures": document.get("tools")})
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"the saved audit {audit_id} is damaged at `{place}`") from error


def difference(earlier: SavedReport, later: SavedReport) -> Difference:
    """Findings are matched as a baseline matches them."""
    is_scored = earlier.score is not None and later.score is not None
    return Difference(
        (later.score or 0) - (earlier.score or 0) if is_scored else None,
        _not_covered(later.findings, [_known(finding, finding.severity) for finding in earlier.findings]),
        # As an error, a later finding covers the earlier one whichever way its severity moved.
        _not_covered(earlier.findings, [_known(finding, "error") for finding in later.findings]),
        compare(_offered(earlier), _offered(later), all_read=not later.notes),
    )


def _known(finding: Finding, severity: Severity) -> Known:
    return Known(finding.id, severity, finding.tool, finding.file, finding.evidence)


def _not_covered(findings: tuple[Finding, ...], baseline: list[Known]) -> list[Finding]:
    return [finding for finding in apply_baseline(findings, baseline) if finding.ignored is None]


def _offered(report: SavedReport) -> list[Signature]:
    pairs = zip(report.signatures, report.tools, strict=True)
    return [signature for signature, tool in pairs if tool.listed is not False]


_READER = TypeAdapter(SavedReport)
