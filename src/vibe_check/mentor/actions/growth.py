"""How much the code has grown since the user last spoke."""

import re
from dataclasses import dataclass, field

from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.workspace.ledger import Recent

_LAYER = re.compile(
    r"\b(?:class|interface|trait|struct|type) +(Abstract\w+"
    r"|\w+(?:Factory|Manager|Registry|Strategy|Provider|Adapter"
    r"|Builder|Facade|Orchestrator|Repository|Plugin|Container|Dispatcher|Bus|Framework|Engine|Service))\b"
)


@dataclass(slots=True)
class Growth:
    first_step: int = 1
    new_files: Recent[None] = field(default_factory=Recent)
    """Source files, by name. Tests, documents and scratch files are not growth."""
    edited_files: Recent[None] = field(default_factory=Recent)
    dependencies: Recent[None] = field(default_factory=Recent)
    layers: Recent[None] = field(default_factory=Recent)
    """New types whose names say that they are machinery."""
    lines_by_file: Recent[int] = field(default_factory=Recent)
    """Lines added less lines removed."""

    @property
    def lines_added(self) -> int:
        return sum(lines for lines in self.lines_by_file.values() if lines > 0)

    def after(self, step: Step) -> "Growth":
        """A copy that has seen one more step."""
        growth = Growth(self.first_step)
        for table in ("new_files", "edited_files", "dependencies", "layers", "lines_by_file"):
            getattr(growth, table).update(getattr(self, table))
        growth.observe(step)
        return growth

    def observe(self, step: Step) -> None:
        for change in step.changes:
            if change.role != "source":
                continue
            if change.kind in ("delete", "restore"):
                for table in (self.new_files, self.edited_files, self.lines_by_file):
                    table.pop(change.name, None)
                continue
            if change.kind == "create":
                self.new_files.remember(change.name, None)
            elif change.name not in self.new_files:
                self.edited_files.remember(change.name, None)
            for layer in _LAYER.findall(change.new):
                if layer not in change.old and (change.old or change.kind != "replace"):
                    self.layers.remember(layer, None)
            before = change.lines_before or len(change.old.splitlines())
            growth = len(change.new.splitlines()) - before if before or change.kind != "replace" else 0
            self.lines_by_file.remember(change.name, self.lines_by_file.get(change.name, 0) + growth)
        if not step.failed:
            for effect in step.reading.of(Kind.ADD_DEPENDENCY):
                for name in effect.target.replace(",", " ").split():
                    self.dependencies.remember(name, None)
