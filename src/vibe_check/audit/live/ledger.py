"""Collect findings: one for each rule and tool, each with its smallest request."""

import json
from collections.abc import Sequence
from dataclasses import replace

from vibe_check.audit.findings import SEVERITIES, Check, Finding, Rule


class Ledger:
    def __init__(self, checks: Sequence[Check]) -> None:
        self.checks = checks
        self.notes: list[str] = []
        self._best: dict[tuple[str, str | None], Finding] = {}
        self._by_message: dict[tuple[str, str], list[Finding]] = {}

    def add(self, finding: Finding, message: str | None = None) -> None:
        """Findings about one `message` all get the severity of the worst."""
        if message is not None:
            alike = self._by_message.setdefault((finding.id, message), [])
            alike.append(finding)
            worst = min((one.severity for one in alike), key=SEVERITIES.index)
            for one in alike:
                self.add(replace(one, severity=worst))
            return
        if finding.check not in self.checks:
            return
        held = self._best.setdefault((finding.id, finding.tool), finding)
        if _rank(finding) < _rank(held):
            self._best[finding.id, finding.tool] = finding

    def has_reported(self, rule: Rule, message: str) -> bool:
        return (rule.id, message) in self._by_message

    def add_all(self, findings: Sequence[Finding], what: str) -> None:
        """No tool tells findings about resources or prompts apart, so the first counts the rest."""
        for first in {finding.id: finding for finding in reversed(findings)}.values():
            others = sum(finding.id == first.id for finding in findings) - 1
            self.add(
                replace(first, evidence=f"{first.evidence} (and {others} more in {what})")
                if others
                else first
            )

    @property
    def findings(self) -> list[Finding]:
        return sorted(
            self._best.values(), key=lambda one: (SEVERITIES.index(one.severity), one.id, one.tool or "")
        )


def _rank(finding: Finding) -> tuple[int, int]:
    """Among equals the first valid call leads, as the likeliest; after it, the smallest invalid one."""
    size = len(json.dumps(finding.request, default=str)) if finding.tool and finding.check == "fuzz" else 0
    return SEVERITIES.index(finding.severity), size
