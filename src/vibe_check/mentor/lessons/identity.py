"""When two lessons are the same lesson."""

import hashlib
import re

from vibe_check.mentor.language.words import fold, stem, terms

CATEGORIES = (
    "Complex Solution Bias",
    "Feature Creep",
    "Premature Implementation",
    "Misalignment",
    "Overtooling",
    "Preference",
    "Success",
    "Other",
)
FAILED_COMMAND, INTERRUPTED_ACTION = "Failed Command", "Interrupted Action"
"""The categories of lessons that were learned without being asked."""
USER_CORRECTION = "User Correction"
_CATEGORY_WORDS = {
    "Complex Solution Bias": r"complex|complexity|(over-?)?complicated|over-?engineer(ed|ing)",
    "Feature Creep": r"features?|extras?|additional|scope creep",
    "Premature Implementation": r"premature(ly)?|early|jumping|too quick(ly)?",
    "Misalignment": r"misaligned|misalignment|wrong direction|off[ -]target|misunderstood",
    "Overtooling": r"over-?tool(ed|ing)?|too many tools|unnecessary tools",
}
_FILLER = frozenset(
    {"a", "an", "the", "i", "we", "my", "our", "again", "just", "also", "have", "has", "had", "once", "more"}
)
# Operators and flags tell `a < b` from `a > b`; the punctuation of a sentence tells nothing.
_TOKEN = re.compile(r"(?<!\S)--?\w+|\w+|[^\w\s.,;:!?'\"`()\-。，；：！？、“”‘’…]|!=")
_NEGATION = re.compile(
    r"\b(?:not|never|no|avoid|without|stop|nao|nunca|nicht|jamais|не)\b|n['’]t\b|[不别勿]|禁止"
)


def canonical_category(category: str) -> str:
    """One of the standard categories where its words are used; otherwise the text as typed."""
    typed = " ".join(category.split())
    spoken = typed.lower().replace("_", " ")
    for name in CATEGORIES:
        if spoken.replace("-", " ") == name.lower():
            return name
    for name, words in _CATEGORY_WORDS.items():
        if re.search(rf"\b(?:{words})\b", spoken):
            return name
    return typed or "Other"


def fingerprint(project: str, kind: str, category: str, mistake: str) -> str:
    """Ignores case, inflection and filler. Order and negation count, since they can reverse a lesson."""
    parts = (project, kind, category.casefold(), *(_wording(mistake) or [mistake]))
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=12).hexdigest()


def same_wording(first: str, second: str) -> bool:
    return _wording(first) == _wording(second)


def contradicts(first: str, second: str) -> bool:
    """Two solutions about the same things, one of them negated or turned round."""
    first_terms, second_terms = terms(first), terms(second)
    shared = set(first_terms) & set(second_terms)
    if len(shared) * 2 <= min(len(first_terms), len(second_terms)):
        return False
    if bool(_NEGATION.search(fold(first))) != bool(_NEGATION.search(fold(second))):
        return True
    return len(shared) == len(first_terms) == len(second_terms) and first_terms != second_terms


def _wording(text: str) -> list[str]:
    spelled_out = re.sub(r"n['’]t\b", " not", text)
    tokens = [token if token[0] == "-" else fold(token) for token in _TOKEN.findall(spelled_out)]
    # A final "a" is a name, as in "plan A", and no article.
    return [stem(token) for token in tokens[:-1] if token not in _FILLER] + [
        stem(token)
        for token in tokens[-1:]
        if token == "a" or token not in _FILLER  # noqa: S105
    ]
