"""Saved audits: findings by tool, and the change since the last run."""

from collections.abc import Sequence
from dataclasses import dataclass

from starlette.responses import Response

from vibe_check.audit.findings import Finding
from vibe_check.audit.history import SavedAudit, list_saved
from vibe_check.audit.quoting import visible
from vibe_check.audit.reports.wording import place_of, title_of
from vibe_check.audit.saved_reports import Difference, SavedReport, difference, read_saved
from vibe_check.errors import InputError
from vibe_check.web.visit import NotFoundError, PageRequest


@dataclass(slots=True)
class _Run:
    saved: SavedAudit
    earlier: SavedAudit | None
    report: SavedReport | None = None
    change: Difference | None = None
    problem: str = ""
    """Why this report, or the earlier one, could not be read."""


def index(visit: PageRequest) -> Response:
    every = list_saved(visit.mentor.settings.home)
    page = visit.paged(every)
    return visit.render("audits.html", page=page, runs=[_run(visit, saved, every) for saved in page.items])


def show(visit: PageRequest) -> Response:
    every = list_saved(visit.mentor.settings.home)
    saved = next((saved for saved in every if saved.id == visit.parameter("id")), None)
    if saved is None:
        raise NotFoundError("There is no such audit. Only the latest are kept.")
    run = _run(visit, saved, every)
    if run.report is None:
        raise InputError(run.problem)
    # Findings come worst first, so their tools do too.
    by_tool: dict[str | None, list[Finding]] = {}
    for finding in run.report.findings:
        by_tool.setdefault(finding.tool, []).append(finding)
    tools = {tool.name: tool for tool in run.report.tools}
    groups = [*by_tool.items(), *((name, []) for name in tools if name not in by_tool)]
    return visit.render(
        "audit.html",
        run=run,
        page=visit.paged(groups),
        tools=tools,
        title_of=title_of,
        place_of=place_of,
        visible=visible,
    )


def _run(visit: PageRequest, saved: SavedAudit, every: Sequence[SavedAudit]) -> _Run:
    home = visit.mentor.settings.home
    run = _Run(saved, next((it for it in every if it.series == saved.series and it.id < saved.id), None))
    try:
        run.report = read_saved(home, saved.id)
        if run.earlier:
            run.change = difference(read_saved(home, run.earlier.id), run.report)
    except InputError as error:
        run.problem = str(error)
    return run
