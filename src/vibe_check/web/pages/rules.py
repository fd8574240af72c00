"""Rules: add, remove, and try a command against them."""

from typing import Any

from starlette.responses import Response

from vibe_check import limits
from vibe_check.errors import InputError
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.project_file import load_project_file
from vibe_check.mentor.rules.trial import try_command
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace, Workspace
from vibe_check.scope import Scope
from vibe_check.web.visit import PageRequest


def index(visit: PageRequest) -> Response:
    return _show(visit)


def add(visit: PageRequest) -> Response:
    scope = Scope() if visit.field("scope") == "user" else Scope(visit.project)
    try:
        added = visit.mentor.constitution.add(scope, [visit.field("text")], "user")
    except InputError as error:
        return _show(visit, 400, add_error=str(error))
    notice = f"Added. {compile_rule(added[0].text).explanation}" if added else "That rule is already set."
    return visit.done(notice, "/rules", project=visit.project)


def remove(visit: PageRequest) -> Response:
    project = visit.project
    rule = visit.mentor.constitution.remove(visit.parameter("id"))
    # A project may have been known by this rule alone.
    is_known = project in visit.browser.projects()
    return visit.done(f"Removed: {rule.text}", "/rules", project=project if is_known else None)


def trial(visit: PageRequest) -> Response:
    command = visit.field("command")
    try:
        limits.require_within("command", command, limits.MAX_TEXT_CHARS)
        if not command.strip():
            raise InputError("command: it is empty; try one such as `git push --force`")
    except InputError as error:
        return _show(visit, 400, trial_error=str(error))
    texts = [rule.text for rule in visit.mentor.constitution.overview(visit.project)]
    workspace = _workspace(visit)
    return _show(visit, broken=try_command(texts, command, workspace.root, workspace))


def _workspace(visit: PageRequest) -> Workspace:
    settings = visit.mentor.settings
    if visit.local and visit.project:
        return DiskWorkspace(visit.project, settings.user_home, settings.home)
    return LoggedWorkspace("/project")


def _show(visit: PageRequest, status: int = 200, **outcome: Any) -> Response:
    project = visit.project
    page = visit.paged(visit.mentor.constitution.overview(project)[::-1][visit.offset :])
    return visit.render(
        "rules.html",
        status,
        page=page,
        rules=[(rule, compile_rule(rule.text)) for rule in page.items],
        project=project,
        projects=visit.projects,
        file_problem=load_project_file(project).problem if visit.local and project else None,
        field=visit.field,
        **outcome,
    )
