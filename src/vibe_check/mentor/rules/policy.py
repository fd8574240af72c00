"""What the user has laid down for a scope. Plans and actions are judged against the same one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from vibe_check.mentor.rules.exemptions import exemption_id, exempts_rule
from vibe_check.mentor.rules.model import CompiledRule
from vibe_check.mentor.verdict import RecalledLesson, Signal

Recall = Callable[[str], Sequence[RecalledLesson]]


@dataclass(frozen=True)
class Policy:
    """Rules, exemptions and lessons."""

    rules: Sequence[CompiledRule] = ()
    exempt: frozenset[str] = frozenset()
    recall: Recall | None = None
    """Finds the lessons that bear on a text. None where lessons are off, or out of reach."""
    problems: tuple[str, ...] = ()
    """What could not be read, for the user."""
    corrections: Callable[[], Sequence[RecalledLesson]] = tuple
    """Fetches what the user has corrected in this project."""

    @cached_property
    def rules_in_force(self) -> Sequence[CompiledRule]:
        """Those that the user has not exempted."""
        if not self.exempt:
            return self.rules
        return [rule for rule in self.rules if not exempts_rule(self.exempt, rule.text)]

    def without_exempt(self, signals: Iterable[Signal]) -> list[Signal]:
        return [signal for signal in signals if not (self.exempt and exemption_id(signal) in self.exempt)]
