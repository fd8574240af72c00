"""Audit an MCP server's source, without importing or running it."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from vibe_check.audit.findings import Finding, OnProgress, Outcome
from vibe_check.audit.source.files import walk
from vibe_check.audit.source.ignores import ignore_in_place
from vibe_check.audit.source.options import SourceOptions
from vibe_check.audit.source.rules.catalogue import RULES
from vibe_check.audit.source.scan import Scan, scan_tree
from vibe_check.excerpts import counted, excerpt

__all__ = ["RULES", "SourceOptions", "audit_source"]


def audit_source(path: Path, options: SourceOptions, on_progress: OnProgress | None = None) -> Outcome:
    """`path` is a folder or one file."""
    scan = scan_tree(walk(path, options), on_progress or (lambda _: None))
    return Outcome(
        checks=("source",),
        tools=tuple(tool.record for tool in scan.tools),
        findings=_one_per_rule_and_tool(ignore_in_place(scan.findings, path), scan),
        notes=tuple(dict.fromkeys(scan.tree.notes)),
        unread=tuple(sorted(scan.tree.unread)),
        inconclusive=_why_inconclusive(scan),
    )


def _why_inconclusive(scan: Scan) -> str | None:
    if not scan.tools:
        searched = counted(len(scan.discovery.program.modules), "source file")
        return " ".join([f"No tools were found in {searched}.", *scan.gaps.other_languages()])
    if paths := scan.gaps.unparsed_tools:
        return (
            f"Tools may be missing: the part of {excerpt(', '.join(paths), 200)} that has them did not parse."
        )
    return None


def _one_per_rule_and_tool(findings: Sequence[Finding], scan: Scan) -> tuple[Finding, ...]:
    """An ignored finding never stands in for one that is not."""
    kept: dict[Hashable, Finding] = {}
    for finding in findings:
        subject = (
            (scan.projects.of(finding.file or "_"), finding.tool)
            if finding.tool
            else (finding.file, finding.line)
        )
        key = finding.id, subject
        if key not in kept or (kept[key].ignored and not finding.ignored):
            kept[key] = finding
    return tuple(kept.values())
