"""Held actions and exemptions: `vibe-check allow` in the browser."""

from starlette.responses import Response

from vibe_check.mentor.allowance import Allowance
from vibe_check.web.visit import Visit


def index(visit: Visit) -> Response:
    allowances = [Allowance(visit.database, project) for project in dict.fromkeys([*visit.projects, ""])]
    exempt = [(allowance.project, item) for allowance in allowances for item in allowance.exempt()]
    return visit.render("held.html", page=visit.paged(visit.holds[visit.offset :]), exempt=exempt)


def allow(visit: Visit) -> Response:
    return visit.done(Allowance(visit.database, visit.project).allow(visit.parameter("id")), "/held")


def withdraw(visit: Visit) -> Response:
    return visit.done(Allowance(visit.database, visit.project).withdraw(visit.parameter("id")), "/held")
