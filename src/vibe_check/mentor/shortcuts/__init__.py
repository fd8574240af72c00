"""Shortcuts that a change takes, read from the syntax of Python, JavaScript, TypeScript, Go and Rust."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from vibe_check.mentor.shortcuts import disabled_tests, mocking, silencing, stubs, swallowing
from vibe_check.mentor.shortcuts.model import Shortcut, ShortcutKind
from vibe_check.mentor.shortcuts.revision import Revision
from vibe_check.mentor.shortcuts.source import Source

__all__ = ["Shortcut", "ShortcutKind", "added_skip_markers", "find_shortcuts"]

_READERS = (silencing, swallowing, stubs, mocking, disabled_tests)
_MAX_CHARS = 500_000


def find_shortcuts(path: str, before: str, after: str) -> list[Shortcut]:
    """The shortcuts that `after` has and `before` had not, in the order of their lines.

    `path` is relative to the project. The texts are whole files, or the two sides of one edit.
    """
    if before == after or max(len(before), len(after)) > _MAX_CHARS:
        return []
    revision = Revision(path, before, after)
    found: list[Shortcut] = []
    for reader in _READERS:
        if now := list(reader.find(revision.after, revision)):
            found += _added(list(reader.find(revision.before, revision)), now)
    return sorted(found, key=lambda shortcut: shortcut.line)


def added_skip_markers(path: str, before: str, after: str) -> list[str]:
    """Each marker that `after` has more of, even one under a condition."""
    old, new = (
        Counter(
            match[0].decode("utf-8", "replace") for match in disabled_tests.skip_markers(Source(path, text))
        )
        for text in (before, after)
    )
    return list(new - old) if new.total() > old.total() else []


def _added(earlier: list[Shortcut], now: list[Shortcut]) -> Iterator[Shortcut]:
    """One that was moved or reworded is not new: there must be more of its sort than there were."""
    sorts: defaultdict[tuple[str, str], list[Shortcut]] = defaultdict(list)
    for shortcut in now:
        sorts[shortcut.kind, shortcut.checker].append(shortcut)
    for sort, shortcuts in sorts.items():
        old = [shortcut for shortcut in earlier if (shortcut.kind, shortcut.checker) == sort]
        if len(shortcuts) > len(old):
            yield from _unmatched(old, shortcuts)[: len(shortcuts) - len(old)]


def _unmatched(old: list[Shortcut], now: list[Shortcut]) -> list[Shortcut]:
    """Of equal texts, the new one is that on new code, or else the farthest from where the old one was."""
    left = list(now)
    for known in old:
        if same := [shortcut for shortcut in left if shortcut.text == known.text]:
            left.remove(min(same, key=lambda twin: (not twin.is_on_old_code, abs(twin.line - known.line))))
    return left
