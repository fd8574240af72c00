"""SARIF 2.1.0, for code scanning."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vibe_check import __version__
from vibe_check.audit.findings import Finding
from vibe_check.audit.quoting import visible
from vibe_check.audit.report import Report
from vibe_check.audit.reports import wording
from vibe_check.scope import project_root

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_SECURITY_SEVERITIES = {"error": "8.0", "warning": "5.0", "info": "2.0"}
# GitHub refuses a whole file if one result has no location, and a running server has no files.
_NO_FILE = "mcp-server"


def render(reports: Sequence[Report], *, verbose: bool = False) -> str:
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [_run(report, verbose) for report in reports],
    }
    return json.dumps(document, indent=2) + "\n"


def _run(report: Report, verbose: bool) -> dict[str, Any]:
    findings = wording.shown_findings(report, verbose=verbose)
    rules = {finding.id: _rule(finding) for finding in reversed(findings)}
    folder = _folder_in_repository(report.folder)
    seen: Counter[str] = Counter()
    notes = filter(None, [report.reason, *wording.gaps(report, verbose=verbose)])
    run = {
        "tool": {
            "driver": {
                "name": "vibe-check",
                "version": __version__,
                "rules": [rules[rule_id] for rule_id in sorted(rules)],
            }
        },
        "invocations": [
            {
                "executionSuccessful": not report.unreachable,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(note)} for note in notes
                ],
            }
        ],
        "results": [_result(finding, folder, seen) for finding in findings],
        "properties": {"verdict": report.verdict, "score": report.score, "grade": report.grade},
    }
    return run | ({"automationDetails": {"id": f"{visible(report.name)}/"}} if report.name else {})


def _rule(finding: Finding) -> dict[str, Any]:
    properties: dict[str, Any] = {"tags": [finding.category, finding.check], "precision": finding.confidence}
    if finding.category == "security":
        properties["security-severity"] = _SECURITY_SEVERITIES[finding.severity]
    return {
        "id": finding.id,
        "shortDescription": {"text": wording.title_of(finding)},
        "fullDescription": {"text": wording.title_of(finding)},
        "help": {"text": visible(finding.repair)},
        "defaultConfiguration": {"level": _LEVELS[finding.severity]},
        "properties": properties,
    }


def _result(finding: Finding, folder: Path, seen: Counter[str]) -> dict[str, Any]:
    uri = quote(os.fsencode((folder / finding.file).as_posix())) if finding.file else _NO_FILE
    region: dict[str, Any] = {"startLine": finding.line or 1}
    if finding.excerpt:
        region["snippet"] = {"text": finding.excerpt}
    location: dict[str, Any] = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
    if finding.tool:
        location["logicalLocations"] = [{"name": finding.tool, "kind": "function"}]
    # Without the line, so that an alert outlives edits above it.
    identity = json.dumps([finding.id, finding.tool, uri])
    seen[identity] += 1
    result = {
        "ruleId": finding.id,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.tool}: {finding.evidence}" if finding.tool else finding.evidence),
        "locations": [location],
        "partialFingerprints": {
            "finding/v1": f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}:{seen[identity]}"
        },
    }
    if finding.ignored is None:
        return result
    return result | {"suppressions": [{"kind": "external", "justification": finding.ignored}]}


def _message(text: str) -> dict[str, str]:
    """Brackets would otherwise make a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", visible(text))}


def _folder_in_repository(folder: Path | None) -> Path:
    """Code scanning reads paths from the root of the repository."""
    return Path() if folder is None else folder.resolve().relative_to(project_root(folder))
