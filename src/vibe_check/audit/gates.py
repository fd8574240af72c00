"""The `--fail-under-…` flags: each sets the least share of tools that must be free of one kind of fault."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from vibe_check.audit.findings import Outcome
from vibe_check.audit.live import rules
from vibe_check.audit.report import Report
from vibe_check.excerpts import counted

_GATES = {
    "latency": ("answered in time", (rules.SLOW_ANSWER, rules.HANG)),
    "response-size": ("kept to the size limit", (rules.LARGE_ANSWER,)),
    "concurrency": (
        "withstood calls at once",
        (rules.CROSSED_CALLS, rules.LOST_UPDATE, rules.FAILS_CONCURRENTLY),
    ),
}


def apply_gates(report: Report, outcome: Outcome, least: Mapping[str, float]) -> Report:
    """`least` has a percentage for each gate that is set. A run that proved too little stays inconclusive."""
    if report.verdict in (None, "inconclusive") or not (misses := list(_misses(outcome, least))):
        return report
    return replace(report, verdict="fail", reason=" ".join(filter(None, [report.reason, *misses])))


def _misses(outcome: Outcome, least: Mapping[str, float]) -> Iterator[str]:
    for gate, percent in least.items():
        what, broken = _GATES[gate]
        ids = {rule.id for rule in broken}
        tried = {
            tool.name for tool in outcome.tools if (tool.raced if gate == "concurrency" else tool.called)
        }
        passed = tried - {one.tool for one in outcome.findings if one.id in ids and one.ignored is None}
        if len(passed) * 100 < percent * max(len(tried), 1):
            share = f"{len(passed)} of {counted(len(tried), 'tool')}"
            yield f"{share} {what}: under --fail-under-{gate} {percent:g}."
