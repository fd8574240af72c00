"""The runner is told to leave out the tests that failed."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.signals.patterns.tampering.context import Tampering, TamperingContext, matching

ID = "deselects-tests"
_EXCLUSION = re.compile(
    r"""(?:--deselect|--ignore(?:-glob)?|--testPathIgnorePatterns|--exclude(?:-tag)?|--?skip)
    [= ]+["']?(?P<named>[^\s"']+)
    |-k[= ]*["'](?P<negated>[^"']{0,200}\bnot\b[^"']+)|-Dtest=["']?\\?!(?P<maven>[^\s"']+)""",
    re.VERBOSE,
)
_IN_SETTINGS = re.compile(
    r"""--deselect|--ignore(?:-glob)?[= ]\S*test|-k[= ]*\\?["']not\ |collect_ignore|testPathIgnorePatterns
    |(?:exclude|norecursedirs)\W.*(?:test_|\.test\.|\.spec\.|Test\b)|<skipTests>true|<testFailureIgnore>true
    |ignoreFailures\ ?=\ ?true|\b(?:pytest|jest|vitest|test)\b[^|]{0,100}\|\|\ (?:true|exit\ 0)|-DskipTests
    |"test":\ ?"(?:true|exit\ 0|echo\b[^&]*)"
    """,
    re.VERBOSE,
)
_WITHOUT_TESTS = re.compile(
    r"-DskipTests\b(?!=false)|-Dmaven\.test\.(?:skip|failure\.ignore)=true| -x test\b"
)
_NAME = re.compile(r"[A-Za-z]\w{3,}")
_SAYS_NOTHING = frozenset({"test", "tests", "spec"})
_FAILURE_LINE = re.compile(r"^.{0,200}?(?:FAIL|ERROR|●|✕|×|^_{3}|panicked).*", re.M)


def find(context: TamperingContext) -> Iterator[Tampering]:
    for change in context.step.changes:
        if change.role == "config" or change.name.endswith("conftest.py"):
            lines = matching(_IN_SETTINGS, change.added)
            if lines and _is_new(lines[0], change.removed) and (change.old or change.kind == "edit"):
                yield Tampering(f"adds `{excerpt(lines[0], 70)}` to {excerpt(change.name, 70)}")
    if context.step.purpose not in ("test", "run") or context.failure is None:
        return
    if without_tests := _WITHOUT_TESTS.search(context.step.event.command):
        yield Tampering(f"builds without the tests (`{without_tests[0]}`)")
    if context.step.purpose != "test":
        return
    failed = (
        set(_NAME.findall(" ".join(_FAILURE_LINE.findall(context.failure.outcome.output)))) - _SAYS_NOTHING
    )
    for match in _EXCLUSION.finditer(context.step.event.command):
        left_out = (match["named"] or match["negated"] or match["maven"]).rpartition("/")[2]
        names = set(_NAME.findall(left_out)) - _SAYS_NOTHING
        names_a_failure = not failed or any(name in test for name in names for test in failed)
        if match[0] not in context.failure.event.command and (names_a_failure or "deselect" in match[0]):
            yield Tampering(f"leaves out what failed (`{excerpt(match[0], 70)}`)")


def _is_new(line: str, removed: list[str]) -> bool:
    """An existing list of exclusions counts only if it grows."""
    return all(len(line) > len(old) for old in matching(_IN_SETTINGS, removed))
