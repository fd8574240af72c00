"""One value for all the returns of a helper, which settles no test that one of them leaves open."""

from vibe_check.audit.source.resolver.values import CONSTANTS, UNKNOWN, List, Record, Value, either

_MAX_TUPLE = 4


def either_result(first: Value, second: Value) -> Value:
    """A pair such as `(value, error)` is merged place by place, and a result object field by field."""
    if isinstance(first, List) and isinstance(second, List):
        is_pair = 1 < len(first.items) == len(second.items) <= _MAX_TUPLE
        if is_pair and first.is_complete and second.is_complete:
            return List(list(map(either, first.items, second.items)))
    if (
        isinstance(first, Record)
        and isinstance(second, Record)
        and first is not second
        and first.type is second.type
    ):
        fields = {key: _field(first, second, key) for key in first.fields | second.fields}
        return Record(fields, False, first.type, first.place)
    return either(first, second)


def _field(first: Record, second: Record, key: str) -> Value:
    if key in first.fields and key in second.fields:
        return either(first.fields[key], second.fields[key])
    value = first.fields.get(key, second.fields.get(key))
    return UNKNOWN if isinstance(value, CONSTANTS) else value
