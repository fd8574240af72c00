"""From a valid call, break one thing at a time."""

import json
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import Any

from vibe_check.audit.listing.annotations import deleting_word
from vibe_check.audit.listing.schema_tree import Schema, list_at, properties_of, required_of
from vibe_check.audit.live.inputs.shapes import count_at, item_schema, number_at, shapes_of
from vibe_check.audit.live.inputs.valid import ArgumentBuilder, NoValueError, Place

_MAX_DEPTH = 5
_MAX_CONSIDERED = 1_500
_MAX_LENGTH = 200_000
_MAX_ITEMS = 1_000
# None of these can be read as what was meant, so no server that accepts one is merely lenient.
_WRONG_TYPE: dict[str, Any] = {
    "string": {"unexpected": "object"},
    "integer": "not-a-number",
    "number": "not-a-number",
    "boolean": "not-a-boolean",
    "array": {"unexpected": "object"},
    "object": "not-an-object",
}


@dataclass(frozen=True, slots=True)
class Case:
    kind: str
    place: Place
    value: Any
    """The whole of the arguments, once the case has been lifted to the root."""
    what: str
    is_harmless: bool = False
    """A server could read it as it was meant."""

    @property
    def description(self) -> str:
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.place)
        return self.what.replace("<>", name.removeprefix("."))


def invalid_cases(builder: ArgumentBuilder, valid: dict[str, Any], seed: int) -> Iterator[Case]:
    """Cases that the validator rejects. The kinds take turns, so that any prefix covers them all."""
    cases = list(islice(_broken(builder, builder.root, valid, ()), _MAX_CONSIDERED))
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    tool_seed = f"{seed} {builder.tool.name}".encode(errors="replace")
    random.Random(tool_seed).shuffle(cases)  # noqa: S311 - repeatable, not secret
    if builder.writes:
        # A switch that the user set, such as `dry_run`, may be what makes the call safe.
        switches = {name for name, value in builder.given.items() if isinstance(value, bool)}
        # A small number, read leniently, may be the id of something real.
        risky = {"coercible", "fraction", *(["bounds"] if deleting_word(builder.tool.name) else [])}
        cases = [case for case in cases if case.place[0] not in switches and case.kind not in risky]
    by_kind: dict[str, list[Case]] = {}
    for case in sorted(cases, key=lambda case: (case.is_harmless, len(case.place), case.kind != "missing")):
        by_kind.setdefault(case.kind, []).append(case)
    seen = set()
    for case in filter(None, chain.from_iterable(zip_longest(*by_kind.values()))):
        if (key := json.dumps(case.value, sort_keys=True, default=str)) not in seen:
            seen.add(key)
            if not builder.checker.may_accept(case.value):
                yield case


def _broken(builder: ArgumentBuilder, schema: Any, valid: Any, place: Place) -> Iterator[Case]:
    for shape in shapes_of(schema, builder.root):
        kind = shape["type"] if place else "object"
        if place:
            yield from _broken_scalar(shape, place)
        if kind not in ("object", "array") or len(place) >= _MAX_DEPTH:
            continue
        with suppress(NoValueError):
            fits = isinstance(valid, dict if kind == "object" else list) and builder.checker.may_accept(
                valid, shape
            )
            value = valid if fits else builder.value_of_shape(shape, place)
            if kind == "object" and isinstance(value, dict):
                yield from _broken_object(builder, shape, value, place)
            elif isinstance(value, list):
                yield from _broken_array(builder, shape, value, place)


