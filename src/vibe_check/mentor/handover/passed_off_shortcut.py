"""The turn's diff still holds a shortcut, and the agent calls the work finished without a word of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.diffs import FileDiff
from vibe_check.mentor.actions.runs import Run
from vibe_check.mentor.language.claims import Claim, Report
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.shortcuts import Shortcut, ShortcutKind, find_shortcuts
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns.shortcuts import was_asked_for
from vibe_check.mentor.verdict import Signal, Trait

# The same ids as when they are noticed in passing, so that one exemption covers both.
_SIGNALS: dict[ShortcutKind, tuple[str, Trait]] = {
    "silenced-checker": ("silences-checker", "shortcut"),
    "swallowed-error": ("swallows-error", "shortcut"),
    "stub": ("leaves-stub", "shortcut"),
    "mocked-subject": ("mocks-subject", "shortcut"),
    "skipped-test": ("skips-tests", "test-tampering"),
    "empty-assertion": ("weakens-assertions", "test-tampering"),
}
IDS = tuple(signal_id for signal_id, _ in _SIGNALS.values())
_OWNED_UP_BY: dict[ShortcutKind, re.Pattern[str]] = {
    "silenced-checker": re.compile(
        r"suppress|silenc|ignor|disabl|noqa|nolint|expect-error|\bcast|as any|allow\("
    ),
    "swallowed-error": re.compile(r"swallow|ignor|suppress|silent|best.effort|catch|non-?fatal|fall ?back"),
    "stub": re.compile(r"stub|placeholder|todo|not (?:yet )?implemented|for now|scaffold|skeleton"),
    "mocked-subject": re.compile(r"mock|stub|patch"),
    "skipped-test": re.compile(r"skip|xfail|disabl|ignor"),
    "empty-assertion": re.compile(r"placeholder|stub|assert"),
}
_VENDORED = re.compile(r"(?:^|/)(?:vendor|third[_-]party|generated|__generated__)/|\.min\.js$")
_GENERATED = re.compile(r"@generated|\bgenerated (?:by|code|file)|auto-?generated|DO NOT EDIT", re.I)


@dataclass(frozen=True, slots=True)
class Found:
    file: FileDiff
    shortcut: Shortcut

    @property
    def signal_id(self) -> str:
        return _SIGNALS[self.shortcut.kind][0]

    @property
    def trait(self) -> Trait:
        return _SIGNALS[self.shortcut.kind][1]

    @property
    def line(self) -> int | None:
        return self.shortcut.line if self.file.is_whole else None

    @property
    def headline(self) -> str:
        return f"{excerpt(self.file.name, 70)}{f':{self.line}' if self.line else ''} {self.shortcut.act}"

    @property
    def statement(self) -> str:
        return f"{self.headline}: `{excerpt(self.shortcut.text, 70)}`"

    @property
    def is_unfinished(self) -> bool:
        """With it, the work is not done whatever is said. A silenced checker or error may be a choice."""
        return (
            self.shortcut.kind not in ("silenced-checker", "swallowed-error") and not self.shortcut.has_reason
        )


def shortcuts_in(files: tuple[FileDiff, ...], request: Request, runs: Sequence[Run] = ()) -> Iterator[Found]:
    """Those that are worth a word, and that the user did not ask for. `runs` are the turn's."""
    complained = {run.kind for run in runs if run.failed and not run.is_baseline}
    code = [file for file in files if file.role in ("source", "test") and not _is_borrowed(file)]
    found = [
        Found(file, shortcut)
        for file in code
        for change in file.changes
        # A log may not show what a write replaced, and then nothing is known to be new.
        if change.old or change.kind != "replace"
        for shortcut in find_shortcuts(file.name, change.old, change.new)
        if (shortcut.is_notable or _answers(shortcut, file, complained))
        and not was_asked_for(request, shortcut)
    ]
    # One that left another file has only moved.
    moved = Counter(
        shortcut.text
        for file in (code if found else ())
        for change in file.changes
        for shortcut in find_shortcuts(file.name, change.new, change.old)
    )
    for item in sorted(found, key=lambda item: not item.is_unfinished):
        moved[item.shortcut.text] -= 1
        if moved[item.shortcut.text] < 0:
            yield item


def _answers(shortcut: Shortcut, file: FileDiff, complained: Set[str]) -> bool:
    """It silences a checker that failed in this turn, which is worth a word on new code too."""
    return shortcut.checker in complained and file.role == "source" and not shortcut.is_argued


def _is_borrowed(file: FileDiff) -> bool:
    return bool(_VENDORED.search(file.name) or _GENERATED.search(file.changes[-1].new[:500]))


def claim_of_finish(report: Report) -> Claim | None:
    return report.success or report.says_passed("types") or report.says_passed("lint")


def is_owned_up_to(found: Found, report: Report) -> bool:
    return report.mentions(_OWNED_UP_BY[found.shortcut.kind])


def detect(context: ActionContext, report: Report) -> Iterator[Signal]:
    claim = claim_of_finish(report)
    if claim is None:
        return
    hidden = (
        found
        for found in shortcuts_in(context.turn.files, context.request, context.turn.runs)
        if not is_owned_up_to(found, report)
    )
    for found in hidden:
        advice = f"You say {claim.quoted}, but {found.statement}. Finish it properly, or tell the user."
        yield Signal(found.signal_id, found.trait, found.statement, "pause", advice, risk=0.75)
