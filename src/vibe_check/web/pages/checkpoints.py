"""Checkpoints: `vibe-check undo` in the browser."""

from starlette.responses import Response

from vibe_check.excerpts import counted
from vibe_check.store.checkpoints import Checkpoint, Checkpoints
from vibe_check.store.checkpoints.databases import is_database
from vibe_check.store.checkpoints.diffs import diff_of
from vibe_check.store.checkpoints.model import MAX_AGE_DAYS
from vibe_check.store.checkpoints.restore import Restoration
from vibe_check.web.visit import NotFoundError, PageRequest


def index(visit: PageRequest) -> Response:
    checkpoints, session = Checkpoints(visit.mentor.settings), visit.request.query_params.get("session")
    found = [
        checkpoint
        for tree in visit.projects.trees(visit.project)
        for checkpoint in checkpoints.in_project(tree)
        if session in (None, checkpoint.session)
    ]
    return visit.render(
        "checkpoints.html",
        page=visit.paged(sorted(found, key=lambda checkpoint: -checkpoint.taken_at)),
        enabled=checkpoints.enabled,
        days=MAX_AGE_DAYS,
        project=visit.project,
        session=session,
    )


def preview(visit: PageRequest) -> Response:
    return _show(visit, *_restoration(visit))


def restore(visit: PageRequest) -> Response:
    checkpoint, restoration = _restoration(visit)
    preview, here = restoration.preview, {"id": checkpoint.id, "path": visit.parameter("path") or None}
    if not restoration.has_work:
        return visit.refused("the files are already as this checkpoint has them.", "/checkpoint", **here)
    if visit.parameter("previewed") not in ("", preview.fingerprint):
        reason = "files have changed since that preview. This is what a restore would do now."
        return visit.refused(reason, "/checkpoint", **here)
    safety = restoration.apply()
    notice = f"Changed {counted(len(preview.changes), 'file')}."
    if safety.id and preview.changes:
        notice += f" To reverse this, restore checkpoint `{safety.id}`."
    if preview.commits:
        notice += f" Recovered {', '.join(kept.name for kept in preview.commits)}."
    if any(is_database(change.path) for change in preview.changes):
        notice += " Restart any program that has the database open."
    if preview.blocked:
        return _show(visit, checkpoint, restoration, failure=notice)
    return visit.done(notice, "/checkpoints", project=visit.projects.key(checkpoint.project))


def _show(
    visit: PageRequest, checkpoint: Checkpoint, restoration: Restoration, failure: str = ""
) -> Response:
    page = visit.paged([] if failure else restoration.preview.changes)
    return visit.render(
        "checkpoint.html",
        409 if failure else 200,
        checkpoint=checkpoint,
        project=visit.projects.key(checkpoint.project),
        restoration=restoration,
        only=visit.parameter("path") or None,
        page=page,
        diffs=[diff_of(change) for change in page.items],
        failure=failure,
    )


def _restoration(visit: PageRequest) -> tuple[Checkpoint, Restoration]:
    checkpoints = Checkpoints(visit.mentor.settings)
    checkpoint = checkpoints.find(visit.parameter("id"))
    if checkpoint is None:
        raise NotFoundError(f"There is no such checkpoint. Each is kept for up to {MAX_AGE_DAYS} days.")
    only = visit.parameter("path")
    return checkpoint, Restoration(checkpoints, checkpoint, [only] if only else [])
