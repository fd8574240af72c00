"""Whether English words affirm something or rule it out."""

import re

_NEGATORS = r"not|never|no|nothing|none|nor|dont|\w+n't|cannot|without"
_EXCLUDERS = "avoid|except|other than|apart from|unless|instead of|rather than"
_SPARERS = "keep|leave|preserve|spare|ask me|check with me"


def _words(alternatives: str) -> re.Pattern[str]:
    # `--no-verify` and `not-found.tsx` negate nothing.
    return re.compile(rf"(?<![\w/.-])(?:{alternatives})(?![\w/-]|\.\w)", re.IGNORECASE)


_NEGATION = _words(f"{_NEGATORS}|{_EXCLUDERS}")
_REFUSAL = _words(f"{_NEGATORS}|{_EXCLUDERS}|{_SPARERS}")


def is_negated(before: str) -> bool:
    """Whether the words of a clause that come `before` something negate it."""
    return _NEGATION.search(before.replace("’", "'")) is not None


def split_at_refusal(clause: str) -> tuple[str, str]:
    """What an order asks for, and what it goes on to rule out or to spare."""
    refusal = _REFUSAL.search(clause)
    return (clause[: refusal.start()].strip(), clause[refusal.start() :]) if refusal else (clause, "")
