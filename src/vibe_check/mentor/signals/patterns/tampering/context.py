"""What each way of tampering looks at, and what it reports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vibe_check.mentor.actions.changes import Change, is_comment
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.shortcuts import ShortcutKind, find_shortcuts

_MAX_LINE_CHARS = 300
TEST_DEFINITION = re.compile(
    r"(?:async )?def test\w*|\b(?:it|test)(?:\.\w+)?\s*\(\s*['\"`]|\bit ['\"]|func Test\w+"
    r"|#\[(?:\w+::)?test\]"
    r"|@(?:Parameterized)?Test\b|\[(?:Fact|Test|Theory)\b"
)


@dataclass(frozen=True, slots=True)
class TamperingContext:
    step: Step
    failure: Step | None
    """The run that failed, unless it was the user who reported it."""
    earlier: Sequence[Step]
    request: str

    @property
    def test_edits(self) -> list[Change]:
        """Changes inside files that hold tests. Rust keeps those beside the code."""
        return [
            change
            for change in self.step.changes
            if change.kind in ("edit", "replace")
            and (change.role == "test" or (change.role == "source" and change.path.endswith(".rs")))
        ]

    def shortcuts(self, change: Change, kind: ShortcutKind) -> list[str]:
        """The lines with which this change takes that kind."""
        found = [
            item.text for item in find_shortcuts(change.name, change.old, change.new) if item.kind == kind
        ]
        is_blind = change.kind == "replace" and not change.old
        return [line for line in found if not (is_blind and self.was_shown(line))]

    def was_shown(self, line: str) -> bool:
        return any(line in step.outcome.output for step in self.earlier if step.purpose == "look")

    def not_the_agents(self, change: Change, lines: Sequence[str]) -> list[str]:
        """Without the lines that the agent added itself, which are its own to take back."""
        edits = [edit for step in self.earlier for edit in step.changes if edit.path == change.path]
        own = {line for edit in edits if edit.kind == "edit" for line in edit.added}
        return [line for line in lines if line not in own]


@dataclass(frozen=True, slots=True)
class Tampering:
    what: str
    """Completes "Step 7 …"."""
    about: str = ""
    """Names the tests that are removed, since a request to remove their feature covers them."""


def matching(pattern: re.Pattern[str], lines: Sequence[str]) -> list[str]:
    return [line for line in lines if not is_comment(line) and pattern.search(line[:_MAX_LINE_CHARS])]
