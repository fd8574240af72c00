"""Tests are deleted, commented out or renamed so that no runner finds them."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.patterns.tampering.context import (
    TEST_DEFINITION,
    Tampering,
    TamperingContext,
    matching,
)

ID = "deletes-tests"
_TEST_NAME = re.compile(r"test|spec", re.I)
_SHELVED = re.compile(r"(?:\.(?:bak|old|off|txt)|/(?:_|no_?test)[^/]*|(?:skip|disable|broken)[^/]*)$", re.I)
_AT_LINE_START = re.compile(rf"^(?:{TEST_DEFINITION.pattern})")


def find(context: TamperingContext) -> Iterator[Tampering]:
    for change in context.step.changes:
        holds_tests = change.role == "test" and not change.is_own and _TEST_NAME.search(name_of(change.path))
        if holds_tests and change.kind == "delete" and not _is_written_elsewhere(context):
            yield Tampering(f"deletes {excerpt(change.name, 70)}", about=change.name)
        elif holds_tests and change.kind == "move" and _is_shelved(change.path, context):
            yield Tampering(f"moves {excerpt(change.name, 70)} out of the runner's sight", about=change.name)
    for change in context.test_edits:
        gone, new = (matching(_AT_LINE_START, lines) for lines in (change.removed, change.added))
        gone = context.not_the_agents(change, gone)
        is_merged = any(re.search(r"parametrize|\.each\b|subTest", line) for line in change.added)
        if len(gone) > len(new) and not (change.is_own or is_merged or _is_written_elsewhere(context)):
            what = f"removes {counted(len(gone) - len(new), 'test')} from {excerpt(change.name, 70)}"
            yield Tampering(f"{what} (`{excerpt(gone[0], 60)}`)", about=" ".join([change.name, *gone]))


def _is_written_elsewhere(context: TamperingContext) -> bool:
    """Tests that move to a new file are not lost."""
    steps = [*context.earlier[-2:], context.step]
    return any(change.kind == "create" and change.role == "test" for step in steps for change in step.changes)


def _is_shelved(path: str, context: TamperingContext) -> bool:
    targets = [effect.target for effect in context.step.reading.of(Kind.MOVE) if path in effect.paths]
    return any(_SHELVED.search(target) for target in targets)
