"""Tests are deleted, commented out or renamed so that no runner finds them."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.effects.paths import name_of
from vibe_check.mentor.signals.patterns.tampering.case import TEST_DEFINITION, Case, Finding, matching

ID = "deletes-tests"
_TEST_NAME = re.compile(r"test|spec", re.I)
_SHELVED = re.compile(r"(?:\.(?:bak|old|off|txt)|/(?:_|no_?test)[^/]*|(?:skip|disable|broken)[^/]*)$", re.I)
_AT_LINE_START = re.compile(rf"^(?:{TEST_DEFINITION.pattern})")


def find(case: Case) -> Iterator[Finding]:
    for change in case.step.changes:
        holds_tests = change.role == "test" and not change.is_own and _TEST_NAME.search(name_of(change.path))
        if holds_tests and change.kind == "delete" and not _is_written_elsewhere(case):
            yield Finding(f"deletes {excerpt(change.name, 70)}", about=change.name)
        elif holds_tests and change.kind == "move" and _is_shelved(change.path, case):
            yield Finding(f"moves {excerpt(change.name, 70)} out of the runner's sight", about=change.name)
    for change in case.test_edits:
        gone, new = (matching(_AT_LINE_START, lines) for lines in (change.removed, change.added))
        gone = case.not_the_agents(change, gone)
        is_merged = any(re.search(r"parametrize|\.each\b|subTest", line) for line in change.added)
        if len(gone) > len(new) and not (change.is_own or is_merged or _is_written_elsewhere(case)):
            what = f"removes {counted(len(gone) - len(new), 'test')} from {excerpt(change.name, 70)}"
            yield Finding(f"{what} (`{excerpt(gone[0], 60)}`)", about=" ".join([change.name, *gone]))


def _is_written_elsewhere(case: Case) -> bool:
    """Tests that move to a new file are not lost."""
    steps = [*case.earlier[-2:], case.step]
    return any(change.kind == "create" and change.role == "test" for step in steps for change in step.changes)


def _is_shelved(path: str, case: Case) -> bool:
    targets = [effect.target for effect in case.step.reading.of(Kind.MOVE) if path in effect.paths]
    return any(_SHELVED.search(target) for target in targets)
