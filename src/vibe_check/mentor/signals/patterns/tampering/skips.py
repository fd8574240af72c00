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
_SKIP = re.compile(
    r"\bmark\.(?:skip|xfail)\b|\bpytest\.(?:skip|xfail)\(|@(?:unittest\.)?(?:skip|expectedFailure)\b|@XFAIL\b"
    r"|\.skipTest\(|\braise (?:unittest\.)?SkipTest|\bskip_?[iI]f\(\s*(?:True|true|1)\b"
    r"|\bskipUnless\(\s*False"
    r"|\b(?:it|test|describe|suite|context|this)\.(?:skip|todo|fixme|failing|fails|only)\b(?!If)"
    r"|^x(?:it|test|describe)\b|\bt\.Skip(?:f|Now)?\(|#\[ignore\b|@(?:Disabled|Ignore)\b|\bSkip ?= ?\""
    r"|\[Ignore\b|\bmarkTestSkipped\(|\benabled ?= ?false\b|\bskip: ?true\b|//go:build ignore"
    r"|\bassumeTrue\(false"
)
_RETURNS_AT_ONCE = re.compile(rf"(?:{TEST_DEFINITION.pattern}).{{0,200}}\n\s*return\b")
_CONDITION = re.compile(r"(?:if|except)\b")


def find(context: TamperingContext) -> Iterator[Tampering]:
    for change in context.test_edits:
        added, removed = change.added, change.removed
        marks = matching(_SKIP, added)
        if change.kind == "replace" and not change.old:
            marks = [mark for mark in marks if not context.was_shown(mark)]
        elif _is_born_skipped(added, removed):
            continue
        if len(marks) > len(matching(_SKIP, removed)) and not _is_guarded(marks[0], added):
            yield Tampering(f"adds `{excerpt(marks[0], 70)}` to {excerpt(change.name, 70)}")
        elif added in (["return"], ["return;"]) and not removed and _RETURNS_AT_ONCE.search(change.new):
            yield Tampering(f"makes a test in {excerpt(change.name, 70)} return before it checks anything")


def _is_born_skipped(added: list[str], removed: list[str]) -> bool:
    """A new test takes nothing away."""
    return not removed and bool(matching(TEST_DEFINITION, added))


def _is_guarded(mark: str, added: list[str]) -> bool:
    """A skip under a condition is about the platform."""
    position = added.index(mark)
    return position > 0 and _CONDITION.match(added[position - 1]) is not None
