"""`vibe-check: ignore[rule-id] reason`, in a comment on a finding's line or just above it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vibe_check.audit.findings import Finding
from vibe_check.audit.source.files import Tree
from vibe_check.audit.source.rules import catalogue
from vibe_check.excerpts import excerpt

_DIRECTIVE = re.compile(r"(?:#|//|/\*|<!--)\s*vibe-check:\s*ignore(?:\[(?P<ids>[^\]]*)\])?(?P<reason>.*)")
_COMMENT_LINE = re.compile(r"\s*(?:#|//|/\*|\*|<!--)")
_DECORATOR_LINE = re.compile(r"\s*(?:@|#?\[)")
_MAX_LINES_ABOVE = 40


def ignore_in_place(findings: Sequence[Finding], path: Path) -> list[Finding]:
    """Give each finding that has a place its source line, and the reason if a comment there ignores it."""
    tree = Tree(path if path.is_dir() else path.parent)

    @cache
    def lines_of(file: str) -> list[str]:
        return tree.text(file).split("\n") if os.path.isfile(tree.root / file) else []

    return [
        _annotated(finding, lines_of(finding.file)) if finding.file and finding.line else finding
        for finding in findings
    ]


def malformed(path: str, text: str) -> Iterator[Finding]:
    for number, line in enumerate(text.split("\n") if "vibe-check:" in text else (), 1):
        if (match := _DIRECTIVE.search(line)) and not (match["ids"] and _reason(match)):
            lacking = "reason" if match["ids"] else "rule id"
            yield catalogue.IGNORE_WITHOUT_REASON.finding(
                f"the comment has no {lacking}", file=path, line=number
            )


def _annotated(finding: Finding, lines: Sequence[str]) -> Finding:
    index = (finding.line or 0) - 1
    if index >= len(lines):
        return finding
    reasons = (
        _reason(match)
        for match in map(_DIRECTIVE.search, (lines[index], *_above(lines, index)))
        if match and finding.id in re.split(r"[\s,]+", match["ids"] or "")
    )
    reason = finding.ignored or next(filter(None, reasons), None)
    shown = lines[index]
    if finding.id == catalogue.HARD_CODED_SECRET.id:
        # A key may run over several lines, and masking one line alone would not know it.
        shown = excerpt("\n".join(lines[index : index + 3]), 200) if "PRIVATE KEY" in shown else shown
    return replace(finding, ignored=reason, excerpt=finding.excerpt or excerpt(shown, 200))


def _above(lines: Sequence[str], index: int) -> Iterator[str]:
    """The comments just above a line, and above or among its decorators."""
    is_in_decorator = False
    for line in reversed(lines[max(0, index - _MAX_LINES_ABOVE) : index]):
        closes_decorator = line.strip() in (")", ")]") and re.match(
            r"\s*(?:pub |async )*(?:def|fn) ", lines[index]
        )
        if is_in_decorator or closes_decorator:
            is_in_decorator = not _DECORATOR_LINE.match(line)
        elif not _COMMENT_LINE.match(line) and not _DECORATOR_LINE.match(line):
            return
        yield line


def _reason(match: re.Match[str]) -> str:
    return excerpt(re.sub(r"\*/.*|-->.*", "", match["reason"]).strip(" \t\r:-–—"), 300)
