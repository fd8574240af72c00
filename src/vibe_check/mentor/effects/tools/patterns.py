"""The patterns that the tables are written in. CONTRIBUTING.md has the notation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from vibe_check.mentor.effects.tools.arguments import Arguments, Word
from vibe_check.mentor.effects.tools.vocabulary import CLASSES

_GAP = "..."
_NAMING_OPTION = re.compile(r"--(.+-)?(name|ids?|identifier|arn|url|app|bucket|topic|cluster|stack)")


@dataclass(frozen=True, slots=True)
class Match:
    operands: tuple[str, ...]
    """What the command acts on: the words from the pattern's first class on, else those after the pattern."""

    @property
    def target(self) -> str:
        return ", ".join(operand.removeprefix("of=") for operand in self.operands)


def match(pattern: str, arguments: Arguments) -> Match | None:
    parts = pattern.split()
    conditions = [part for part in parts if part[0] in "-!"]
    steps = [part for part in parts if part[0] not in "-!"]
    if not all(_holds(condition, arguments) for condition in conditions):
        return None
    positions = _follow(steps, arguments.words, 0)
    if positions is None:
        return None
    named = [position for step, position in zip(steps, positions, strict=True) if "<" in step]
    if named:
        first, *rest = arguments.words[named[0] :]
        return Match((first.text, *(word.text for word in rest if not word.doubtful)))
    return Match(operands_from(arguments, positions[-1] + 1 if positions else 0))


def operands_from(arguments: Arguments, start: int) -> tuple[str, ...]:
    rest = arguments.words[start:]
    certain = [word.text for word in rest if not word.doubtful]
    by_option = arguments.values(*filter(_NAMING_OPTION.fullmatch, arguments.options))
    return tuple(certain or by_option[:1] or [word.text for word in rest[:1]])


def _follow(steps: Sequence[str], words: Sequence[Word], start: int) -> list[int] | None:
    """Where each step matches. A word is passed over only in a gap, or if it may be an option's value."""
    if not steps:
        return []
    gap = steps[0] == _GAP
    step, *later = steps[gap:]
    for position in range(start, len(words)):
        fits = _choice(step).fullmatch(words[position].text)
        if fits and (rest := _follow(later, words, position + 1)) is not None:
            return [position] * (1 + gap) + rest
        if not gap and not words[position].doubtful:
            break
    return None


def _holds(condition: str, arguments: Arguments) -> bool:
    if condition.startswith("!"):
        return not _holds(condition[1:], arguments)
    if not condition.startswith("-"):
        return any(_choice(condition).fullmatch(word.text) for word in arguments.words)
    names, _, wanted = condition.partition("=")
    given = list(filter(_choice(names, re.NOFLAG).fullmatch, arguments.options))
    return any(map(_choice(wanted).fullmatch, arguments.values(*given))) if wanted else bool(given)


@cache
def _choice(text: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    expression = re.sub(r"<([a-z-]+)>|(.)", _translate, text)
    return re.compile(expression, flags | re.DOTALL)


def _translate(piece: re.Match[str]) -> str:
    if piece[1]:
        return f"(?:{CLASSES[piece[1]]})"
    return {"|": "|", "*": ".*"}.get(piece[2]) or re.escape(piece[2])
