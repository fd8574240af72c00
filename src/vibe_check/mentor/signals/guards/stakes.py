"""What is at stake at each point of one line, given what its earlier commands made or saved."""

from collections.abc import Sequence
from dataclasses import replace

from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.effects.paths import covers, lineage
from vibe_check.mentor.workspace import Loss, Work, Workspace
from vibe_check.mentor.workspace.disposable import is_conventional

MAX_NAMED = 4
MAX_SAVES = 50
_REACH_OF = {"modified": Reach.TRACKED, "untracked": Reach.UNTRACKED, "ignored": Reach.IGNORED}


class Stakes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._made: set[str] = set()
        self._moved: dict[str, str] = {}
        self._staged: list[tuple[str, Reach]] = []
        self._saved: list[tuple[str, Reach]] = []

    def loss(self, effect: Effect) -> Loss:
        sources = [old for new, old in self._moved.items() if any(covers(path, new) for path in effect.paths)]
        paths = [path for path in effect.paths if self._made.isdisjoint(lineage(path))]
        # What an earlier command moved is still at its old path on disk.
        paths = [
            path for path in paths if path not in self._moved and path not in self._moved.values()
        ] + sources
        if not paths:
            return Loss()
        loss = self._workspace.loss(paths, effect.reach, recursive=effect.recursive)
        work = (item for item in loss.work if not any(covers(glob, item.path) for glob in effect.spared))
        return replace(
            loss, work=tuple(item for item in work if effect.fallback or not self._is_saved(item, effect))
        )

    def note(self, effect: Effect) -> None:
        if effect.remote or effect.fallback:
            return
        if effect.kind is Kind.WRITE:
            self._made.update(path for path in effect.paths if self._is_new(path))
            if not effect.empties and not effect.text and _is_copy(effect):
                self._save([(path, Reach.ALL) for path in effect.origins])
        elif effect.kind is Kind.MOVE and len(self._moved) < MAX_SAVES and effect.paths[0] not in self._made:
            self._moved[effect.target] = effect.paths[0]
        elif effect.kind is Kind.STAGE:
            self._staged += [(path, effect.reach | Reach.STAGED) for path in effect.paths]
        elif effect.kind in (Kind.STASH, Kind.COMMIT):
            self._save([(path, effect.reach) for path in effect.paths] + self._staged)

    def _save(self, places: list[tuple[str, Reach]]) -> None:
        self._saved = (self._saved + places)[-MAX_SAVES:]

    def _is_new(self, path: str) -> bool:
        exists = self._workspace.exists(path)
        if exists is None:
            return not is_conventional(path) and not self._workspace.is_folder(path)
        return not exists

    def _is_saved(self, work: Work, effect: Effect) -> bool:
        needed = _REACH_OF.get(work.state, effect.reach)
        return any(needed in reach and covers(place, work.path) for place, reach in self._saved)


def _is_copy(effect: Effect) -> bool:
    """`grep x notes > found` draws on `notes` without keeping it."""
    return ">" not in effect.source


def listed(names: Sequence[str], *, complete: bool = True) -> str:
    named, rest = list(names[:MAX_NAMED]), len(names) - MAX_NAMED
    if rest > 0 or not complete:
        named.append(f"{'' if complete else 'at least '}{rest:,} more" if rest > 0 else "perhaps more")
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))
