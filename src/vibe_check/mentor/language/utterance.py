"""One thing that the user said, read into what it asks for and what it rules out."""

import re
from dataclasses import dataclass
from functools import cached_property

from vibe_check.mentor.language.negation import is_negated, split_at_refusal
from vibe_check.mentor.language.pasted import own_words
from vibe_check.mentor.language.restrictions import Restriction, restriction_in
from vibe_check.mentor.language.sentences import clauses, sentences, whole_sentences
from vibe_check.mentor.language.translation import in_english, language_of
from vibe_check.mentor.language.verbs import DISCARD
from vibe_check.mentor.language.words import terms

_NOT_A_REQUEST = re.compile(
    r"(?:(?:and|but|so|ok|okay|wait|hey),? )?(?:why|who|what|how|when|whenever|where|which|should"
    r"|shall|did|does|is|was|explain|tell me|show me"
    r"|would(?! you)|you (?:always|keep|still|just)|if(?! so| needed| necessary))\b"
    r"|.{0,200}\b(?:ran|tried|accidentally|whether|safe to"
    r"|(?:script|function|command|code|test|button|endpoint|route|option|flag|feature|method|job|way)s?"
    r" (?:to|that|which))\b"
    r"|.{0,100}\b(?:i|we)(?: will|'ll)\b"
)
_GO_ON = re.compile(
    r"(?:(?:yes|yep|yeah|yup|y|ok|okay|sure|please|go ahead|go on|go for it|continue|proceed|do|do it|do that"
    r"|let'?s do it|sounds good|lgtm|thanks|approved|(?:you )?can)\b\W*){1,4}"
)
# "OK" also opens a change of subject, so it is a yes only when nothing else follows.
_YES = re.compile(
    r"\W*(?:yes|yep|yeah|yup|sure|go ahead|please do|do it)\b(?!\W*(?:but|no|not|don't|wait|only|just)\b)"
)
_POLITE = re.compile(r"\b(?:(?:can|could|would|will) (?:you|we)|please|mind)\b")
_TAKES_BACK = re.compile(
    r"\b(?:(?:forget|ignore|disregard|scratch|never ?mind) what i said|(?:lift|drop"
    r"|forget) (?:that|the) (?:restriction|ban))"
    r"(?: earlier| before)?(?: (?:about|on) (?P<about>[^,]+))?"
    r"|(?P<allowed>\S+(?: \S+)?) (?:is|are) (?:(?:now )?(?:allowed|fair game|no longer off[- ]limits)"
    r"|(?:fine|ok|okay)(?: to \w+| now| after all| again))"
)
_SHORT_CHARS = 100
# "I no longer need drafts, remove it" is read as "remove drafts".
_PRONOUN = re.compile(
    r"(?:^|(?<=[.!?] ))(?:(?:i|we) (?:don't|do not|no longer) (?:need|want) (?P<unwanted>[^,\n]{1,80}?)"
    r"(?: any ?more)?|(?P<obsolete>(?:the )?\S{1,80}(?: \w+)?) (?:is|are) "
    r"(?:obsolete|stale|junk|unused|no longer needed))"
    rf"[,.;] (?:(?:so|just|please|you can) )*(?P<verb>{DISCARD}) (?:it|them)\b",
    re.MULTILINE,
)
_SUGGESTION = re.compile(r"\b(?:(?:can|could)(?: we not|'t we|n't we)|why not|why don't we) just ")
_PASSIVE = re.compile(
    r"(?:^|(?<=[.!?,] ))((?:the )?\S+(?: \w+)?) (?:can go(?=$|[.,!])|(?:can|should) be (?:deleted"
    r"|removed|dropped))",
    re.MULTILINE,
)
# "I don't need it, delete it": a negation reaches as far as a comma only if it gives a reason.
_OPENING_REASON = re.compile(r"^(?:no|(?:i|we|it|they|that)\b[^,]{0,120}), (?:so |just )?")


@dataclass(frozen=True)
class Utterance:
    """A prompt, or an answer through the client's question tool."""

    text: str
    offer: str = ""
    """What the agent had just asked permission for."""
    is_answer: bool = False
    """It adds to the request that stands, and does not replace it."""
    replying_to: str = ""
    """The agent's message or question, with a long one's middle cut."""

    @cached_property
    def own_words(self) -> str:
        return own_words(self.text)

    @cached_property
    def is_unread(self) -> bool:
        """It is in a language that has no table."""
        return language_of(self.own_words) is None

    @cached_property
    def english(self) -> str:
        """The user's own words, in lower-case English."""
        return in_english(self.own_words).lower().replace("’", "'")

    @cached_property
    def only_agrees(self) -> bool:
        return len(self.text) <= _SHORT_CHARS and _GO_ON.fullmatch(self.english.strip()) is not None

    @property
    def wishes(self) -> tuple[str, ...]:
        """The clauses that ask for something, in lower case. A "yes" asks for what was offered."""
        return self._clauses[0]

    @property
    def refusals(self) -> tuple[str, ...]:
        """The clauses that rule something out, in lower case, each from its negation on."""
        return self._clauses[1]

    @cached_property
    def restrictions(self) -> tuple[Restriction, ...]:
        found = (restriction_in(said, in_english(said).strip()) for said in whole_sentences(self.own_words))
        return tuple(filter(None, found))

    def takes_back(self, restriction: Restriction) -> bool:
        """As in "pip is fine now" and "forget what I said about a.ts"."""
        forbidden = _words(restriction.order)
        for sentence in sentences(self.english):
            found = _TAKES_BACK.search(sentence)
            if found and not sentence.endswith("?") and not is_negated(sentence[: found.start()]):
                about = found["about"] or found["allowed"] or ""
                if not about or _words(about) & forbidden:
                    return True
        return False

    @cached_property
    def _clauses(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        wishes, refusals = [], []
        text = _PRONOUN.sub(r"\g<verb> \g<unwanted>\g<obsolete>", self.english)
        text = _SUGGESTION.sub("can we ", _PASSIVE.sub(r"delete \1", text))
        if self.offer and (not self.text or self.only_agrees or _YES.match(text)):
            text = f"{self.offer}\n{text}"
        for sentence in sentences(text):
            is_question = sentence.endswith("?") and not _POLITE.search(sentence)
            for whole in clauses(sentence):
                clause = _OPENING_REASON.sub("", whole)
                wish, refusal = split_at_refusal(clause)
                if refusal:
                    refusals.append(refusal)
                if wish and not (is_question or self.is_unread or _NOT_A_REQUEST.match(clause)):
                    wishes.append(wish)
        return tuple(wishes), tuple(refusals)


def _words(text: str) -> set[str]:
    """A path counts by its file's name, and a verb by its stem."""
    words = (word.rpartition("/")[2] or word for word in re.findall(r"[\w./-]*\w", text.lower()))
    return {term for word in words for term in ([word] if "." in word else terms(word))}
