"""From findings to a score and a grade.

Each rule that is broken takes a part of what is left, so healthy tools cannot average an error away.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from vibe_check.audit.findings import Finding, ToolRecord

_GRADES = ((90, "A"), (80, "B"), (70, "C"), (60, "D"), (0, "F"))
# What is kept when a rule is broken at all: one error means D at best, and one security error means F.
_KEPT = {
    ("error", "security"): 0.59,
    ("error", "quality"): 0.69,
    ("warning", "security"): 0.89,
    ("warning", "quality"): 0.96,
}
_LOST_IF_EVERY_TOOL_BREAKS_IT = {"error": 0.5, "warning": 0.2}


def score(findings: Iterable[Finding], tools: Sequence[ToolRecord]) -> int:
    """From 0 to 100. Ignored findings and `info` cost nothing."""
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.severity != "info" and finding.ignored is None:
            by_rule[finding.id].append(finding)
    kept = math.prod(_kept(broken, tools) for _, broken in sorted(by_rule.items()))
    return math.floor(round(100 * kept, 6))


def grade(points: int | None) -> str | None:
    return None if points is None else next(letter for least, letter in _GRADES if points >= least)


def _kept(findings: Sequence[Finding], tools: Sequence[ToolRecord]) -> float:
    # A tool that was never called says nothing in the server's favour.
    needs_a_call = findings[0].check in ("fuzz", "reality")
    judged = sum(bool(tool.called) for tool in tools) if needs_a_call else len(tools)
    losses = [_LOST_IF_EVERY_TOOL_BREAKS_IT[found.severity] for found in findings if found.tool is not None]
    spread = sum(losses) / max(judged, len(losses), 1)
    return min(_KEPT[finding.severity, finding.category] for finding in findings) * (1 - spread)
