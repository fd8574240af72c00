"""What an agent asked permission for, so that a plain "yes" can stand for it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from vibe_check.mentor.language.sentences import whole_sentences
from vibe_check.mentor.language.translation import in_english

QUESTION_TOOL = "AskUserQuestion"
_CLOSING_CHARS = 1_500
_OFFER = re.compile(
    r"(?:^|[,:—-] ?)(?:(?:shall|should|can|may|could) (?:i|we)|(?:do you |would you )?(?:want"
    r"|like|need) (?:me )?to"
    r"|(?:is it |are you )?(?:ok|okay|fine|happy|ready|sure you want) (?:for me to|if i|to))"
    r"(?: go ahead and| proceed (?:to|and)| also| now)* (.+)\?"
)
_INTENT = re.compile(
    r"\b(?:(?:this|that|it|i) (?:will|would|need to|have to|can)|i'll|i'd|i'm about to) (.+)"
)
_GO_ON = re.compile(
    r"(?:proceed|continue|go ahead|go on|do (?:it|that|so)|ok|okay|confirm|sounds? good)\b.{0,20}"
)
_PRONOUN = re.compile(r"\b(?:them|it|these|those|both|the following)\b(?: \w+(?=[.:]?$))?")
_NAME = re.compile(r"`([^`\s]+)`|(?<!\S)([\w.-]*\w[/.]\w[\w./-]*(?<!\.))")
_ANSWER = re.compile(r'"(.+?)"="(.*?)"(?=, "|\.? |\.?$|\n)', re.DOTALL)


def offered(message: str) -> str:
    """The order that a "yes" to the message's closing question comes to. Empty if it asks for none."""
    closing = in_english(message[-_CLOSING_CHARS:].replace("**", "")).lower()
    sentences = whole_sentences(closing)
    questions = [at for at, sentence in enumerate(sentences) if sentence.endswith("?")]
    if not questions or len(sentences) - questions[-1] > 3:
        return ""
    question, before = sentences[questions[-1]], sentences[: questions[-1]]
    # "Yes" does not say which of two was meant.
    if re.search(r"(?:^|\s)or (?!not\b)", question):
        return ""
    offer = _OFFER.search(question)
    order = offer[1] if offer else question.removesuffix("?")
    if _GO_ON.fullmatch(order):
        intents = [(at, found) for at, sentence in enumerate(before) if (found := _INTENT.search(sentence))]
        if not intents:
            return ""
        at, intent = intents[-1]
        return with_names(intent[1], " ".join(before[at + 1 :] or before[:at]))
    is_question_of_fact = not offer and re.match(
        r"(?:do|does|did|is|are|was|have|has|can|could|any)\b", order
    )
    return "" if is_question_of_fact else with_names(order, " ".join(before))


def with_names(order: str, earlier: str) -> str:
    """Puts the names that `earlier` gave in place of the order's "them"."""
    names = [code or path for code, path in _NAME.findall(earlier)]
    if order.endswith(":"):
        order = f"{order[:-1]} them" if not _PRONOUN.search(order) else order[:-1]
    if not names:
        return order
    return _PRONOUN.sub(lambda found: ", ".join(names[-1:] if found[0] == "it" else names), order, count=1)


def answers(arguments: Mapping[str, Any], output: str) -> Iterator[tuple[str, str, str]]:
    """Each question of the client's question tool, its answer, and what that option was said to do."""
    questions = arguments.get("questions")
    described = {
        option.get("label"): str(option.get("description") or "")
        for question in (questions if isinstance(questions, list) else ())
        if isinstance(question, dict) and isinstance(question.get("options"), list)
        for option in question["options"]
        if isinstance(option, dict) and isinstance(option.get("label"), str)
    }
    for question, answer in _ANSWER.findall(output):
        yield question, answer, described.get(answer, "")
