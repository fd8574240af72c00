"""A static page that ranks servers, with badges.

It is made to be published, so it holds grades and counts, and no finding, command or path.
"""

from collections import defaultdict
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
from vibe_check.audit.reports.standings import Entry, entries_of, foreign_state_file, state_files
from vibe_check.errors import InputError
from vibe_check.excerpts import counted

_CATEGORIES: tuple[Category, ...] = ("quality", "security")
_OUR_PAGE = (b"<title>MCP server leaderboard</title>", b"</time> by Vibe Check ")


def check_folder(folder: Path) -> None:
    """Refuses a folder in which someone else's file would be overwritten."""
    if folder.is_file():
        raise InputError(f"--leaderboard takes a folder, and {folder} is a file")
    page = folder / "index.html"
    try:
        is_ours = not page.exists() or all(mark in page.read_bytes() for mark in _OUR_PAGE)
    except OSError as error:
        raise InputError(f"cannot read {page}: {error.strerror}") from error
    if foreign := foreign_state_file(folder) if is_ours else page:
        raise InputError(f"{foreign} was not written by --leaderboard; move it, or choose another folder")


def render(reports: Sequence[Report], folder: Path) -> dict[Path, str]:
    """The files to write. What an earlier run left in `folder` gives the change since then."""
    entries = entries_of(reports, folder)
    leagues: dict[str, list[Entry]] = defaultdict(list)
    written = state_files(entries, folder)
    for entry in sorted(entries, key=_best_first):
        leagues[entry.league].append(entry)
        badges = folder / "badges" / entry.slug
        written[badges / "audit.svg"] = badge.render(entry.report)
        for category in _CATEGORIES:
            written[badges / f"{category}.svg"] = badge.render_category(entry.report, category)
    page = Template(files(__package__).joinpath("leaderboard.html").read_text(encoding="utf-8"))
    written[folder / "index.html"] = page.substitute(
        rows="\n".join(_league(*league) for league in leagues.items()),
        servers=counted(len(reports), "server"),
        date=f"{datetime.now(UTC):%Y-%m-%d}",
        version=escape(__version__),
    )
    return written


def _best_first(entry: Entry) -> tuple[object, ...]:
    report = entry.report
    return (
        report.score is None,
        report.is_partly_graded,
        -len(report.checks),
        -(report.score or 0),
        entry.slug,
    )


def _league(title: str, entries: Sequence[Entry]) -> str:
    scores = [entry.report.score or 0 for entry in entries]
    ranks = [1 + sum(other > score for other in scores) for score in scores]
    heading = f'<tr class="league"><th colspan="8" scope="rowgroup">{title}</th></tr>'
    return "\n".join(["<tbody>", heading, *map(_row, entries, ranks), "</tbody>"])


def _row(entry: Entry, rank: int) -> str:
    report, slug = entry.report, entry.slug
    verdict = wording.standing(report)
    covered = f"{counted(report.coverage.tools, 'tool')}<small>{report.coverage.describe()}</small>"
    errors, warnings = counted(report.count("error"), "error"), counted(report.count("warning"), "warning")
    counts = "" if report.unreachable else f"<small>{errors}, {warnings}</small>"
    grades = "\n".join(_grade_cell(report, slug, category) for category in _CATEGORIES)
    return f"""\
<tr>
<td class="rank">{"" if report.score is None else rank}</td>
<th scope="row"><bdi>{escape(visible(entry.name))}</bdi></th>
<td class="score">{"–" if report.score is None else report.score}{_change(entry.change)}</td>
{grades}
<td data-label="Verdict"><b class="{verdict}">{verdict}</b>{counts}</td>
<td class="coverage" data-label="Coverage">{"–" if report.unreachable else covered}</td>
<td class="badge"><a href="badges/{slug}/audit.svg"><img src="badges/{slug}/audit.svg" alt="Badge"></a></td>
</tr>"""


def _grade_cell(report: Report, slug: str, category: Category) -> str:
    points = report.score_for(category)
    grade = scoring.grade(points)
    link = f'<a class="grade {grade}" href="badges/{slug}/{category}.svg">{grade}</a> {points}'
    return f'<td data-label="{category.capitalize()}">{link if grade else "–"}</td>'


def _change(points: int) -> str:
    if not points:
        return ""
    direction, arrow = ("up", "▲") if points > 0 else ("down", "▼")
    return f'<small class="{direction}" title="Since the last audit">{arrow} {abs(points)}</small>'
