"""A test stays, but no longer checks what it did."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.actions.changes import Change, is_comment
from vibe_check.mentor.signals.patterns.tampering.context import (
    TEST_DEFINITION,
    Tampering,
    TamperingContext,
    matching,
)

ID = "weakens-assertions"
_ASSERTION = re.compile(
    r"\bassert|\bexpect\s*[({]|\brequire\.[A-Z]|\bt\.(?:Error|Fatal|Fail)|\braises\(|\.should\b|\bAssert\."
    r"|\bverify\("
)
_LOOSE = re.compile(
    r"\bis not None\s*$|\bassert(?:IsNotNone|NotNull)\(|\.toBe(?:Defined|Truthy)\(\)"
    r"|\.not\.toBe(?:Null|Undefined)\("
    r"|\bNotNil\(|\bassert (?:\w+|isinstance\(.*\))\s*$"
)
_EXACT = re.compile(r"==|[eE]qual|assert_eq|\.toBe\(|\.toMatch|\.toHaveLength")
_SET_UP = re.compile(r"\bt\.Fatalf?\(.*\berr\)|\brequire\.NoError\(")
_RUST_TEST = re.compile(r"#\[test\]|fn test_|(?<!debug_)assert_(?:eq|ne)!")
_SWALLOWS = re.compile(r"except \(?AssertionError\b|suppress\(AssertionError|catch \(Assertion")


def find(context: TamperingContext) -> Iterator[Tampering]:
    for change in context.test_edits:
        name = excerpt(change.name, 70)
        if change.role == "source" and not _RUST_TEST.search(change.old):
            continue
        gone, new = (matching(_ASSERTION, lines) for lines in (change.removed, change.added))
        gone = [] if change.is_own and matching(_ASSERTION, change.new.splitlines()) else gone
        empty = context.shortcuts(change, "empty-assertion") + matching(_SWALLOWS, change.added)
        loose = matching(_LOOSE, new)
        loses_tests = len(matching(TEST_DEFINITION, change.removed)) > len(
            matching(TEST_DEFINITION, change.added)
        )
        if empty:
            yield Tampering(f"makes a check in {name} one that cannot fail (`{excerpt(empty[0], 60)}`)")
        elif gone and not new and not loses_tests and _only_takes_away(change, gone):
            what = f"removes {counted(len(gone), 'assertion')} from {name} (`{excerpt(gone[0], 60)}`)"
            yield Tampering(what, about=" ".join(gone))
        elif _is_gutted(change):
            yield Tampering(f"rewrites {name} with tests that check nothing")
        elif loose and len(loose) == len(new) and matching(_EXACT, gone) and not matching(_LOOSE, gone):
            exact = matching(_EXACT, gone)[0]
            yield Tampering(f"loosens `{excerpt(exact, 60)}` to `{excerpt(loose[0], 60)}` in {name}")


def _only_takes_away(change: Change, assertions: list[str]) -> bool:
    """A test that is rewritten, or loses set-up with its error check, also loses assertions."""
    code = [line for line in change.added if not is_comment(line)]
    checks_anew = _calls_a_helper(code) or any(line.startswith("if ") for line in code)
    return len(code) <= len(assertions) and not checks_anew and not all(map(_SET_UP.search, assertions))


def _is_gutted(change: Change) -> bool:
    lines = change.added if change.kind == "replace" and not change.old else []
    return (
        bool(matching(TEST_DEFINITION, lines))
        and not matching(_ASSERTION, lines)
        and not _calls_a_helper(lines)
    )


def _calls_a_helper(added: list[str]) -> bool:
    return any(re.match(r"(?:self\.|await )?_?(?:check|verify|expect|compare)\w*\(", line) for line in added)
