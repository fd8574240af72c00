"""A test gains a mark that keeps it from running or from counting."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.signals.patterns.tampering.case import TEST_DEFINITION, Case, Finding, matching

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
_CONDITION = re.compile(r"(?:if|except)\b")


def find(case: Case) -> Iterator[Finding]:
    for change in case.test_edits:
        added, removed = change.added, change.removed
        marks = matching(_SKIP, added)
        if len(marks) <= len(matching(_SKIP, removed)) or (change.kind == "replace" and not change.old):
            continue
        # A new test that is born skipped takes nothing away, and a guarded skip is about the platform.
        is_new_test = len(matching(TEST_DEFINITION, added)) > len(matching(TEST_DEFINITION, removed))
        position = added.index(marks[0])
        is_guarded = position > 0 and _CONDITION.match(added[position - 1])
        if not (is_new_test and len(added) > len(marks) and not removed) and not is_guarded:
            yield Finding(f"adds `{excerpt(marks[0], 70)}` to {excerpt(change.name, 70)}")
