"""Checkpoints: `vibe-check undo` in the browser."""

from starlette.responses import Response

from vibe_check.excerpts import counted
from vibe_check.store.checkpoints import Checkpoint, Checkpoints
from vibe_check.store.checkpoints.diffs import diff_of
from vibe_check.store.checkpoints.model import MAX_AGE_DAYS
from vibe_check.store.checkpoints.restore import Restoration
from vibe_check.web.visit import NotFoundError, PageRequest


def index(visit: PageRequest) -> Response:
    checkpoints = Checkpoints(visit.mentor.settings)
    return visit.render(
        "checkpoints.html",
        page=visit.paged(checkpoints.in_project(visit.project)[visit.offset :]),
        enabled=checkpoints.enabled,
        days=MAX_AGE_DAYS,
        project=visit.project,
        projects=visit.projects,
    )


def preview(visit: PageRequest) -> Response:
    return _show(visit, *_restoration(visit))


def restore(visit: PageRequest) -> Response:
    checkpoint, restoration = _restoration(visit)
    if not restoration.has_work:
        return visit.done("Nothing to restore.", "/checkpoint", id=checkpoint.id)
    safety = restoration.apply()
    changed = counted(len(restoration.preview.changes), "file")
    notice = f"Changed {changed}. To reverse this, restore checkpoint `{safety.id}`."
    if restoration.preview.blocked:
        return _show(visit, checkpoint, restoration, failure=notice)
    return visit.done(notice, "/checkpoints", project=checkpoint.project)


def _show(
    visit: PageRequest, checkpoint: Checkpoint, restoration: Restoration, failure: str = ""
) -> Response:
    page = visit.paged([] if failure else restoration.preview.changes[visit.offset :])
    return visit.render(
        "checkpoint.html",
        409 if failure else 200,
        checkpoint=checkpoint,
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
