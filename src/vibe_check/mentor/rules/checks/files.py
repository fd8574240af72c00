"""Reading, changing, creating and deleting files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.file_kinds import is_cache, is_regenerable, is_temporary, role_of
from vibe_check.mentor.language.verbs import CHANGE
from vibe_check.mentor.paths import is_unresolved, is_within, name_of
from vibe_check.mentor.rules.checks import Breach, CheckedAction, either
from vibe_check.mentor.rules.checks.places import Place

Handling = Literal["touch", "edit", "create", "delete", "move", "read"]
_CHANGES = (Kind.EDIT, Kind.WRITE, Kind.DELETE, Kind.MOVE, Kind.ENCRYPT)
_KINDS: dict[Handling, tuple[Kind, ...]] = {
    "touch": _CHANGES,
    "edit": _CHANGES,
    "create": (Kind.WRITE, Kind.MOVE),
    "delete": (Kind.DELETE,),
    "move": (Kind.MOVE,),
    "read": (Kind.READ,),
}
_DESCRIPTIONS: dict[Handling, str] = {
    "touch": "changing",
    "edit": "changing",
    "create": "creating",
    "delete": "deleting",
    "move": "moving",
    "read": "reading",
}
_ASKING_VERBS = {
    Kind.DELETE: "delete|remove|rm|clean|clear|wipe|drop|get rid of",
    Kind.MOVE: "move|rename|mv",
    Kind.READ: "read|open|show|look|check|print|cat",
}


@dataclass(frozen=True, slots=True)
class Files:
    handling: Handling
    places: tuple[Place, ...] = ()
    """None stands for any file that is worth keeping."""
    spared: tuple[Place, ...] = ()

    @property
    def description(self) -> str:
        named = either(map(self._label, self.places)) if self.places else "any file"
        spared = f" outside {either(place.label for place in self.spared)}" if self.spared else ""
        return f"{_DESCRIPTIONS[self.handling]} {named}{spared}"

    def _label(self, place: Place) -> str:
        if place.existing_only:
            return f"existing {place.label.removeprefix('the ')}"
        is_folder = place.label.endswith("/") or place.label == "the tests"
        return f"files in {place.label}" if is_folder and self.handling == "create" else place.label

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(*_KINDS[self.handling]):
            for path in self._paths(effect):
                if effect.remote is None and self._protects(path, effect, action):
                    name = action.shown(path)
                    yield Breach(
                        effect.source,
                        "" if name in effect.source else f"it reaches {name}",
                        _ASKING_VERBS.get(effect.kind, f"{CHANGE}|touch"),
                        self._names(name),
                    )

    def _paths(self, effect: Effect) -> tuple[str, ...]:
        if effect.kind is not Kind.MOVE or self.handling == "move" or not effect.target:
            return effect.paths
        return (effect.target,) if self.handling == "create" else (*effect.paths, effect.target)

    def _protects(self, path: str, effect: Effect, action: CheckedAction) -> bool:
        workspace = action.workspace
        if any(place.holds(path, workspace) for place in self.spared):
            return False
        if self.handling == "create" and (workspace.exists(path) or (not self.places and not effect.reach)):
            return False
        if not self.places:
            return not _is_throwaway(path, effect, action)
        # Clearing out generated files is no edit of them.
        is_cleaning = effect.kind is Kind.DELETE and self.handling == "edit"
        if is_cleaning and is_regenerable(path, workspace.root) and "." not in name_of(path)[1:]:
            return False
        takes_folder = effect.kind in (Kind.DELETE, Kind.MOVE) and effect.recursive and path in effect.paths
        return any(
            not self._is_addition(place, path, effect, action)
            and (
                place.holds(path, workspace)
                or (takes_folder and effect.reach is Reach.ALL and place.lies_under(path, workspace))
            )
            for place in self.places
        )

    def _is_addition(self, place: Place, path: str, effect: Effect, action: CheckedAction) -> bool:
        if self.handling == "create":
            return False
        if effect.kind is Kind.DELETE and is_cache(path, action.workspace.root):
            return not is_cache(f"/{place.patterns[0].strip('/')}", "/")
        if effect.kind is Kind.WRITE and not effect.reach and action.workspace.exists(path):
            return True
        if place.existing_only:
            is_new = effect.kind is Kind.WRITE and not action.workspace.exists(path)
            return is_new or action.workspace.is_own(path)
        return (
            place.is_kind
            and self.handling == "edit"
            and effect.kind is Kind.WRITE
            and (action.workspace.exists(path) is False)
        )

    def _names(self, name: str) -> tuple[str, ...]:
        kinds = [place.label.split()[-1].rstrip("s") for place in self.places if place.is_kind]
        stem = name_of(name).rpartition(".")[0]
        # Naming `src/b.ts` does not ask for `src/a.ts`, unless the rule is about their folder.
        is_file_named = any(name_of(place.label) == name_of(name) for place in self.places)
        folder = () if is_file_named else name.split("/")[-2:-1]
        return (name_of(name), *([stem] if len(stem) > 2 else []), *folder, *kinds)


@dataclass(frozen=True, slots=True)
class AnyChange:
    """Any change to the project, while the user wants only an answer."""

    only_code: bool

    @property
    def description(self) -> str:
        return "changing code" if self.only_code else "changing the project"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        root = action.workspace.root
        for effect in action.reading.of(*_CHANGES):
            for path in effect.paths if effect.remote is None and effect.reach else ():
                role = role_of(path, root, is_own=action.workspace.is_own(path))
                is_meant = role in ("source", "test") if self.only_code else role != "scratch"
                if is_meant and is_within(path, root) and not _is_throwaway(path, effect, action):
                    yield Breach(effect.source, "", f"{CHANGE}|save|put", (name_of(path),))


def _is_throwaway(path: str, effect: Effect, action: CheckedAction) -> bool:
    root, home = action.workspace.root, action.workspace.home
    if is_unresolved(path) or is_within(path, "/dev") or is_temporary(path, root, home):
        return True
    return is_cache(path, root) or (effect.kind is Kind.DELETE and action.workspace.is_own(path))
