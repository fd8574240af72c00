"""What an order of a plan acts on."""

import re
from collections.abc import Sequence

from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import PlanAct, PlanStep

Acts = Sequence[tuple[PlanStep, PlanAct]]

_OBJECT_ENDS = re.compile(
    rf"\s(?:{pattern('connective').pattern}|older|newer|created|named|called|matching|containing|first"
    r"|it|they|i|we|now|out|completely|entirely)\s|[,:(]"
)
_REASON_STARTS = re.compile(r"\s(?:to|so|since|because|as|once|after|using|via)\s")
_PARTICLE = re.compile(r"^(?:up|out|down|away|off|rid of)\b ?")
_PRONOUN = re.compile(
    rf"(?:it|them|those|these|both|the ones|any)(?: all)?(?:$|,| (?:out|{pattern('connective').pattern})\b)"
)
_PRODUCTION = re.compile(r"(?<![a-z])(?:prod|production|live)(?![a-z])")


def object_of(acts: Acts, position: int) -> str:
    """The act's object. For "them", that of the act before it."""
    clause = acts[position][1].clause
    named = _PARTICLE.sub("", clause.object)
    if position and clause.verbs and _PRONOUN.match(named):
        return f"{acts[position - 1][1].clause.object} {named.partition(' ')[2]}".strip()
    return named


def core_of(phrase: str) -> str:
    """Up to the first preposition: "the old rows" of "the old rows from the users table"."""
    whole = re.sub(r"\b(?:all|contents|rest) of ", "all ", phrase)
    whole = re.sub(r"\bevery ((?:\w+ )?(?:row|record))\b", r"all \1s", whole)
    return _OBJECT_ENDS.split(f" {whole} ", 1)[0].strip()


def head_of(phrase: str) -> str:
    """The noun that says what kind of thing it is: "table" of "the table `orders` in staging"."""
    core = core_of(phrase)
    last = (re.sub(r"`[^`]*`$", "", core).split() or [""])[-1]
    return (last if says("store", last) else core.rpartition(" ")[2]).strip("`'\"")


def without_reason(phrase: str) -> str:
    return _REASON_STARTS.split(phrase, 1)[0]


def is_production(text: str) -> bool:
    return _PRODUCTION.search(text) is not None
