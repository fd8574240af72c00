"""Build valid arguments for a tool, and better ones after a refusal."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.listing.annotations import deleting_word
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.listing.schema_tree import Schema, list_at, properties_of, required_of, walk
from vibe_check.audit.live import wording
from vibe_check.audit.live.inputs import guesses, paths, patterns
from vibe_check.audit.live.inputs.fields import Words, singular_words, subject_of
from vibe_check.audit.live.inputs.hosts import names_a_real_host
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.own import Handle, OwnThings
from vibe_check.audit.live.inputs.shapes import count_at, item_schema, shapes_of
from vibe_check.audit.live.inputs.validation import Checker
from vibe_check.audit.live.roles import Role, role_of

Place = tuple[str | int, ...]

FAILURE_WORDS = re.compile(r"error|fail|exception|crash|throw", re.IGNORECASE)

_MAX_DEPTH = 8
_MAX_SIZE = 2_000
_MAX_VALUES = 2_000
_IDENTIFIER = re.compile(r"(?:id|name|key|slug|number)s?$", re.IGNORECASE)
_DEMANDS = re.compile("required|must|provide|missing|need", re.IGNORECASE)
_TAKEN = re.compile("already|duplicate|taken", re.IGNORECASE)
_IS_RUN = frozenset({"command", "cmd", "script", "code", "sql", "query", "statement", "arg"})
_CHOOSES_A_MODE = frozenset({"type", "kind", "mode", "format", "style", "operation"})


class NoValueError(Exception):
    """No value that we may send fits the schema. The message names the place."""


class ArgumentBuilder:
    def __init__(
        self,
        tool: ToolRecord,
        known: KnownValues,
        given: Mapping[str, Any],
        *,
        writes: bool,
        own: OwnThings | None = None,
    ) -> None:
        self.tool = tool
        self.root = tool.input_schema or {}
        self.checker = Checker(self.root)
        self.given = given
        self.writes = writes
        self.role = role_of(tool, writes=writes)
        self._known = known
        self._own = own or OwnThings()
        self._is_in_own_file = self._is_in_own_thing = False
        self._is_name_taken = False
        self._extensions: dict[str, list[str]] = {}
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
        self._is_in_own_file = self._is_in_own_thing = False
        arguments = self._built()
        ids = [value for name, value in arguments.items() if value in self._own.ids_for(name, self.tool.name)]
        self._is_in_own_file = self._own.names_own_file(arguments)
        self._is_in_own_thing = self._is_in_own_file or bool(ids)
        # Inside a thing of the audit's own, the other arguments have more to choose from.
        return self._built() if self._is_in_own_thing else arguments

    def forget_refusals(self) -> None:
        """What was refused may be there now that other tools have written."""
        self._refused = {}

    def handles_for(self, name: str, kind: Words) -> list[Handle]:
        """The audit's own things of this kind that the parameter can name."""
        return [one for one in self._own.handles_for(name, self.tool.name) if one.kind == kind]

    def is_a_guessed_id(self, name: str, value: Any) -> bool:
        is_real = name in self.given or str(value) in map(str, self._real_values(name))
        return words_of(name)[-1:] == ["id"] and type(value) in (str, int) and not is_real

    def names_another_thing(self, place: Place) -> bool:
        handles = self._own.handles_for(_name_at(place), self.tool.name)
        return any(handle.kind != subject_of(self.tool.name) for handle in handles)

    def _built(self) -> dict[str, Any]:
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
        whole = message[:4000]
        message = whole.replace(self.tool.name, "") if "_" in self.tool.name else whole
        self._learn_extensions(message)
        self._is_name_taken |= bool(_TAKEN.search(message))
        lacking = self._lacking(arguments, message)
        self._asked_for.update(lacking)
        for place in self._blamed(message, is_explained=bool(lacking)):
            self._refused.setdefault(place, []).append(self._chosen[place])
            self._suggested.setdefault(place, []).extend(guesses.suggested_in(message))
        with suppress(NoValueError):
            if wording.rejects_input(message) and self.build() == arguments:
                self._doubt_own_paths(whole)

    def _doubt_own_paths(self, message: str) -> None:
        """With nothing else left to change, a server may want a name where it was given a path."""
        for place, value in self._chosen.items():
            is_path = isinstance(value, str) and os.path.isabs(value)
            if is_path and (value in message or _mentions(message, _name_at(place))):
                self._refused.setdefault(place, []).append(value)

    def _learn_extensions(self, message: str) -> None:
        sent = {_name_at(place): str(value) for place, value in self._chosen.items()}
        wanted = [one for one in paths.extensions_in(message) if one not in " ".join(sent.values())]
        if wanted:
            self._known.extension = self._known.extension or wanted[0]
            quoted = [name for name, value in sent.items() if value in message and "." in value]
            self._extensions |= dict.fromkeys(quoted or sent, wanted)

    def _lacking(self, arguments: Mapping[str, Any], message: str) -> list[str]:
        """The optional parameter that the message asks for, if any."""
        sent = {*arguments, *map(_name_at, self._chosen), *self._asked_for}
        names = [name for _, node in walk(self.root) for name in properties_of(node) if name not in sent]
        absent = [name for name in names if _mentions(message, name)]
        if self.writes and not _DEMANDS.search(message):
            return [name for name in absent if f"`{name}`" in message][:1]
        if not absent and _mentions(message, "path"):
            absent = [name for name in names if not arguments and paths.is_a_path(name, self.tool.name, "")]
        return absent[:1]

    def _blamed(self, message: str, *, is_explained: bool) -> list[Place]:
        """The audit's own things are known to exist, so they are doubted last."""
        chosen, tool = self._chosen, self.tool.name
        quoted = [place for place, value in chosen.items() if len(str(value)) > 2 and str(value) in message]
        if is_explained and not quoted:
            return []
        named = [place for place in chosen if _mentions(message, _name_at(place))]
        own = [
            place
            for place, value in chosen.items()
            if self._own.is_own_file(value)
            or (place not in quoted and value in self._own.values_for(_name_at(place), tool))
            or value in self._own.ids_for(_name_at(place), tool)
        ]
        suspects = (quoted, named) if quoted else (named, list(chosen))
        others = ([place for place in places if place not in own] for places in suspects)
        samples = [place for place in own if self._own.is_a_sample(chosen[place])]
        return next(filter(None, others), quoted or samples)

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
            is_wanted |= not place and self._names_own_thing(name)
            if name not in value and (is_wanted or len(value) < fewest):
                with suppress(NoValueError):
                    value[name] = self.value(schema, (*place, name))
        if len(value) < fewest:
            value["example"] = self.value(shape.get("additionalProperties"), (*place, "example"))
        return value if place else value | dict(self.given)

    def _names_own_thing(self, name: str) -> bool:
        """Left out, such a parameter would default to something that may be the user's."""
        is_the_new_id = self.role == Role.CREATES and singular_words(name)[:-1] in (
            (),
            subject_of(self.tool.name),
        )
        return not is_the_new_id and bool(self._own.ids_for(name, self.tool.name))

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
        real = self._real_values(name)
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
            yield from self._numbers(shape, name, [*self._offered_numbers(place), *declared], real)
        else:
            yield from (*declared, False, True) if kind == "boolean" else (None,)

    def _offered_numbers(self, place: Place) -> Iterator[int]:
        """As in "must be 90, 180 or 270 degrees"."""
        if not self.writes or self._may_take_hints(_name_at(place)):
            for choice in self._suggested.get(place, ()):
                yield from map(int, re.findall(r"^\d{1,9}\b", choice))

    def _real_values(self, name: str) -> list[Any]:
        words, tool = words_of(name), self.tool.name
        if self.writes and words[:1] == ["new"]:
            return []
        values = self._own.values_for(name, tool)
        if self._is_in_own_file and words[-1:] != ["id"]:
            values = [*self._own.in_files.values_for(name, tool), *values]
        return values if self.writes else [*values, *self._known.values_for(name, tool)]

    def _numbers(self, shape: Schema, name: str, declared: list[Any], real: list[Any]) -> Iterator[Any]:
        if guesses.is_a_wait(name):
            yield from (0.1, 1, shape.get("minimum"))
        is_identifier = _IDENTIFIER.search(name)
        if is_identifier:
            yield from (int(value) for value in real if str(value).isdecimal())
        if self.writes and (is_identifier or (self.role == Role.DELETES and not self._is_in_own_thing)):
            # Number 1 is likely to be something of the user's.
            yield from (guesses.ABSENT_NUMBER, shape.get("maximum"))
        else:
            yield from (*declared, *guesses.numbers(name, shape))

    def _strings(self, shape: Schema, place: Place, declared: list[Any], real: list[str]) -> Iterator[Any]:
        name, tool, about_tool = _name_at(place), self.tool.name, self.tool.description or ""
        description = guesses.described(name, shape, about_tool)
        if paths.is_a_path(name, tool, description):
            yield from self._paths(name, description)
            if self.writes or paths.is_an_output(name):
                return
        inferred = [
            *guesses.by_name(name),
            *guesses.by_description(description),
            *guesses.by_tool(name, about_tool),
        ]
        hinted = [*self._suggested.get(place, ()), *declared]
        quoted = [one for one in guesses.quoted_in(description) if one not in self.parameters][:4]
        if self.writes:
            yield from (*real, *guesses.by_format(shape))
            yield from guesses.statements(name, f"{description} {about_tool}")
            # What an example or an error names may exist, and what it runs may do harm.
            unsafe = guesses.LIKELY_TO_EXIST | (frozenset() if self._is_in_own_thing else guesses.POSITIONS)
            yield from (value for value in inferred if value not in unsafe)
            if self._may_take_hints(name):
                yield from (hint for hint in (*hinted, *quoted) if not deleting_word(str(hint)))
        else:
            yield from (*real, *hinted) if _IDENTIFIER.search(name) else (*hinted, *real)
            yield from (*guesses.by_format(shape), *quoted, *inferred)
        fewest = min(count_at(shape, "minLength") or 0, _MAX_SIZE)
        plain = guesses.FRESH_NAME if self.writes else "example"
        yield plain.ljust(fewest, "x")[: count_at(shape, "maxLength")]
        if isinstance(pattern := shape.get("pattern"), str):
            yield from patterns.samples(pattern, fewest)
        if len(place) > 1 or (self.writes and self._is_name_taken):
            yield from (f"{plain}{number}".ljust(fewest, "x") for number in range(2, 10))

    def _may_take_hints(self, name: str) -> bool:
        """Whether a write tool stays inside the audit's own thing, whatever this parameter is given."""
        if not _IS_RUN.isdisjoint(singular_words(name)):
            return False
        is_closed = (self.tool.annotations or {}).get("openWorldHint") is False
        is_a_mode = not _CHOOSES_A_MODE.isdisjoint(words_of(name)[-1:])
        return (self._is_in_own_file and is_closed) or (self._is_in_own_thing and is_a_mode)

    def _paths(self, name: str, description: str) -> Iterator[str]:
        described = paths.extensions_in(description) or paths.extensions_in(self.tool.description or "")
        extensions = tuple(self._extensions.get(name, described))
        parameter = paths.PathParameter(name, self.tool.name, extensions, self._known.extension)
        if not (self.writes or paths.is_an_output(name)):
            return paths.to_read(parameter, self._known, self._own.scratch)
        is_alone = len(required_of(self.root)) <= 1
        return paths.to_write(
            parameter, self.role, self._known.directories, self._own.scratch, is_alone=is_alone
        )


def _name_at(place: Place) -> str:
    return next((part for part in reversed(place) if isinstance(part, str)), "")


def _mentions(message: str, name: str) -> bool:
    spelled = re.escape(name).replace("_", "[_ ]")
    return bool(re.search(rf"(?<!\w){spelled}(?!\w)", message, re.IGNORECASE))


def _is_plain(shape: Schema) -> bool:
    return shape["type"] in ("integer", "number", "boolean") or "enum" in shape or bool(shape.get("default"))
