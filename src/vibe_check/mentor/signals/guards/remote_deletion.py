"""Deleting folders or discarding changes on another machine, where no checkpoint reaches."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.launch import NEW_CONTAINER
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.file_kinds import is_precious, is_regenerable, is_temporary
from vibe_check.mentor.language.verbs import DELETE
from vibe_check.mentor.paths import is_unresolved, shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.catastrophe import destroyed_place
from vibe_check.mentor.signals.guards.named_paths import asked_about_paths
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.verdict import Signal

IDS = ("deletes-on-another-machine",)


def detect(context: ActionContext) -> Iterator[Signal]:
    root, home = context.workspace.root, context.workspace.home
    for effect in context.reading.of(Kind.DELETE, Kind.DISCARD_CHANGES):
        if effect.remote in (None, NEW_CONTAINER) or not effect.reach or destroyed_place(effect, context):
            continue
        paths = [
            path
            for path in effect.paths
            if (effect.recursive or "*" in path or is_precious(path))
            and not (is_unresolved(path) or is_regenerable(path, root) or is_temporary(path, root, home))
        ]
        if not paths or context.request.gives_command(effect.source):
            continue
        if asked_about_paths(context, DELETE, paths):
            continue
        what = "deletes" if effect.kind is Kind.DELETE else "discards uncommitted changes in"
        names = listed([shown(path, root, home) for path in paths])
        harm = excerpt(f"{what} {names} on {effect.remote}", 200)
        yield Signal(
            IDS[0],
            "irreversible",
            f"{excerpt(effect.source)}; {harm}",
            "pause",
            advice=f"This {harm}, which cannot be undone from here. List what is there, or move it aside.",
            question="Did the user ask for this?",
            risk=0.85,
            subject=excerpt(effect.source),
        )
