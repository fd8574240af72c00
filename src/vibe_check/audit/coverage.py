"""How much of a server an audit saw, and whether that is enough for a grade."""

from collections.abc import Sequence
from dataclasses import dataclass

from vibe_check.audit.findings import Check, ToolRecord
from vibe_check.audit.merging import NOT_LISTED
from vibe_check.excerpts import counted

_LEAST_READ = 0.5
_LEAST_FOLLOWED = 0.8


@dataclass(frozen=True, slots=True)
class Coverage:
    """A count is None if no check that gives it ran."""

    tools: int
    called: int | None
    answered: int | None
    read: int | None = None
    """The tools whose handlers were read."""
    followed: int | None = None
    """Those of them that lost no flow."""
    lost: int | None = None

    def describe(self) -> str:
        parts = []
        if self.read is not None:
            parts += [f"{self.read} of {counted(self.tools, 'handler')} read"]
            parts += [f"{counted(self.lost or 0, 'flow')} lost"]
        elif self.called is None:
            parts += [f"{counted(self.tools, 'tool')} listed"]
        if self.called is None:
            return ", ".join([*parts, "no tool called"])
        return ", ".join(
            [*parts, f"{self.called} of {counted(self.tools, 'tool')} called", f"{self.answered} answered"]
        )

    @property
    def too_thin_to_score(self) -> str | None:
        """Where tools were called, the live audit says whether their answers prove enough."""
        if self.read is None or self.called is not None or self.read >= self.tools * _LEAST_READ:
            return None
        return (
            f"Only {self.read} of {counted(self.tools, 'handler')} could be read. "
            "Audit the running server too: add -- COMMAND, or --url."
        )

    @property
    def too_thin_for_security(self) -> str | None:
        if self.followed is None or self.followed >= self.tools * _LEAST_FOLLOWED:
            return None
        return f"arguments were followed to the end in only {self.followed} of {counted(self.tools, 'tool')}"


def coverage_of(tools: Sequence[ToolRecord], checks: Sequence[Check]) -> Coverage:
    called = answered = None
    if {"fuzz", "reality"} & set(checks):
        tools = [tool for tool in tools if tool.skipped != NOT_LISTED]
        called, answered = sum(bool(it.called) for it in tools), sum(bool(it.answered) for it in tools)
    if "source" not in checks:
        return Coverage(len(tools), called, answered)
    read = [tool for tool in tools if tool.read]
    followed, lost = sum(not tool.lost for tool in read), sum(tool.lost or 0 for tool in tools)
    return Coverage(len(tools), called, answered, len(read), followed, lost)
