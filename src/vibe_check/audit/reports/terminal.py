"""The report for a terminal. The verdict comes last, where the eye rests when the command ends."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from vibe_check.audit.findings import Finding
from vibe_check.audit.quoting import visible
from vibe_check.audit.report import Report
from vibe_check.audit.reports import wording
from vibe_check.excerpts import counted

_STYLES = {"error": "red", "warning": "yellow", "info": "blue"}
_VERDICT_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "inconclusive": "magenta"}
_PLACES_SHOWN = {"error": 10, "warning": 3, "info": 3}
_NOTES_SHOWN = 20
_LONGEST_COMMAND = 1000


@dataclass(frozen=True, slots=True)
class Line:
    """When `text` is wrapped, it hangs under its own start, to the right of `lead`."""

    lead: Text
    text: Text
    wraps: bool = True
    """A command must stay on one line to be copied."""


def render(report: Report, *, verbose: bool = False) -> Iterator[Line]:
    facts = [report.server if report.name else None, report.revision and f"MCP {report.revision}"]
    details = " · ".join(filter(None, [*facts, ", ".join(report.checks)]))
    yield _line("", (report.title, "bold"), (details and f"· {details}", "dim"))
    for problem in wording.problems(report, verbose=verbose):
        yield _line("")
        yield from _problem(problem, verbose=verbose)
    yield from _section("Ignored", _ignored(report) if verbose else [])
    yield from _section("Changes", list(_changes(report)))
    yield from _section("Calls that would be made", list(_planned(report)))
    gaps = wording.gaps(report, verbose=verbose)
    if not verbose and len(gaps) > _NOTES_SHOWN:
        gaps[_NOTES_SHOWN:] = [f"{len(gaps) - _NOTES_SHOWN:,} more; --verbose shows them"]
    yield from _section("Notes", [_line("  - ", (gap, "")) for gap in gaps])
    block = (report.arguments_to_fill or "").splitlines()
    yield from _section(wording.FILL_IN, [Line(Text("  "), Text(visible(it)), wraps=False) for it in block])
    yield _line("")
    yield from _summary(report, verbose=verbose)


def render_overview(reports: Sequence[Report]) -> Iterator[Line]:
    titles = [Text(visible(report.title), "bold") for report in reports]
    width = min(max(title.cell_len for title in titles), 24)
    for title, report in zip(titles, reports, strict=True):
        title.truncate(width, overflow="ellipsis", pad=True)
        points = "" if report.score is None else f"{report.score:>3} {report.grade}"
        lead = Text.assemble(
            title,
            (f"  {wording.standing(report):<12}", _VERDICT_STYLES.get(report.verdict or "", "")),
            f"  {points:<5}  ",
        )
        yield Line(lead, Text("" if report.unreachable else report.coverage.describe()))


def _problem(problem: wording.Problem, *, verbose: bool) -> Iterator[Line]:
    first, findings = problem.first, problem.findings
    tools = {finding.tool for finding in findings} - {None}
    remarks: list[str] = [first.check]
    remarks += [f"{first.confidence} confidence"] if first.confidence != "high" else []
    remarks += [counted(len(tools), "tool")] if len(tools) > 1 else []
    yield _line(
        "",
        (f"{first.severity}[{first.id}]", f"bold {_STYLES[first.severity]}"),
        (wording.title_of(first), "bold"),
        (f"({', '.join(remarks)})", "dim"),
    )
    limit = len(findings) if verbose else _PLACES_SHOWN[first.severity]
    # One request stands for all the tools that share its cause.
    example = problem.smallest
    shown = [example] if example and first.cause and not verbose else list(findings[:limit])
    for finding in shown:
        yield from _finding(finding)
    if rest := [it.tool or wording.place_of(it) for it in findings if it not in shown]:
        yield _line("  Also    ", (wording.some(rest, wording.NAMES_SHOWN), ""))
    yield _line("  Repair  ", (first.repair, "green"))
    if example and len(example.replay or json.dumps(example.request)) > _LONGEST_COMMAND and not verbose:
        yield _line("  Replay  ", ("The request is long; --verbose shows it.", "dim"))
    elif example and example.replay:
        yield Line(Text("  Replay  ", "dim"), Text(_spaced(example.replay)), wraps=False)
    elif example:
        yield _line("  Request ", (json.dumps(example.request), ""))


def _finding(finding: Finding) -> Iterator[Line]:
    place = wording.place_of(finding)
    if place:
        yield _line("  ", (finding.tool or "", "cyan"), (place, "underline"))
        yield _line("    ", (finding.evidence, ""))
    else:
        yield _line("  ", (f"{finding.tool}:" if finding.tool else "", "cyan"), (finding.evidence, ""))
    if finding.excerpt:
        yield _line(f"    {finding.line} | ", (finding.excerpt, "dim"))


def _ignored(report: Report) -> list[Line]:
    return [
        _line(
            "  - ",
            (it.id, ""),
            (it.tool or "", "cyan"),
            (wording.place_of(it), ""),
            (f"({it.ignored})", "dim"),
        )
        for it in report.findings
        if it.ignored is not None
    ]


def _changes(report: Report) -> Iterator[Line]:
    if report.changes == ():
        yield _line("  ", ("None since the earlier report.", ""))
    for change in report.changes or ():
        lead = Text("  breaking  ", "red") if change.breaking else Text("  changed   ", "dim")
        yield Line(lead, _line("", (f"{change.tool}:", "cyan"), (change.detail, "")).text)


def _planned(report: Report) -> Iterator[Line]:
    for request in report.planned or ():
        params = request.get("params")
        if request.get("method") == "tools/call" and isinstance(params, dict):
            subject, body = params.get("name"), params.get("arguments")
        else:
            subject, body = request.get("method"), params
        yield _line("  ", (str(subject), "cyan"), (json.dumps(body, ensure_ascii=False), ""))


def _summary(report: Report, *, verbose: bool) -> Iterator[Line]:
    if report.verdict is None:
        planned = counted(len(report.planned or ()), "call")
        yield _line("", ("DRY RUN", "bold"), (f"{planned} planned; no tool was called.", ""))
        return
    badge = Text.assemble((wording.standing(report).upper(), f"bold {_VERDICT_STYLES[report.verdict]}"), "  ")
    indent = Text(" " * len(badge))
    if report.unreachable:
        first, *rest = (report.reason or "").splitlines()
        yield Line(badge, Text(visible(first)))
        yield from (Line(indent, Text(visible(line), "dim")) for line in rest)
        return
    points = "No score" if report.score is None else f"{report.score}/100 ({report.grade})"
    yield Line(badge, Text.assemble((points, "bold"), f" · {report.coverage.describe()}"))
    hint = " (--verbose shows all)" if not verbose and _hides_some(report) else ""
    yield Line(indent, Text.assemble(wording.tally(report, verbose=verbose), (hint, "dim")))
    for remark in filter(None, [report.reason, wording.withheld(report)]):
        yield Line(indent, Text(visible(remark)))


def _hides_some(report: Report) -> bool:
    return any(finding.severity == "info" or finding.ignored is not None for finding in report.findings)


def _section(heading: str, lines: Sequence[Line]) -> Iterator[Line]:
    if lines:
        yield from (_line(""), _line("", (heading, "bold")), *lines)


def _line(lead: str, *parts: tuple[str, str]) -> Line:
    return Line(
        Text(lead, "dim"), Text(" ").join(Text(visible(text), style) for text, style in parts if text)
    )


def _spaced(command: str) -> str:
    """Runs of spaces inside a quoted argument matter."""
    return " ".join(map(visible, command.split(" ")))
