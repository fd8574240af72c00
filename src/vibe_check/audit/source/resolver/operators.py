"""Operators, as far as they build strings and lists or settle a branch."""

from collections.abc import Sequence
from functools import reduce

from vibe_check.audit.source.resolver import library
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    MAX_ITEMS,
    UNKNOWN,
    List,
    Record,
    Text,
    Unknown,
    Value,
    concatenate,
    is_tainted,
    truth,
)


def operate(operator: str, values: Sequence[Value]) -> Value:
    match operator, values:
        case "or" | "and" | "not", [_, *_]:
            return _logic(operator, values)
        case "==" | "!=", [left, right]:
            equal = _equal(left, right)
            return UNKNOWN if equal is None else equal == (operator == "==")
        case "in", [item, holder]:
            found = library.contains(holder, item)
            return UNKNOWN if found is None else found
        case "+", _:
            return _sum(values)
        case "%", [str(pattern), given]:
            return library.formatted(pattern, given.items if isinstance(given, List) else [given])
        case "/", _ if any(isinstance(value, str | Text) or is_tainted(value) for value in values[1:]):
            return library.joined(List(list(values)), "/")
        case "|", [Record(), *_]:
            return library.merge(Record({}), *values)
        case "|", _:
            return Unknown("|", "|", None, values)
    return UNKNOWN


def _logic(operator: str, values: Sequence[Value]) -> Value:
    truths = [truth(value) for value in values]
    if operator == "not":
        return UNKNOWN if truths[0] is None else not truths[0]
    if operator == "or":
        return reduce(library.first_of, values)
    if False in truths:
        return values[truths.index(False)]
    if None not in truths or is_tainted(values[-1]):
        return values[-1]
    return Record(values[-1].fields, False) if isinstance(values[-1], Record) else UNKNOWN


def _equal(left: Value, right: Value) -> bool | None:
    if isinstance(left, CONSTANTS) and isinstance(right, CONSTANTS):
        return left == right
    is_present = not isinstance(left, Unknown) and not isinstance(right, Unknown)
    return False if is_present and (left is None or right is None) else None


def _sum(values: Sequence[Value]) -> Value:
    if any(isinstance(value, List) for value in values):
        lists = [library.as_list(value) for value in values]
        items = [item for each in lists for item in each.items]
        return List(items[:MAX_ITEMS], all(each.is_complete for each in lists))
    if any(isinstance(value, (str, Text)) or is_tainted(value) for value in values):
        return concatenate(values)
    return UNKNOWN
