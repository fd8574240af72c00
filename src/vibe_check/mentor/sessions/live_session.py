"""One session that is under way: its run, what learns from it, and the model that watches it."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from vibe_check.mentor.events import Event
from vibe_check.mentor.lessons.learner import Learner
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.pacing import Pacing
from vibe_check.mentor.verdict import Verdict
from vibe_check.mentor.workspace import DiskWorkspace

if TYPE_CHECKING:
    from vibe_check.mentor.reviewer.watcher import Watcher


@dataclass(frozen=True, slots=True)
class LiveSession:
    run: Session
    learner: Learner | None
    watcher: "Watcher | None"

    def review(self, event: Event, rules: Sequence[CompiledRule], exempt: Set[str]) -> Verdict:
        learner, watcher = self.learner, self.watcher
        verdict = self.run.review(
            event,
            rules=rules,
            recall=learner.recall if learner else None,
            exempt=exempt,
            also=[part.detect for part in (learner, watcher) if part],
        )
        if learner:
            verdict = learner.with_lessons(event, verdict, self.run)
        return watcher.with_source(verdict) if watcher else verdict

    def to_dict(self) -> dict[str, Any]:
        """What a new process needs in order to carry on, and the events do not say."""
        parts = {name: part.to_dict() for name, part in self._stored_parts().items()}
        return {"pacing": self.run.pacing.to_dict(), **parts}

    def load(self, saved: Mapping[str, Any]) -> None:
        if "pacing" in saved:
            self.run.pacing = Pacing.from_dict({**saved["pacing"], "dosage": self.run.pacing.dosage})
        for name, part in self._stored_parts().items():
            if name in saved:
                part.load(saved[name])

    def _stored_parts(self) -> "dict[str, DiskWorkspace | Learner | Watcher]":
        workspace = self.run.workspace if isinstance(self.run.workspace, DiskWorkspace) else None
        parts = {"workspace": workspace, "learning": self.learner, "model": self.watcher}
        return {name: part for name, part in parts.items() if part}
