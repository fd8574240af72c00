"""The report for a pull request or a job summary."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.audit.quoting import visible
from vibe_check.audit.report import Report
from vibe_check.audit.reports import wording

_ROWS_SHOWN = 10
_NOTES_SHOWN = 50


def render(reports: Sequence[Report], *, verbose: bool = False) -> str:
    return "\n\n".join(block for report in reports for block in _blocks(report, verbose)) + "\n"


def _blocks(report: Report, verbose: bool) -> Iterator[str]:
    yield f"## Audit of {_code(report.title)}: {wording.standing(report)}"
    points = "No score" if report.score is None else f"{report.score}/100 ({report.grade})"
    yield f"**{points}** · {report.coverage.describe()} · {wording.tally(report, verbose=verbose)}"
    yield from map(_text, filter(None, [report.reason, wording.withheld(report)]))
    for problem in wording.problems(report, verbose=verbose):
        yield from _problem(problem, verbose)
    if report.changes is not None:
        yield "### Changes"
        yield _bullets(
            [
                f"{'**Breaking.** ' if change.breaking else ''}{_code(change.tool)}: {_text(change.detail)}"
                for change in report.changes
            ]
            or ["None since the earlier report."]
        )
    if ignored := [finding for finding in report.findings if finding.ignored is not None]:
        yield "### Ignored"
        yield _bullets(
            [
                f"`{it.id}` {_code(it.tool or wording.place_of(it))}: {_text(it.ignored or '')}"
                for it in ignored
            ]
        )
    if gaps := wording.gaps(report, verbose=verbose):
        yield "### Notes"
        yield _bullets([_text(gap) for gap in gaps])
    if report.arguments_to_fill:
        yield f"{wording.FILL_IN}:"
        yield "\n".join(f"    {visible(line)}" for line in report.arguments_to_fill.splitlines())


def _problem(problem: wording.Problem, verbose: bool) -> Iterator[str]:
    first = problem.first
    yield f"### {first.severity.capitalize()}: {wording.title_of(first)}"
    yield f"`{first.id}` · {first.check} · {first.confidence} confidence"
    limit = len(problem.findings) if verbose else _ROWS_SHOWN
    items = []
    for finding in problem.findings[:limit]:
        where = " ".join(_code(part) for part in (finding.tool, wording.place_of(finding)) if part)
        source = f"\\\n  {_code(finding.excerpt)}" if finding.excerpt else ""
        items.append(f"{where}{': ' if where else ''}{_text(finding.evidence)}{source}")
    if rest := [_code(it.tool or wording.place_of(it)) for it in problem.findings[limit:]]:
        items.append(f"Also {wording.some(rest, 50)}")
    yield "\n".join(f"- {item}" for item in items)
    yield f"**Repair.** {_text(first.repair)}"
    if (example := problem.smallest) and example.replay:
        # An indented block has no fence that its text could close.
        yield "    " + " ".join(map(visible, example.replay.split(" ")))


def _bullets(items: Sequence[str]) -> str:
    rest = [f"and {len(items) - _NOTES_SHOWN:,} more"] if len(items) > _NOTES_SHOWN else []
    return "\n".join(f"- {item}" for item in [*items[:_NOTES_SHOWN], *rest])


def _text(text: str) -> str:
    """Code spans are kept. Addresses and mentions become spans too, or GitHub would link them."""
    parts = re.split(r"`([^`]+)`|((?:\w{1,20}://|www\.|@)[^\s`]+)", visible(text))
    pieces = []
    for index, part in enumerate(parts):
        if part and index % 3 == 0:
            pieces.append(_escaped(part))
        elif part:
            # Two spans that touch would read as one run of backticks.
            pieces.append((" " if pieces and pieces[-1].endswith("`") else "") + _code(part))
    return "".join(pieces)


def _escaped(text: str) -> str:
    inert = re.sub(r"[\\`*_\[\]|~#$!]|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", text)
    return inert.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code(text: str) -> str:
    line = visible(text)
    if not line or re.search(r"[`<>]", line):
        # Not every reader of Markdown agrees on where a span ends, so these never rely on one.
        return _escaped(line).replace("://", "\\://").replace("@", "@&#8203;")
    return f"`{line}`"
