"""Held actions and exemptions: `vibe-check allow` in the browser."""

from starlette.responses import Response

from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.web.visit import PageRequest


def index(visit: PageRequest) -> Response:
    allowances = [Overrides(visit.database, project) for project in dict.fromkeys([*visit.projects, ""])]
    exempt = [(allowance.project, item) for allowance in allowances for item in allowance.exempt()]
    return visit.render("held.html", page=visit.paged(visit.holds[visit.offset :]), exempt=exempt)


def allow(visit: PageRequest) -> Response:
    return visit.done(Overrides(visit.database, visit.project).allow(visit.parameter("id")), "/held")


def withdraw(visit: PageRequest) -> Response:
    return visit.done(Overrides(visit.database, visit.project).withdraw(visit.parameter("id")), "/held")
