"""Build valid arguments for a tool, and better ones after a refusal."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.listing.annotations import deleting_word
from vibe_check.audit.listing.schema_tree import Schema, list_at, properties_of, required_of, walk
from vibe_check.audit.live.inputs import guesses, paths, patterns
from vibe_check.audit.live.inputs.hosts import names_a_real_host
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.shapes import count_at, item_schema, shapes_of
from vibe_check.audit.live.inputs.validation import Checker

Place = tuple[str | int, ...]

FAILURE_WORDS = re.compile(r"error|fail|exception|crash|throw", re.IGNORECASE)

_MAX_DEPTH = 8
_MAX_SIZE = 2_000
_MAX_VALUES = 2_000
_IDENTIFIER = re.compile(r"(?:id|name|key|slug|number)s?$", re.IGNORECASE)


class NoValueError(Exception):
    """No value that we may send fits the schema. The message names the place."""


class ArgumentBuilder:
    def __init__(
        self, tool: ToolRecord, known: KnownValues, given: Mapping[str, Any], *, writes: bool
    ) -> None:
        self.tool = tool
        self.root = tool.input_schema or {}
        self.checker = Checker(self.root)
        self.given = given
        self.writes = writes
        self._known = known
        self._refused: dict[Place, list[Any]] = {}
        self._suggested: dict[Place, list[str]] = {}
        self._asked_for: set[str] = set()
        self._chosen: dict[Place, Any] = {}
        self._budget = _MAX_VALUES

    @property
    def parameters(self) -> dict[str, Any]:
        shapes = shapes_of(self.root, self.root)
        return {name: schema for shape in shapes for name, schema in properties_of(shape).items()}

    def build(self) -> dict[str, Any]:
        """The required arguments, those that the user gave, and those that an error asked for."""
        self._chosen = {}
        value = self.value(self.root, ())
        return value if isinstance(value, dict) else {}

    def with_options(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Add the optional arguments that can be filled without guessing at text."""
        for name, schema in self.parameters.items():
            shapes = shapes_of(schema, self.root)
            if name not in arguments and shapes and _is_plain(shapes[0]) and not paths.is_an_output(name):
                with suppress(NoValueError):
                    fuller = arguments | {name: self.value(schema, (name,))}
                    arguments = fuller if self.checker.may_accept(fuller) else arguments
        return arguments

    def learn_refusal(self, arguments: Mapping[str, Any], message: str) -> None:
        """Change next time what the message names, or else everything."""
        message = message[:4000]
        named = [
            place for place, value in self._chosen.items() if len(str(value)) > 2 and str(value) in message
        ]
        named = named or [place for place in self._chosen if _mentions(message, _name_at(place))]
        for place in named or self._chosen:
            self._refused.setdefault(place, []).append(self._chosen[place])
            self._suggested.setdefault(place, []).extend(guesses.suggested_in(message))
        sent = {*arguments, *map(_name_at, self._chosen)}
        names = (name for _, node in walk(self.root) for name in properties_of(node))
        absent = [name for name in names if name not in sent and _mentions(message, name)]
        if not self.writes or re.search("required|must|provide|missing", message, re.IGNORECASE):
            self._asked_for.update(absent[:1])

    def value(self, schema: Any, place: Place) -> Any:
        if len(place) == 1 and place[0] in self.given:
            return self.given[str(place[0])]
        if len(place) <= 1:
            self._budget = _MAX_VALUES
        self._budget -= 1
        failure = NoValueError(".".join(map(str, place)) or "its arguments")
        if len(place) > _MAX_DEPTH or self._budget < 0:
            raise failure
        for shape in shapes_of(schema, self.root):
            try:
                value = self.value_of_shape(shape, place)
            except NoValueError as error:
                failure = error
                continue
            if (self.given and not place) or self.checker.may_accept(value, schema if place else None):
                return value
        raise failure

    def value_of_shape(self, shape: Schema, place: Place) -> Any:
        is_fixed = "const" in shape or "enum" in shape
        if not place or (shape["type"] == "object" and not is_fixed):
            return self._example(shape, place) or self._object(shape, place)
        if shape["type"] == "array" and not is_fixed:
            return self._example(shape, place) or self._array(shape, place)
        name, fitting = _name_at(place), []
        for value in islice(self._candidates(shape, place), 200):
            if (is_fixed or not names_a_real_host(value, name)) and self.checker.may_accept(value, shape):
                fitting.append(value)
                if value not in self._refused.get(place, ()):
                    fitting = [value]
                    break
        if not fitting:
            raise NoValueError(".".join(map(str, place)))
        self._chosen[place] = fitting[0]
        return fitting[0]

    def _example(self, shape: Schema, place: Place) -> Any:
        if self.writes or self._refused or (self.given and not place):
            return None
        for example in (*list_at(shape, "examples"), shape.get("default")):
            if (
                example
                and not names_a_real_host(example, _name_at(place))
                and self.checker.may_accept(example, shape)
            ):
                return example
        return None

    def _object(self, shape: Schema, place: Place) -> dict[str, Any]:
        properties, required = properties_of(shape), required_of(shape)
        value = {name: self.value(properties.get(name, {}), (*place, name)) for name in required}
        fewest = count_at(shape, "minProperties") or 0
        for name, schema in properties.items():
            is_wanted = name in self._asked_for or (not place and guesses.is_a_wait(name))
            if name not in value and (is_wanted or len(value) < fewest):
                with suppress(NoValueError):
                    value[name] = self.value(schema, (*place, name))
        if len(value) < fewest:
            value["example"] = self.value(shape.get("additionalProperties"), (*place, "example"))
        return value if place else value | dict(self.given)

    def _array(self, shape: Schema, place: Place) -> list[Any]:
        fewest, most = count_at(shape, "minItems") or 0, count_at(shape, "maxItems")
        length = max(fewest, 1, len(list_at(shape, "prefixItems") or list_at(shape, "items")))
        items: list[Any] = []
        try:
            for index in range(min(length, _MAX_SIZE if most is None else most)):
                if shape.get("uniqueItems"):
                    self._refused[(*place, index)] = list(items)
                items.append(self.value(item_schema(shape, index), (*place, index)))
        except NoValueError:
            if len(items) < fewest:
                raise
        return items

    def _candidates(self, shape: Schema, place: Place) -> Iterator[Any]:
        name, kind = _name_at(place), shape["type"]
        declared = [*list_at(shape, "examples"), shape.get("example"), shape.get("default")]
        declared = [value for value in declared if value not in (None, "")]
        real = self._known.values_for(name, self.tool.name)
        if "const" in shape:
            yield shape["const"]
        elif "enum" in shape:
            # A tool that is asked for an error rightly gives one.
            choices = [*declared, *list_at(shape, "enum")]
            yield from sorted(
                choices, key=lambda value: value is None or bool(FAILURE_WORDS.search(str(value)))
            )
        elif kind == "string":
            yield from self._strings(shape, place, declared, [str(value) for value in real])
        elif kind in ("integer", "number"):
            yield from self._numbers(shape, name, declared, real)
        else:
            yield from (*declared, False, True) if kind == "boolean" else (None,)

    def _numbers(self, shape: Schema, name: str, declared: list[Any], real: list[Any]) -> Iterator[Any]:
        if guesses.is_a_wait(name):
            yield from (0.1, 1, shape.get("minimum"))
        is_identifier = _IDENTIFIER.search(name)
        if is_identifier:
            yield from (int(value) for value in real if str(value).isdecimal())
        if self.writes and (is_identifier or deleting_word(self.tool.name)):
            # Number 1 is likely to be something of the user's.
            yield from (guesses.ABSENT_NUMBER, shape.get("maximum"))
        else:
            yield from (*declared, *guesses.numbers(name, shape))

    def _strings(self, shape: Schema, place: Place, declared: list[Any], real: list[str]) -> Iterator[Any]:
        name, tool, about_tool = _name_at(place), self.tool.name, self.tool.description or ""
        description = guesses.described(name, shape, about_tool)
        if paths.is_a_path(name, tool, description):
            if self.writes or paths.is_an_output(name):
                yield from paths.to_write(name, tool, f"{description} {about_tool}", self._known)
                return
            yield from paths.to_read(name, tool, f"{description} {about_tool}", self._known)
        inferred = [
            *guesses.by_name(name),
            *guesses.by_description(description),
            *guesses.by_tool(name, about_tool),
        ]
        if self.writes:
            # What an example or an error names may exist, and what it runs may do harm.
            yield from (*real, *guesses.by_format(shape))
            yield from (value for value in inferred if value not in guesses.LIKELY_TO_EXIST)
        else:
            hinted = [*self._suggested.get(place, ()), *declared]
            quoted = [one for one in guesses.quoted_in(description) if one not in self.parameters]
            yield from (*real, *hinted) if _IDENTIFIER.search(name) else (*hinted, *real)
            yield from (*guesses.by_format(shape), *quoted[:4], *inferred)
        fewest = min(count_at(shape, "minLength") or 0, _MAX_SIZE)
        plain = guesses.FRESH_NAME if self.writes else "example"
        yield plain.ljust(fewest, "x")[: count_at(shape, "maxLength")]
        if isinstance(pattern := shape.get("pattern"), str):
            yield from patterns.samples(pattern, fewest)
        if len(place) > 1:
            yield from (f"{plain}{number}".ljust(fewest, "x") for number in range(2, 10))


def _name_at(place: Place) -> str:
    return next((part for part in reversed(place) if isinstance(part, str)), "")


def _mentions(message: str, name: str) -> bool:
    spelled = re.escape(name).replace("_", "[_ ]")
    return bool(re.search(rf"(?<!\w){spelled}(?!\w)", message, re.IGNORECASE))


def _is_plain(shape: Schema) -> bool:
    return shape["type"] in ("integer", "number", "boolean") or "enum" in shape or bool(shape.get("default"))