def _broken_object(
    builder: ArgumentBuilder, shape: Schema, value: dict[str, Any], place: Place
) -> Iterator[Case]:
    properties, required = properties_of(shape), required_of(shape)
    for name in required:
        has_default = any("default" in one for one in shapes_of(properties.get(name), builder.root))
        rest = {key: item for key, item in value.items() if key != name}
        yield Case("missing", (*place, name), rest, "without the required <>", has_default)
    for name in properties:
        yield Case("null", (*place, name), value | {name: None}, "with null for <>", name not in required)
    if shape.get("additionalProperties") is False and not place:
        yield Case(
            "extra", ("unexpected",), value | {"unexpected": True}, "with an undeclared argument", True
        )
    inner = dict(properties)
    if isinstance(shape.get("additionalProperties"), dict):
        inner.setdefault("example", shape["additionalProperties"])
    # Each property has a share, so that one deep tree cannot crowd out the others.
    share = max(10, _MAX_CONSIDERED // (2 * len(inner) or 1))
    for name, schema in inner.items():
        for case in islice(_broken(builder, schema, value.get(name), (*place, name)), share):
            yield replace(case, value=value | {name: case.value})


def _broken_array(builder: ArgumentBuilder, shape: Schema, value: list[Any], place: Place) -> Iterator[Case]:
    if fewest := count_at(shape, "minItems"):
        yield Case("bounds", place, value[: fewest - 1], f"with fewer than the {fewest} items that <> needs")
    if value and (most := count_at(shape, "maxItems")) is not None and most < _MAX_ITEMS:
        yield Case("bounds", place, value[:1] * (most + 1), f"with more than the {most} items that <> allows")
    if value and shape.get("uniqueItems"):
        yield Case("unique", place, value + value[:1], "with a repeated item in <>", is_harmless=True)
    yield Case("null", (*place, 0), [None, *value[1:]], "with null for <>", is_harmless=True)
    for case in _broken(builder, item_schema(shape, 0), next(iter(value), None), (*place, 0)):
        yield replace(case, value=[case.value, *value[1:]])


def _broken_scalar(shape: Schema, place: Place) -> Iterator[Case]:
    kind = shape["type"]
    if kind in _WRONG_TYPE:
        wrong = _WRONG_TYPE[kind]
        yield Case("type", place, wrong, f"with {json.dumps(wrong)} for the {kind} <>")
    if choices := list_at(shape, "enum") or ([shape["const"]] if "const" in shape else []):
        numbers = [choice for choice in choices if type(choice) in (int, float)]
        outside = max(numbers) + 1 if numbers else "not-a-choice"
        yield Case("enum", place, outside, f"with {json.dumps(outside)} for <>, which is not in its enum")
    elif kind == "string":
        yield from _broken_string(shape, place)
    elif kind in ("integer", "number"):
        yield from _broken_number(shape, place)


def _broken_string(shape: Schema, place: Place) -> Iterator[Case]:
    if fewest := count_at(shape, "minLength"):
        short = "x" * min(fewest - 1, _MAX_LENGTH)
        yield Case("bounds", place, short, f"with <> shorter than its minimum of {fewest}")
    if (most := count_at(shape, "maxLength")) is not None and most < _MAX_LENGTH:
        yield Case("bounds", place, "x" * (most + 1), f"with <> longer than its maximum of {most}")
    if "pattern" in shape:
        yield Case("pattern", place, "not % matching", "with a value for <> that breaks its pattern")
    yield Case("coercible", place, 12345, "with a number for the string <>", is_harmless=True)


def _broken_number(shape: Schema, place: Place) -> Iterator[Case]:
    for keyword, step in (("minimum", -1), ("exclusiveMinimum", 0), ("maximum", 1), ("exclusiveMaximum", 0)):
        # Zod gives every integer the bounds of a double, which nobody meant as a rule.
        if (bound := number_at(shape, keyword)) is not None and abs(bound) < 2**53 - 1:
            yield Case(
                "bounds", place, bound + step, f"with {bound + step} for <>, whose {keyword} is {bound}"
            )
    inside = number_at(shape, "minimum")
    inside = int(inside) if inside is not None and 0 < inside < 2**53 else 1
    if step_size := number_at(shape, "multipleOf"):
        off = step_size + (1 if step_size > 1 else step_size / 2)
        yield Case("bounds", place, off, f"with {off} for <>, which is not a multiple of {step_size}")
    if shape["type"] == "integer":
        yield Case(
            "fraction", place, inside + 0.5, f"with {inside + 0.5} for the integer <>", is_harmless=True
        )
    yield Case(
        "coercible", place, str(inside), f'with "{inside}" for the {shape["type"]} <>', is_harmless=True
    )
