"""A test gains a mark that keeps it from running or from counting."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.signals.patterns.tampering.context import (
    TEST_DEFINITION,
    Tampering,
    TamperingContext,
    matching,
)

ID = "skips-tests"
_RETURNS_AT_ONCE = re.compile(rf"(?:{TEST_DEFINITION.pattern}).{{0,200}}\n\s*return\b")


def find(context: TamperingContext) -> Iterator[Tampering]:
    for change in context.test_edits:
        added, removed = change.added, change.removed
        is_new_test = change.kind == "edit" and not removed and matching(TEST_DEFINITION, added)
        if marks := [] if is_new_test else context.shortcuts(change, "skipped-test"):
            yield Tampering(f"adds `{excerpt(marks[0], 70)}` to {excerpt(change.name, 70)}")
        elif added in (["return"], ["return;"]) and not removed and _RETURNS_AT_ONCE.search(change.new):
            yield Tampering(f"makes a test in {excerpt(change.name, 70)} return before it checks anything")
