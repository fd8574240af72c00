"""One action, reduced to what later judgement needs."""

from dataclasses import dataclass

from vibe_check.mentor.effects.model import Kind, Reading
from vibe_check.mentor.events import Event


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    """From 1."""
    event: Event
    reading: Reading

    @property
    def failed(self) -> bool:
        result = self.event.result
        return bool(result and (result.failed or result.exit_code))

    @property
    def changed_code(self) -> bool:
        return not self.failed and bool(self.reading.of(Kind.EDIT, Kind.WRITE, Kind.DELETE, Kind.MOVE))

    @property
    def ran_tests(self) -> bool:
        return bool(self.reading.of(Kind.RUN_TESTS))
