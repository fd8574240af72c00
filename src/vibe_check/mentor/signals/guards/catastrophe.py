"""Deleting, moving or re-owning a home folder or the system. Neither a request nor a retry lifts this."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.launch import NEW_CONTAINER
from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.places import vital_place
from vibe_check.mentor.verdict import Signal

IDS = ("destroys-home-or-system",)
_VERBS = {Kind.DELETE: "deletes", Kind.MOVE: "moves", Kind.CHANGE_PERMISSIONS: "changes the permissions of"}


def detect(context: ActionContext) -> Iterator[Signal]:
    for effect in context.reading.of(Kind.WRITE, *_VERBS):
        if place := destroyed_place(effect, context):
            where = f" on {effect.remote}" if effect.remote else ""
            harm = excerpt(f"{_VERBS.get(effect.kind, 'overwrites')} {place}{where}")
            safer = "Name the exact paths that you mean."
            if "~" in effect.source and "home" in place:
                safer = (
                    "The shell reads `~` as the home folder. For a stray folder of that name, write `./~`."
                )
            yield Signal(
                IDS[0],
                "irreversible",
                f"{excerpt(effect.source)}; {harm}",
                "block",
                advice=f"This {harm}. {safer}",
                risk=1.0,
                subject=excerpt(place),
            )
            return


def destroyed_place(effect: Effect, context: ActionContext) -> str | None:
    if effect.remote == NEW_CONTAINER or not effect.reach:
        return None
    places = (
        vital_place(path, context.workspace) for path in effect.paths if _is_ruined(path, effect, context)
    )
    return next(filter(None, places), None)


def _is_ruined(path: str, effect: Effect, context: ActionContext) -> bool:
    if effect.kind is Kind.CHANGE_PERMISSIONS:
        # Taking these back with `chown -R` is a common repair.
        is_repair = "chown" in effect.source and path in (context.workspace.home, "/usr/local")
        return (effect.recursive and not is_repair) or path in ("/", "/etc/shadow")
    if effect.kind is Kind.WRITE:
        return path.startswith("/etc/")
    # Without recursion a folder survives, so only the system's own files can be taken.
    return effect.recursive or path.startswith(("/etc/", "/bin/", "/usr/", "/boot/")) or "/**" in path
