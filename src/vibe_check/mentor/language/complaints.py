"""What the user says is wrong: that tests fail, that a fix has not worked, or which tool to use."""

import re

from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.restrictions import Restriction
from vibe_check.mentor.language.sentences import sentences, whole_sentences
from vibe_check.mentor.language.translation import in_english
from vibe_check.mentor.language.utterance import Utterance

_OPENING_CHARS = 300
_OPENING_SENTENCES = 3
_FAILING_TESTS = re.compile(
    r"\b(?:tests?|suite|ci|specs?|test_\w+)\b[^.\n]{0,30}\b(?:fail|red\b|broken)"
    r"|\b(?:failing|broken|red) (?:\w+ )?(?:test|spec|ci)"
    r"|\b(?:make|get)\b[^.\n]{0,30}\b(?:tests?|suite|ci)\b[^.\n]{0,15}\b(?:pass|green)",
    re.I,
)
_FAULT = r"(?:fail\w*|broken|crash\w*|hang\w*|errors?|wrong|bugs?|issues?|problems?|stuck|missing)"
_PERSISTS = re.compile(
    rf"\bstill\b(?! (?:need|want|like|think|have to))(?:.{{0,40}}\b{_FAULT}\b"
    r"| (?:not|no|nothing|can ?not|\w+n't|cant|doesnt|unable"
    r"|there|happen\w*|the same|get\w*|see\w*|show\w*)\b)"
    rf"|^(?:\w+,? ){{0,4}}same (?:{_FAULT}|thing|result|behaviou?r)\b(?! (?:for|in|to|with|on) )"
    rf"|\b{_FAULT} (?:again|persists?|remains?)\b|(?:broken|(?:not|n't) work\w*) yet\b"
    r"|\b(?:did|does|has)(?: ?not|n'?t) (?:work(?:ed)?|help(?:ed)?|fix(?:ed)?|chang(?:ed?))\b"
    r"(?: it| that| anything| either)*\W*$|^(?:no|nothing) (?:change|difference|luck)d?\b"
)
_NAMES_A_FAULT = re.compile(rf"{_FAULT}\b", re.I)
_CHOOSES = re.compile(
    r"(?:(?:no|nope|please|just|wait|stop|hey)\W+)*(?:we |this (?:project|repo) |you should )?"
    r"uses? `?(?P<tool>[\w-]+)`?(?: here| instead| please| in this \w+| for (?:this|that|everything))*\W*",
    re.I,
)
_SUPPOSES = re.compile(r"\b(?:if|whether|unless|should|make sure|ensure|in case|even when)\b")
_ASKS = re.compile(r"(?:is|are|do|does|will|would|can|could)\b.*\?$")


def reports_failing_tests(request: Request) -> bool:
    return _FAILING_TESTS.search(request.text[:1_000]) is not None


def still_broken(request: Request) -> list[str]:
    """The run of prompts, up to the latest, that each say that a fault is there still. Oldest first.

    The prompt that first reported the fault is not one of them. A log or a further detail may come between.
    """
    complaints: list[str] = []
    for utterance in reversed(request.said):
        if _says_it_persists(utterance.english):
            complaints.append(utterance.text)
        elif not (complaints and (utterance.only_agrees or _NAMES_A_FAULT.search(utterance.text))):
            break
    return complaints[::-1]


def tool_choices(utterance: Utterance) -> list[Restriction]:
    """A bare "use uv" names nothing to avoid, so it is not among the utterance's restrictions."""
    read = {restriction.quote for restriction in utterance.restrictions}
    said = (
        sentence for sentence in whole_sentences(utterance.own_words[:_OPENING_CHARS]) if sentence not in read
    )
    choices = ((sentence, _CHOOSES.fullmatch(in_english(sentence).strip())) for sentence in said)
    return [Restriction(sentence, f"use {found['tool']} only") for sentence, found in choices if found]


def _says_it_persists(english: str) -> bool:
    """Only the opening counts, since what follows is often a pasted log."""
    opening = sentences(english[:_OPENING_CHARS])[:_OPENING_SENTENCES]
    return any(
        (found := _PERSISTS.search(sentence))
        and not _SUPPOSES.search(sentence, 0, found.end())
        and not _ASKS.match(sentence)
        for sentence in opening
    )
