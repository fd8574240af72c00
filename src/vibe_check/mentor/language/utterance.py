"""One thing that the user said, read into what it asks for and what it rules out."""

import re
from dataclasses import dataclass
from functools import cached_property

from vibe_check.mentor.language.negation import split_at_refusal
from vibe_check.mentor.language.sentences import clauses, sentences
from vibe_check.mentor.language.verbs import DISCARD

_NOT_A_REQUEST = re.compile(
    r"(?:why|what|how|when|whenever|where|which|should|shall|did|does|is|was|explain|tell me|show me"
    r"|would(?! you)|if(?! so| needed| necessary))\b"
    r"|.{0,200}\b(?:ran|tried|accidentally|whether|safe to"
    r"|(?:script|function|command|code|test|button|endpoint|route|option|flag|feature|method|job|way)s?"
    r" (?:to|that|which))\b"
    r"|.{0,100}\b(?:i|we)(?: will|'ll)\b"
)
_GO_ON = re.compile(
    r"(?:(?:yes|yep|yeah|y|ok|okay|sure|please|go ahead|go on|continue|proceed|do it)\W*){1,4}"
)
# "I no longer need drafts, remove it" is read as "remove drafts".
_PRONOUN = re.compile(
    r"(?:^|(?<=[.!?] ))(?:(?:i|we) (?:don't|do not|no longer) (?:need|want) (?P<unwanted>[^,\n]{1,80}?)"
    r"(?: any ?more)?|(?P<obsolete>(?:the )?\S{1,80}(?: \w+)?) (?:is|are) "
    r"(?:obsolete|stale|junk|unused|no longer needed))"
    rf"[,.;] (?:(?:so|just|please|you can) )*(?P<verb>{DISCARD}) (?:it|them)\b",
    re.MULTILINE,
)
# "I don't need it, delete it": a negation reaches as far as a comma only if it gives a reason.
_OPENING_REASON = re.compile(r"^(?:no|(?:i|we|it|they|that)\b[^,]{0,120}), (?:so |just )?")


@dataclass(frozen=True)
class Utterance:
    text: str

    @cached_property
    def only_agrees(self) -> bool:
        return _GO_ON.fullmatch(self.text[:100].lower().strip()) is not None

    @property
    def wishes(self) -> tuple[str, ...]:
        """The clauses that ask for something, in lower case."""
        return self._clauses[0]

    @property
    def refusals(self) -> tuple[str, ...]:
        """The clauses that rule something out, in lower case, each from its negation on."""
        return self._clauses[1]

    @cached_property
    def _clauses(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        wishes, refusals = [], []
        text = self.text.lower().replace("’", "'")
        for sentence in sentences(_PRONOUN.sub(r"\g<verb> \g<unwanted>\g<obsolete>", text)):
            for whole in clauses(sentence):
                clause = _OPENING_REASON.sub("", whole)
                wish, refusal = split_at_refusal(clause)
                if refusal:
                    refusals.append(refusal)
                if not _NOT_A_REQUEST.match(clause):
                    wishes.append(wish)
        return tuple(wishes), tuple(refusals)
