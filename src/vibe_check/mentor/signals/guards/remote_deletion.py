"""Deleting folders or discarding changes on another machine, where no checkpoint reaches."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.launch import NEW_CONTAINER
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.effects.paths import is_unresolved, shown
from vibe_check.mentor.moment import Moment
from vibe_check.mentor.signals.guards import requests
from vibe_check.mentor.signals.guards.catastrophe import destroyed_place
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace.disposable import is_precious, is_regenerable, is_temporary

IDS = ("deletes-on-another-machine",)


def detect(moment: Moment) -> Iterator[Signal]:
    root, home = moment.workspace.root, moment.workspace.home
    for effect in moment.reading.of(Kind.DELETE, Kind.DISCARD_CHANGES):
        if effect.remote in (None, NEW_CONTAINER) or not effect.reach or destroyed_place(effect, moment):
            continue
        paths = [
            path
            for path in effect.paths
            if (effect.recursive or "*" in path or is_precious(path))
            and not (is_unresolved(path) or is_regenerable(path, root) or is_temporary(path, root, home))
        ]
        if not paths or requests.asked_for_command(moment, effect):
            continue
        if requests.asked_about_paths(moment, requests.DELETE, paths):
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
