"""A saved report read back, and what has changed since the one before it."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from vibe_check.audit import history
from vibe_check.audit.changes import Change, compare
from vibe_check.audit.coverage import Coverage
from vibe_check.audit.findings import Finding, Severity
from vibe_check.audit.ignoring import Known, apply_baseline
from vibe_check.audit.listing import RULES as LISTING_RULES
from vibe_check.audit.report import Verdict
from vibe_check.audit.signatures import Signature
from vibe_check.errors import InputError

_OF_THE_LISTING = frozenset(rule.id for rule in LISTING_RULES)


@dataclass(frozen=True, slots=True)
class SavedTool:
    name: str
    listed: bool | None = None
    called: bool | None = None
    answered: bool | None = None
    skipped: str | None = None
    file: str | None = None
    read: bool | None = None
    lost: int | None = None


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
    unread: tuple[str, ...] | None = None
    """None without a source check, and in reports from before it was kept."""

    def left_unread(self, path: str) -> bool:
        if self.unread is None:
            return any(path in note for note in self.notes if note.startswith("Skipped"))
        return any(path == it or path.startswith(f"{it}/") for it in self.unread)

    def tool_named(self, name: str | None) -> SavedTool | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity and finding.ignored is None for finding in self.findings)


@dataclass(frozen=True, slots=True)
class Difference:
    score: int | None
    """None unless both have one, and for a gain while a finding is `unchecked`."""
    new: list[Finding]
    """Those that got worse are among them."""
    fixed: list[Finding]
    unchecked: list[Finding]
    """Earlier findings that the later audit could not have made."""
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
    # As an error, a later finding covers the earlier one whichever way its severity moved.
    gone = _not_covered(earlier.findings, [_known(finding, "error") for finding in later.findings])
    unchecked = [finding for finding in gone if not _was_checked_again(finding, earlier, later)]
    change = None if earlier.score is None or later.score is None else later.score - earlier.score
    return Difference(
        None if unchecked and (change or 0) > 0 else change,
        _not_covered(later.findings, [_known(finding, finding.severity) for finding in earlier.findings]),
        [finding for finding in gone if finding not in unchecked],
        unchecked,
        compare(_offered(earlier), _offered(later), all_read=not (later.notes or later.unread)),
    )


def _was_checked_again(finding: Finding, earlier: SavedReport, later: SavedReport) -> bool:
    before, now = earlier.tool_named(finding.tool), later.tool_named(finding.tool)
    if finding.check not in later.checks or (earlier.tools and not later.tools):
        return False
    if finding.check == "source":
        return _was_read_again(finding, before, now, later)
    if finding.tool is None:
        return finding.check == "protocol" or (later.coverage.called or 0) >= (earlier.coverage.called or 0)
    if now is None or now.listed is False:
        return later.verdict != "inconclusive"
    if finding.id in _OF_THE_LISTING or not (before and before.called):
        return True
    return bool(now.called) and (bool(now.answered) or not before.answered)


def _was_read_again(
    finding: Finding, before: SavedTool | None, now: SavedTool | None, later: SavedReport
) -> bool:
    if any(path and later.left_unread(path) for path in (finding.file, before.file if before else None)):
        return False
    # The evidence of a flow names each file on its way.
    if any(f" at {posixpath.basename(path)}:" in finding.evidence for path in later.unread or ()):
        return False
    if now is None:
        return finding.tool is None or later.verdict != "inconclusive"
    has_lost_more = (now.lost or 0) > ((before and before.lost) or 0)
    return finding.id in _OF_THE_LISTING or (now.read is not False and not has_lost_more)


def _known(finding: Finding, severity: Severity) -> Known:
    return Known(finding.id, severity, finding.tool, finding.file, finding.evidence)


def _not_covered(findings: tuple[Finding, ...], baseline: list[Known]) -> list[Finding]:
    return [finding for finding in apply_baseline(findings, baseline) if finding.ignored is None]


def _offered(report: SavedReport) -> list[Signature]:
    pairs = zip(report.signatures, report.tools, strict=True)
    return [signature for signature, tool in pairs if tool.listed is not False]


_READER = TypeAdapter(SavedReport)
