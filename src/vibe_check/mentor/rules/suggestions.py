"""The nearest wording to an advisory rule that would be enforced."""

import re
from collections.abc import Iterator

from vibe_check.mentor.language.sentences import sentences
from vibe_check.mentor.rules import compile_rule

_MOOD = re.compile(r"\b(?:never|do not|don'?t|must not|should not|avoid|always run)\b", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"[,(]| (?:(?P<exception>unless|except|without|if|when|while|until)|in|on|for|to|with|that"
    r"|which|during|after|and|or) ",
    re.IGNORECASE,
)
_LEAST_WORDS = 2
_MOST_TRIED = 30


def nearest_enforced(text: str) -> str:
    """The rule without the words that no check can honour, so usually broader. Empty if there is none."""
    if compile_rule(text).enforcement != "advisory":
        return ""
    wordings = (wording for wording, _ in zip(_shorter(text), range(_MOST_TRIED), strict=False))
    return next((wording for wording in wordings if compile_rule(wording).enforcement != "advisory"), "")


def _shorter(text: str) -> Iterator[str]:
    """The longest first."""
    for sentence in sentences(text.replace("**", "")):
        mood = _MOOD.search(sentence)
        if mood is None:
            continue
        opening = {"must not": "Never", "should not": "Never"}.get(mood[0].lower(), mood[0].capitalize())
        rest = sentence[mood.end() :].rstrip(".!: ")
        for end, is_exception in _endings(rest):
            kept = rest[:end].strip(" :")
            # A bare "never commit" is not near to "never commit on Fridays".
            if kept.count("`") % 2 == 0 and (len(kept.split()) >= _LEAST_WORDS or "`" in kept):
                yield f"{opening} {kept}{' unless I ask' if is_exception and opening != 'Always run' else ''}"


def _endings(rest: str) -> Iterator[tuple[int, bool]]:
    """An exception that is cut off becomes the user's to make."""
    yield len(rest), False
    for qualifier in reversed(list(_QUALIFIER.finditer(rest))):
        yield qualifier.start(), bool(qualifier["exception"])
