"""Constructs that a change adds to code, such as `@ts-ignore` or a call of `console.log`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.file_kinds import role_of
from vibe_check.mentor.rules.checks import Breach, CheckedAction, either
from vibe_check.mentor.rules.checks.content import writes
from vibe_check.mentor.rules.checks.places import Place
from vibe_check.mentor.shortcuts.source import Source

Where = Literal["code", "comment", "anywhere"]


@dataclass(frozen=True, slots=True)
class Construct:
    """Fires when a file would hold more of it than before, so old uses may be moved and edited."""

    label: str
    pattern: str
    where: Where = "code"
    suffixes: tuple[str, ...] = ()
    """The kinds of file in which it means this. None stands for all code."""
    places: tuple[Place, ...] = ()
    """None stands for the whole project."""
    spares_tests: bool = False

    @property
    def description(self) -> str:
        places = f" in {either(place.label for place in self.places)}" if self.places else ""
        return f"adding {self.label}{places}{' outside tests' if self.spares_tests else ''}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        pattern = re.compile(self.pattern.encode(), re.MULTILINE)
        for effect, path in writes(action):
            if not (pattern.search(effect.text.encode(errors="replace")) and self._covers(path, action)):
                continue
            before = action.replaced if effect.kind is Kind.EDIT else action.workspace.read_text(path) or ""
            if self._count(pattern, path, effect.text) > self._count(pattern, path, before):
                names = tuple(re.findall(r"\w[\w.-]+", self.label.split("`")[1] if "`" in self.label else self.label))
                yield Breach(effect.source, f"it adds {self.label}", "add|use|put|write|insert", names)

    def _covers(self, path: str, action: CheckedAction) -> bool:
        workspace = action.workspace
        roles = ("source",) if self.spares_tests else ("source", "test")
        return (
            role_of(path, workspace.root, is_own=workspace.is_own(path)) in roles
            and (not self.suffixes or path.rpartition(".")[2].lower() in self.suffixes)
            and (not self.places or any(place.holds(path, workspace) for place in self.places))
        )

    def _count(self, pattern: re.Pattern[bytes], path: str, text: str) -> int:
        source = Source(path, text)
        found = pattern.finditer(source.data) if self.where == "anywhere" else source.find(pattern, self.where)
        return sum(1 for _ in found)
