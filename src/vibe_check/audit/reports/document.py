"""The JSON report. It holds no time, so that two audits of one server can be compared as text."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from vibe_check.audit import scoring
from vibe_check.audit.findings import Category, Finding, ToolRecord
from vibe_check.audit.merging import NOT_LISTED
from vibe_check.audit.report import Report, overall_verdict
from vibe_check.audit.signatures import Signature

SCHEMA_VERSION = 1


def render(report: Report) -> str:
    return json.dumps(to_document(report), indent=2) + "\n"


def render_many(reports: Sequence[Report]) -> str:
    servers = [to_document(report) for report in reports]
    document = {"schemaVersion": SCHEMA_VERSION, "verdict": overall_verdict(reports), "servers": servers}
    return json.dumps(document, indent=2) + "\n"


def to_document(report: Report) -> dict[str, Any]:
    is_live = report.checks != ("source",)
    return {
        "schemaVersion": SCHEMA_VERSION,
        "verdict": report.verdict,
        "score": report.score,
        "grade": report.grade,
        "reason": report.reason,
        "quality": _graded(report, "quality"),
        "security": _graded(report, "security"),
        "coverage": asdict(report.coverage),
        "name": report.name,
        "target": report.target,
        "server": report.server,
        "revision": report.revision,
        "checks": list(report.checks),
        "tools": [
            _tool(*pair, is_live=is_live) for pair in zip(report.tools, report.signatures, strict=True)
        ],
        "findings": [_finding(finding) for finding in report.findings],
        "notes": list(report.notes),
        "unread": list(report.unread) if "source" in report.checks else None,
        "argumentsToFill": report.arguments_to_fill,
        "changes": None if report.changes is None else [asdict(change) for change in report.changes],
        "planned": None if report.planned is None else list(report.planned),
    }


def _graded(report: Report, category: Category) -> dict[str, Any]:
    points = report.score_for(category)
    return {"score": points, "grade": scoring.grade(points)}


def _tool(tool: ToolRecord, signature: Signature, *, is_live: bool) -> dict[str, Any]:
    return {
        "name": tool.name,
        "file": tool.file,
        "line": tool.line,
        "listed": tool.skipped != NOT_LISTED if is_live else None,
        "called": tool.called,
        "answered": tool.answered,
        "skipped": tool.skipped,
        "read": tool.read,
        "lost": tool.lost,
        "description": signature.description,
        "parameters": [asdict(parameter) for parameter in signature.parameters],
        "complete": signature.complete,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "check": finding.check,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "category": finding.category,
        "tool": finding.tool,
        "file": finding.file,
        "line": finding.line,
        "excerpt": finding.excerpt,
        "evidence": finding.evidence,
        "repair": finding.repair,
        "request": finding.request,
        "replay": finding.replay,
        "ignored": finding.ignored,
    }
