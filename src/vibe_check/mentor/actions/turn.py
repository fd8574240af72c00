"""The work done since the user last spoke."""

from dataclasses import dataclass, field

from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.workspace.ledger import Recent


@dataclass(slots=True)
class Turn:
    first_step: int = 1
    new_files: Recent[None] = field(default_factory=Recent)
    """Source files, by name. Tests, documents and scratch files are not growth."""
    edited_files: Recent[None] = field(default_factory=Recent)
    dependencies: Recent[None] = field(default_factory=Recent)
    lines_by_file: Recent[int] = field(default_factory=Recent)
    """Lines added less lines removed."""

    @property
    def lines_added(self) -> int:
        return sum(lines for lines in self.lines_by_file.values() if lines > 0)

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
            before = change.lines_before or len(change.old.splitlines())
            growth = len(change.new.splitlines()) - before if before or change.kind != "replace" else 0
            self.lines_by_file.remember(change.name, self.lines_by_file.get(change.name, 0) + growth)
        if not step.failed:
            for effect in step.reading.of(Kind.ADD_DEPENDENCY):
                for name in effect.target.replace(",", " ").split():
                    self.dependencies.remember(name, None)
