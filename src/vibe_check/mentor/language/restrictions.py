"""The sentences in which a user tells the agent not to do something, as opposed to describing."""

import re
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.language.translation import in_english
from vibe_check.mentor.language.verbs import CHANGE, DELETE

_FILLER = (
    r"(?:(?:please|also|and|but|so|just|oh|ok|okay|no|now|btw|note|important|remember|again|hey)\b[,:]? )*"
)
_ORDER = (
    r"(?:(?:let's|lets) not|do not|don'?t|never|stop \w+ing|avoid|no (?:new|more|code changes|changes yet)"
    r"|i (?:don'?t|do not) want you|you(?: are not|'re not| aren't) (?:allowed|to)|you (?:must"
    r"|should|may)(?: not|n't| never)"
    r"|(?:make sure|be sure) (?:you don'?t|you never|not to)|leave \S+(?: \S+){0,3} (?:alone"
    r"|untouched|as is)|hands off"
    r"|stay (?:out of|away from)|(?:ask|check with) (?:me )?(?:first )?before|only (?:edit|change"
    r"|touch|modify)"
    r"|(?:we |always |only )*use \S+(?: \S+){0,3},? (?:and |but )?(?:not|never|instead of|rather than)"
    r"|always use|\S+ is off[- ]limits)\b"
)
_OPENS = re.compile(rf"\W*{_FILLER}(?P<order>{_ORDER}.*)", re.IGNORECASE)
_FOLLOWS = re.compile(
    rf"(?:[,;:(]| [-–—]|(?P<joined> and| but| so)) ?{_FILLER}(?P<order>{_ORDER}[^)]*)", re.I
)
# In "the hooks fire but don't commit", the second verb has the first one's subject.
_IS_ORDER = re.compile(
    rf"\W*{_FILLER}(?:(?:can|could|would) you|let'?s|yes|go ahead|{CHANGE}|{DELETE}|commit|push|run|make|look"
    r"|check|review|implement|do|stage|try|find|investigate|explain|tell|move|rename|apply|build|use)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|when|whenever|unless|once|where|in case|otherwise|while)\b", re.IGNORECASE)
_FOR_A_WHILE = re.compile(
    r",? (?:(?:just )?yet|for now|right now|for the moment|at this point|this time|again|any ?more"
    r"|(?:until|till|before) (?:i|we)\b(?!.*\btests?\b)[^,.;]*)",
    re.IGNORECASE,
)
_WORK = re.compile(
    r"\b(commit|push) (?:it|this|that|them|these|(?:the|these|your|any) changes)(?: up)?\b(?! \w)", re.I
)
_IDIOMS = {
    re.compile(r"^(?:hold off on|no) (commit|push)(?:t?ing\b|e?s(?=,? please))", re.I): r"do not \1",
    re.compile(r",? (?:but )?without (commit|push)t?ing\b", re.I): r" but do not \1",
    re.compile(r",? (?:but )?without (?:changing|touching|editing|modifying) ", re.I): " but do not change ",
    re.compile(
        r"^(.{1,80}) must (?:stay|remain) (?:as it is|as is|unchanged|the same)", re.I
    ): r"do not change \1",
    re.compile(r" but not (?=(?:commit|push)\b)", re.I): " but do not ",
    re.compile(r"(\S*[./]\S*) (?=(?:it's|they're) )", re.I): r"\1, ",
}
_NO_CHANGES = re.compile(
    r"(?:(?:do not|don'?t|let'?s not|i (?:don'?t|do not) want you to) (?:(?:change|edit|modify"
    r"|touch|write|implement|fix)(?: or \w+)? "
    r"(?:(?P<all>anything|any files?)|(?:any |the )?code)|make (?:any )?(?:(?P<any>changes|edits)"
    r"|code changes)"
    r"|(?:start )?(?:implement|fix|cod)(?:e|ing)?(?: it| this| that)?)|no code changes|no (?P<none>changes))"
    r"(?:$|[,.!;]| -| just\b| only\b| please\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Restriction:
    """One thing that the user ruled out in chat."""

    quote: str
    """The sentence, as the user wrote it."""
    order: str
    """Its forbidding part, in English, without words such as "yet"."""
    freezes: Literal["", "code", "anything"] = ""
    """Set if it says that the work is not to start."""
    is_permanent: bool = False
    """It says "never" or "always", so asking for the thing once does not end it."""

    @property
    def is_for_a_while(self) -> bool:
        """It says "yet" or "for now", so it is no lesson for another day."""
        endings = _FOR_A_WHILE.findall(in_english(self.quote))
        return any(not re.search(r"(?i)again|more", ending) for ending in endings)


def restriction_in(quote: str, english: str) -> Restriction | None:
    for idiom, plain in _IDIOMS.items():
        english = idiom.sub(plain, english)
    found = _OPENS.match(english) or next(
        (found for found in _FOLLOWS.finditer(english) if _stands_alone(found, english[: found.start()])),
        None,
    )
    if found is None or (english.endswith("?") and not _IS_ORDER.match(english)):
        return None
    order = _FOR_A_WHILE.sub("", found["order"]).rstrip(".!? ")
    order = re.sub(r"(?i)^let'?s not", "do not", _WORK.sub(r"\1", order))
    if frozen := _NO_CHANGES.match(order):
        return Restriction(quote, order, "anything" if any(frozen.groups()) else "code")
    return Restriction(
        quote, order, is_permanent=re.search(r"(?i)\b(?:never|always|we use)\b", order) is not None
    )


def _stands_alone(found: re.Match[str], before: str) -> bool:
    is_joined = found["joined"] or re.match(r", (?:and|but) ", found[0])
    return not _CONDITION.search(before) and (
        not is_joined or found["joined"] == " so" or bool(_IS_ORDER.match(before))
    )
