"""The names by which a user could have asked about a path."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.mentor.paths import fixed_part, is_within, name_of, shown
from vibe_check.mentor.signals.context import ActionContext


def asked_about_paths(context: ActionContext, verbs: str, paths: Sequence[str]) -> bool:
    """Each path, or a folder above it, is named, and the user spared none of them."""
    request = context.request
    if next(request.objects_of(verbs), None) is None or is_spared(context, paths):
        return False
    return all(request.asks_to(verbs, _names_for(path, context)) for path in paths)


def is_spared(context: ActionContext, paths: Sequence[str]) -> bool:
    root = context.workspace.root
    return context.request.spares(name for path in paths for name in path.removeprefix(root).split("/"))


def _names_for(path: str, context: ActionContext) -> Iterator[str]:
    root, home = context.workspace.root, context.workspace.home
    yield name_of(path)
    if extension := re.fullmatch(r"\*\.(\w+)", name_of(path)) or re.search(r"\.(\w+)$", path):
        yield from (f"{prefix}{extension[1]} files" for prefix in ("", ".", "*."))
        yield f"*.{extension[1]}"
    place = fixed_part(path)
    while place.count("/") > 1 and not is_within(root, place) and place != home:
        yield from (place, shown(place, root, home))
        place = place.rpartition("/")[0]
