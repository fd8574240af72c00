"""A static page that ranks servers, with badges.

It is made to be published, so it holds grades and counts, and no finding, command or path.
"""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from vibe_check import __version__
from vibe_check.audit import scoring
from vibe_check.audit.findings import Category
from vibe_check.audit.quoting import visible
from vibe_check.audit.report import Report
from vibe_check.audit.reports import badge, wording
from vibe_check.excerpts import counted

_CATEGORIES: tuple[Category, ...] = ("quality", "security")
_SCORES_FILE = "scores.json"


def render(reports: Sequence[Report], folder: Path) -> dict[Path, str]:
    """The files to write. Scores that an earlier run left in `folder` give the change since then."""
    earlier = _earlier_scores(folder / _SCORES_FILE)
    entries = sorted(_by_slug(reports).items(), key=lambda entry: (-_points(entry[1]), entry[0]))
    written, rows = {}, []
    for slug, report in entries:
        rank = 1 + sum(_points(other) > _points(report) for other in reports)
        rows.append(_row(report, slug, rank, earlier.get(slug)))
        written[folder / "badges" / slug / "audit.svg"] = badge.render(report)
        for category in _CATEGORIES:
            written[folder / "badges" / slug / f"{category}.svg"] = badge.render_category(report, category)
    page = Template(files(__package__).joinpath("leaderboard.html").read_text(encoding="utf-8"))
    written[folder / "index.html"] = page.substitute(
        rows="\n".join(rows),
        servers=counted(len(reports), "server"),
        date=f"{datetime.now(UTC):%Y-%m-%d}",
        version=escape(__version__),
    )
    scores = {slug: report.score for slug, report in entries}
    return written | {folder / _SCORES_FILE: json.dumps(scores, indent=2) + "\n"}


def _row(report: Report, slug: str, rank: int, earlier: object) -> str:
    verdict = wording.standing(report)
    checks = ", ".join(report.checks)
    coverage = report.coverage
    tools = counted(coverage.tools, "tool")
    covered = (
        "none called"
        if coverage.called is None
        else f"{coverage.called} called, {coverage.answered} answered"
    )
    errors, warnings = counted(report.count("error"), "error"), counted(report.count("warning"), "warning")
    counts = "" if report.unreachable else f"<small>{errors}, {warnings}</small>"
    grades = "\n".join(_grade_cell(report, slug, category) for category in _CATEGORIES)
    return f"""\
<tr>
<td class="rank">{"" if report.score is None else rank}</td>
<th scope="row"><bdi>{escape(visible(_name(report)))}</bdi><small>{checks}</small></th>
<td class="score">{"–" if report.score is None else report.score}{_change(report.score, earlier)}</td>
{grades}
<td data-label="Verdict"><b class="{verdict}">{verdict}</b>{counts}</td>
<td data-label="Coverage">{"–" if report.unreachable else f"{tools}<small>{covered}</small>"}</td>
<td class="badge"><a href="badges/{slug}/audit.svg"><img src="badges/{slug}/audit.svg" alt="Badge"></a></td>
</tr>"""


def _grade_cell(report: Report, slug: str, category: Category) -> str:
    points = report.score_for(category)
    grade = scoring.grade(points)
    link = f'<a class="grade {grade}" href="badges/{slug}/{category}.svg">{grade}</a> {points}'
    return f'<td data-label="{category.capitalize()}">{link if grade else "–"}</td>'


def _change(score: int | None, earlier: object) -> str:
    if score is None or not isinstance(earlier, int) or score == earlier:
        return ""
    direction, arrow = ("up", "▲") if score > earlier else ("down", "▼")
    return f'<small class="{direction}" title="Since the last audit">{arrow} {abs(score - earlier)}</small>'


def _points(report: Report) -> int:
    return -1 if report.score is None else report.score


def _name(report: Report) -> str:
    return report.name or report.server or (report.folder.resolve().name if report.folder else "server")


def _by_slug(reports: Sequence[Report]) -> dict[str, Report]:
    """A slug is safe as a file name and in a URL, whatever the server is called."""
    entries: dict[str, Report] = {}
    for report in reports:
        slug = stem = re.sub(r"[^a-z0-9]+", "-", _name(report).lower())[:60].strip("-") or "server"
        number = 1
        while slug in entries:
            number += 1
            slug = f"{stem}-{number}"
        entries[slug] = report
    return entries


def _earlier_scores(path: Path) -> dict[str, object]:
    try:
        scores = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return scores if isinstance(scores, dict) else {}
