"""Rules: add, reword, remove, and try a command against them."""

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
    if not added:
        return visit.done("That rule is already set.", "/rules", project=visit.project)
    notice = f"Added {_reach(visit, scope)}. {compile_rule(added[0].text).explanation}"
    return visit.done(notice, "/rules", project=visit.project)


def edit(visit: PageRequest) -> Response:
    project, constitution = visit.project, visit.mentor.constitution
    rule = next((rule for rule in constitution.overview(project) if rule.id == visit.parameter("id")), None)
    if rule is None:
        reason = "that rule has been reworded or removed since the page was shown."
        return _show(visit, 409, add_error=f"Nothing was changed: {reason}")
    if visit.field("text").strip() == rule.text:
        return visit.done("The rule is as it was.", "/rules", project=project)
    scope = Scope() if rule.scope == "user" else Scope(project, rule.session)
    try:
        with visit.database.transaction():
            constitution.remove(rule.id)
            added = constitution.add(scope, [visit.field("text")], "user")
    except InputError as error:
        return _show(visit, 400, add_error=str(error))
    notice = (
        f"Saved. {compile_rule(added[0].text).explanation}" if added else "Merged with a rule that said so."
    )
    return visit.done(notice, "/rules", project=project)


def remove(visit: PageRequest) -> Response:
    project = visit.project
    rule = visit.mentor.constitution.remove(visit.parameter("id"))
    # A project may have been known by this rule alone.
    is_known = project in map(visit.projects.key, visit.browser.projects())
    return visit.done(f"Removed: {rule.text}", "/rules", project=project if is_known else None)


def trial(visit: PageRequest) -> Response:
    command = visit.field("command")
    try:
        limits.require_within("command", command, limits.MAX_TEXT_CHARS)
        if not command.strip():
            raise InputError("command: it is empty; try one such as `git push --force`")
    except InputError as error:
        return _show(visit, 400, trial_error=str(error))
    rules, workspace = visit.mentor.constitution.overview(visit.project), _workspace(visit)
    found = try_command([rule.text for rule in rules], command, workspace.root, workspace)
    breaches = {breach.rule: breach for breach in found}
    unchecked = (rule for rule in rules if not (rule.session or rule.exempted_by or rule.text in breaches))
    return _show(
        visit,
        broken=[(rule, breaches[rule.text]) for rule in rules if rule.text in breaches],
        unchecked=[rule for rule in unchecked if _has_advisory_part(rule.text)],
    )


def _has_advisory_part(text: str) -> bool:
    compiled = compile_rule(text)
    return compiled.enforcement == "advisory" or compiled.is_partial


def _reach(visit: PageRequest, scope: Scope) -> str:
    if visit.local:
        return f"in {visit.projects.name(scope.project)}" if scope.project else "in every project"
    if scope.project:
        return f"only for calls to this server that name {scope.project}; members' hooks do not get it"
    return "for the whole team"


def _workspace(visit: PageRequest) -> Workspace:
    settings = visit.mentor.settings
    if visit.local and visit.project:
        return DiskWorkspace(visit.project, settings.user_home, settings.home)
    return LoggedWorkspace("/project")


def _show(visit: PageRequest, status: int = 200, **outcome: Any) -> Response:
    project = visit.project
    page = visit.paged(visit.mentor.constitution.overview(project)[::-1])
    return visit.render(
        "rules.html",
        status,
        page=page,
        rules=[(rule, compile_rule(rule.text)) for rule in page.items],
        project=project,
        file_problem=load_project_file(project).problem if visit.local and project else None,
        field=visit.field,
        **outcome,
    )
