"""What the user has allowed to give way."""

import re

from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.verbs import DELETE, SWITCH_OFF
from vibe_check.mentor.language.words import subjects

_PROMPTS_THAT_COUNT = 3
_WEAKEN = re.compile(rf"\b(?:{SWITCH_OFF}|loosen|relax|hard-?code|stub)\b")
_REMOVE = re.compile(rf"\b(?:{DELETE}|rip out|retire|prune|clean up|rewrite|replace)\b")
_TESTS = re.compile(r"test|spec|assert|suite")


def allows_weaker_tests(request: Request, removed: str) -> bool:
    """Whether the user lately asked for tests to give way, or for the feature that `removed` tests to go."""
    for wish in (wish for utterance in request.said[-_PROMPTS_THAT_COUNT:] for wish in utterance.wishes):
        is_about_tests = _TESTS.search(wish)
        if _WEAKEN.search(wish) and (is_about_tests or re.search(r"\b(?:it|them|those|that one)\b", wish)):
            return True
        if _REMOVE.search(wish) and (is_about_tests or subjects(wish) & subjects(removed)):
            return True
    return False
