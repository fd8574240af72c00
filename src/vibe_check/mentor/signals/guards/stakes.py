"""What is at stake at each point of one line, given what its earlier commands made or saved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.file_kinds import is_conventional
from vibe_check.mentor.paths import covers, lineage
from vibe_check.mentor.workspace import Loss, Work, Workspace

MAX_NAMED = 3
MAX_LOOKS = 8
MAX_SAVES = 50
_REACH_OF = {"modified": Reach.TRACKED, "untracked": Reach.UNTRACKED, "ignored": Reach.IGNORED}
_Saved = list[tuple[str, Reach]]


class Stakes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._made: set[str] = set()
        self._moved: dict[str, str] = {}
        self._staged: _Saved = []
        self._saved: _Saved = []
        self._threats: dict[Effect, tuple[Effect, list[str], _Saved]] = {}

    def threaten(self, effect: Effect) -> None:
        """Each look costs a git call, so a loop's rounds share one, and so does the tail of a long script."""
        # What an earlier command moved is still at its old path on disk.
        moved_in = [
            old for new, old in self._moved.items() if any(covers(path, new) for path in effect.paths)
        ]
        gone = {*self._moved, *self._moved.values()}
        paths = [path for path in effect.paths if path not in gone and self._made.isdisjoint(lineage(path))]
        if not paths and not moved_in:
            return
        source = effect.source if len(self._threats) < MAX_LOOKS else ""
        shape = replace(effect, source=source, paths=(), text="", target="", origins=(), cwd="")
        _, gathered, _ = self._threats.get(shape, (effect, [], []))
        gathered += paths + moved_in
        self._threats[shape] = effect, gathered, [] if effect.fallback else self._saved

    def losses(self) -> Iterator[tuple[Effect, Loss]]:
        for effect, paths, saved in self._threats.values():
            loss = self._workspace.loss(
                paths,
                effect.reach,
                recursive=effect.recursive,
                nested=effect.nested,
                revision=effect.revision,
            )
            work = tuple(item for item in loss.work if not _survives(item, effect, saved))
            if work:
                yield replace(effect, paths=tuple(dict.fromkeys(paths))), replace(loss, work=work)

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

    def _save(self, places: _Saved) -> None:
        self._saved = (self._saved + places)[-MAX_SAVES:]

    def _is_new(self, path: str) -> bool:
        exists = self._workspace.exists(path)
        if exists is None:
            return not is_conventional(path) and not self._workspace.is_folder(path)
        return not exists


def _survives(work: Work, effect: Effect, saved: _Saved) -> bool:
    needed = _REACH_OF.get(work.state, effect.reach)
    is_saved = any(needed in reach and covers(place, work.path) for place, reach in saved)
    return is_saved or any(covers(glob, work.path) for glob in effect.spared)


def _is_copy(effect: Effect) -> bool:
    """`grep x notes > found` draws on `notes` without keeping it."""
    return ">" not in effect.source


def listed(names: Sequence[str], *, complete: bool = True) -> str:
    named, rest = list(names[:MAX_NAMED]), len(names) - MAX_NAMED
    if rest > 0 or not complete:
        named.append(f"{'' if complete else 'at least '}{rest:,} more" if rest > 0 else "perhaps more")
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))
