"""Short, plain strings that match a regular expression. The caller validates them."""

import re
import string
import warnings
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]  # The standard library has no public parser.
from typing import Any

_MAX_LENGTH = 2_000
_ALPHABET = (
    "a1A" + string.ascii_lowercase + string.digits + string.ascii_uppercase + "-_./:@ " + string.punctuation
)
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_JAVASCRIPT = ((r"\(\?<(?=\w)", "(?P<"), (r"\\p\{Lu\}", "A"), (r"\\p\{L\w*\}", "a"), (r"\\p\{N\w*\}", "1"))


def samples(pattern: str, min_length: int) -> Iterator[str]:
    for theirs, ours in _JAVASCRIPT:
        pattern = re.sub(theirs, ours, pattern)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(pattern)
        for repeats in dict.fromkeys((3, 1, 0, min_length)):
            yield _sample(tree, repeats)
    except (re.error, OverflowError, RecursionError):
        return


def _sample(tree: Any, repeats: int) -> str:
    return "".join(_part(str(operator), operand, repeats) for operator, operand in tree)


def _part(operator: str, operand: Any, repeats: int) -> str:
    match operator:
        case "LITERAL":
            return chr(operand)
        case "ANY" | "NOT_LITERAL":
            return "b" if operand == ord("a") else "a"
        case "IN":
            return _member([(str(kind), value) for kind, value in operand])
        case "BRANCH":
            return _sample(operand[1][0], repeats)
        case "SUBPATTERN":
            return _sample(operand[-1], repeats)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            fewest, most, inner = operand
            once = _sample(inner, repeats)
            times = max(fewest, min(most, repeats if len(once) == 1 else min(repeats, 1)))
            if times * len(once) > _MAX_LENGTH:
                raise OverflowError
            return once * times
    return ""


def _member(items: list[tuple[str, Any]]) -> str:
    is_negated = items[0][0] == "NEGATE"
    own = [
        chr(value if kind == "LITERAL" else value[0]) for kind, value in items if kind in ("LITERAL", "RANGE")
    ]
    fitting = (one for one in [*_ALPHABET, *own] if any(_holds(*item, one) for item in items) != is_negated)
    return next(fitting, "")


def _holds(kind: str, value: Any, character: str) -> bool:
    if kind == "CATEGORY":
        return bool(re.match(_CATEGORIES[str(value).rpartition("_")[2]], character)) != ("NOT" in str(value))
    if kind == "RANGE":
        return bool(value[0] <= ord(character) <= value[1])
    return bool(value == ord(character))
