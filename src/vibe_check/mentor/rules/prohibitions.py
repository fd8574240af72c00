"""What the user forbade in chat, as checks, for as long as they have not taken it back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.restrictions import Restriction
from vibe_check.mentor.language.words import terms
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.checks import Breach, CheckedAction
from vibe_check.mentor.rules.checks.files import AnyChange
from vibe_check.mentor.rules.model import CompiledRule, RuleClause

_ONLY_ASKS = re.compile(
    r"(?:(?:and|also|now|just|ok|okay|please|can you|could you),? )*(?:explain|tell|show|look"
    r"|check|read|investigate|describe|list|find|think|compare|summari[sz]e|thanks|hmm)\b"
)
_PERMITS = re.compile(r"\b(?:you (?:can|may)|feel free|from now on|(?:ok|okay|fine|allowed) to)\b")


@dataclass(frozen=True, slots=True)
class Prohibition:
    """One restriction of the user's that can be checked."""

    restriction: Restriction
    rule: CompiledRule
    """Its text is the user's sentence."""
    request: Request
    position: int
    """Where in `request.said` it was last said."""

    @property
    def is_intact(self) -> bool:
        """The user has asked for nothing since that could have lifted it, so it is safe to restate."""
        named = set(terms(self.restriction.order))
        later = self.request.said[self.position + 1 :]
        return self.restriction.is_permanent or not any(
            named.intersection(terms(wish)) for said in later for wish in said.wishes
        )

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        """Those that the user has not asked for since."""
        return (breach for _, breach in self.rule.breaches(action) if not self.is_lifted_for(breach))

    def is_lifted_for(self, breach: Breach) -> bool:
        later = list(self.request.since(self.position))
        if self.restriction.freezes:
            # "Don't change anything, but write your plan to PLAN.md."
            later.append(Request((self.request.said[self.position],)))
        elif self.restriction.is_permanent or self.rule.enforcement == "pause":
            standing = self.request.standing
            later = [said for said in later if said.wishes_for(_PERMITS) or said.said[0] in standing]
        return any(breach.is_asked_for(said) for said in later)


def prohibitions(request: Request) -> list[Prohibition]:
    """Those that stand, oldest first."""
    latest = {
        restriction.order.lower(): Prohibition(restriction, rule, request, position)
        for position, utterance in enumerate(request.said)
        for restriction in utterance.restrictions
        if (rule := rule_for(restriction)).clauses
    }
    return [prohibition for prohibition in latest.values() if not _is_over(prohibition)]


@lru_cache(maxsize=1_024)
def rule_for(restriction: Restriction) -> CompiledRule:
    """What a restriction comes to. It has no clauses if the grammar cannot read it."""
    if restriction.freezes:
        check = AnyChange(only_code=restriction.freezes == "code")
        return CompiledRule(restriction.quote, (RuleClause("block", check),))
    clauses = compile_rule(restriction.order).clauses
    # "Use uv, never pip" also has a preference for uv, which forbids nothing more.
    firm = tuple(clause for clause in clauses if clause.force != "reflect")
    return CompiledRule(restriction.quote, firm)


def _is_over(prohibition: Prohibition) -> bool:
    restriction, later = prohibition.restriction, prohibition.request.said[prohibition.position + 1 :]
    if any(utterance.takes_back(restriction) for utterance in later):
        return True
    if restriction.freezes:
        # Anything but a further question may be the word to start.
        return any(
            utterance.is_unread or not all(map(_ONLY_ASKS.match, utterance.wishes)) for utterance in later
        )
    return "this time" in restriction.quote.lower() and not all(utterance.is_answer for utterance in later)
