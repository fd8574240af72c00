"""What the resolver knows of a value. Strings, numbers, booleans and null stand for themselves.

Values form a large graph with much sharing, so they have no generated `repr` or `==`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.syntax import nodes as n

if TYPE_CHECKING:
    from vibe_check.audit.source.resolver.modules import Module

MAX_TEXT_CHARS = 100_000
MAX_ITEMS = 5_000
_MAX_PARTS = 200
_MAX_MARKED_ITEMS = 100

Value: TypeAlias = "str | float | bool | Unknown | Text | List | Record | Closure | Type | Namespace | None"


class Place(NamedTuple):
    file: SourceFile
    line: int


class Origin(NamedTuple):
    """The tool argument that a value came from."""

    tool: object
    parameter: str | None
    """None for the arguments as a whole."""
    harmless: frozenset[str] = frozenset()
    """The kinds of sink for which it has been escaped."""


@dataclass(eq=False, repr=False, slots=True)
class Unknown:
    """A value from outside the audited code, kept as the expression that made it."""

    path: str = "?"
    """Such as `httpx.Client().get`. It starts with `?` unless it comes from an import or a built-in."""
    name: str = ""
    """The last name in the path."""
    base: Value = None
    args: Sequence[Value] | None = None
    """The arguments, if this is the result of a call or a subscript."""
    keywords: Mapping[str, Value] = field(default_factory=dict)
    origin: Origin | None = None
    fallback: Value = None
    """The value when nothing is configured, as in `name or "search"`."""


@dataclass(eq=False, repr=False, slots=True)
class Text:
    """A string of which some parts are unknown."""

    parts: Sequence[str | Unknown]


@dataclass(eq=False, repr=False, slots=True)
class List:
    items: list[Value]
    is_complete: bool = True


@dataclass(eq=False, repr=False, slots=True)
class Record:
    """A dictionary, an object, a struct or an instance of a class."""

    fields: dict[str, Value]
    is_complete: bool = True
    type: "Type | Unknown | None" = None
    place: Place | None = None


@dataclass(eq=False, repr=False, slots=True)
class Scope:
    module: "Module"
    parent: "Scope | None" = None
    names: dict[str, Value] = field(default_factory=dict)
    function: n.Function | None = None


@dataclass(eq=False, repr=False, slots=True)
class Closure:
    function: n.Function
    scope: Scope
    receiver: Value = None
    owner: "Type | None" = None
    wraps: "Closure | None" = None
    renamed: Mapping[str, Value] = field(default_factory=dict)
    """What was assigned to Python's `__name__` and `__doc__`."""

    def special(self, name: str) -> Value:
        if name in self.renamed:
            return self.renamed[name]
        if self.wraps:
            return self.wraps.special(name)
        return self.function.name if name == "__name__" else self.function.doc

    @property
    def place(self) -> Place:
        return Place(self.scope.module.file, self.function.line)


@dataclass(eq=False, repr=False, slots=True)
class Type:
    node: n.Class
    scope: Scope
    bases: Sequence[Value]
    constants: dict[str, Value] = field(default_factory=dict)
    specimen: Record | None = None
    """An instance that was made with unknown arguments."""
    subtypes: "list[Type] | None" = None
    """None until they have been looked for."""

    def lineage(self) -> list["Type"]:
        found = [self]
        for kind in found:
            found += [base for base in kind.bases if isinstance(base, Type) and base not in found]
        return found

    def outside_bases(self) -> list[Unknown]:
        return [base for kind in self.lineage() for base in kind.bases if isinstance(base, Unknown)]


@dataclass(eq=False, repr=False, slots=True)
class Namespace:
    """An imported module. Any one file stands for its Go package or its Rust crate."""

    module: "Module"


EXCEPTION = "<exception>"
"""The path of a caught exception."""
UNKNOWN = Unknown()
CONSTANTS = (str, int, float, type(None))
_HOLDERS = frozenset({Text, List, Record})


def concatenate(values: Sequence[Value]) -> Value:
    parts: list[str | Unknown] = []
    for value in values:
        for part in value.parts if isinstance(value, Text) else (_as_part(value),):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] = (parts[-1] + part)[:MAX_TEXT_CHARS]
            elif part != "":
                parts.append(part)
    if len(parts) <= 1 and all(isinstance(part, str) for part in parts):
        return parts[0] if parts else ""
    return Text(parts[:_MAX_PARTS])


def _as_part(value: Value) -> str | Unknown:
    if isinstance(value, (str, Unknown)):
        return value
    if isinstance(value, int | float):
        return str(value)
    return derived(value)


def derived(*values: Value) -> Unknown:
    """An unknown value that comes from a tool's argument if any of these does."""
    for value in values:
        for part in marked_parts(value):
            return Unknown(origin=part.origin)
    return UNKNOWN


def origins(value: Value, depth: int = 2) -> Sequence[Origin]:
    return [part.origin for part in marked_parts(value, depth) if part.origin]


def marked_parts(value: Value, depth: int = 2) -> Iterator[Unknown]:
    """The unknowns in a value that come from a tool's argument."""
    for item in (value,) if type(value) is Unknown else _held(value, depth):
        if type(item) is Unknown:
            if item.origin:
                yield item
        elif type(item) in _HOLDERS:
            yield from marked_parts(item, depth - 1)


def is_tainted(value: Value, depth: int = 2) -> bool:
    """It is asked of nearly every value, so it builds nothing and stops at the first mark."""
    if type(value) is Unknown:
        return value.origin is not None
    if type(value) not in _HOLDERS:
        return False
    for item in _held(value, depth):
        if type(item) is Unknown:
            if item.origin:
                return True
        elif type(item) in _HOLDERS and is_tainted(item, depth - 1):
            return True
    return False


def _held(value: Value, depth: int) -> Iterable[Value]:
    if type(value) is Text:
        return value.parts
    if depth and type(value) is Record:
        return value.fields.values()
    return value.items[:_MAX_MARKED_ITEMS] if depth and type(value) is List else ()


def either(first: Value, second: Value) -> Value:
    """One value that stands for both branches. It keeps whatever a rule could care about."""
    if first is second or (isinstance(first, CONSTANTS) and first == second):
        return first
    if isinstance(first, List) and isinstance(second, List):
        return _either_list(first, second)
    for value in (first, second):
        if is_tainted(value):
            return value
    if isinstance(first, Record) and isinstance(second, Record) and first.type is second.type is None:
        return _either_record(first, second)
    for value in (first, second):
        if isinstance(value, (Record, Closure, Type, Namespace)):
            return value
        if isinstance(value, List):
            return List(value.items, False)
    named = [value for value in (first, second) if isinstance(value, Unknown) and value.path != "?"]
    if named and all(value.path.startswith(EXCEPTION) for value in named):
        return named[0]
    if len(named) == 1 and not isinstance(first, str) and not isinstance(second, str):
        return named[0]
    return named[0] if len(named) == 2 and named[0].path == named[1].path else UNKNOWN


def _either_list(first: List, second: List) -> List:
    """A new item keeps the option that stands before it, as in `["--context", name]`."""
    seen, items = set(map(id, first.items)), list(first.items)
    for before, item in pairwise([None, *second.items]):
        if id(item) not in seen:
            is_option = isinstance(before, str) and before.startswith("-") and items[-1:] != [before]
            items += [before, item] if is_option else [item]
    return List(items[:MAX_ITEMS], False)


def _either_record(first: Record, second: Record) -> Record:
    fields = first.fields | second.fields
    for key in first.fields.keys() & second.fields.keys():
        a, b = first.fields[key], second.fields[key]
        fields[key] = a if a is b or a == b or isinstance(a, Closure) else UNKNOWN
    return Record(fields, False, first.type, first.place)


def truth(value: Value) -> bool | None:
    if isinstance(value, CONSTANTS):
        return bool(value)
    return True if isinstance(value, (Closure, Type)) else None


def known_text(value: Value) -> str | None:
    """The whole string, with each unknown part at its fallback; None if a part has none."""
    if isinstance(value, Unknown):
        return value.fallback if isinstance(value.fallback, str) else None
    if isinstance(value, Text):
        parts = [known_text(part) for part in value.parts]
        return None if None in parts else "".join(map(str, parts))
    return value if isinstance(value, str) else None


def outline(value: Value, gap: str = "…") -> str:
    """The string with `gap` in place of each unknown part."""
    if isinstance(value, Text):
        return "".join(part if isinstance(part, str) else gap for part in value.parts)
    return value if isinstance(value, str) else gap


def entries(value: Value) -> Mapping[str, Value]:
    """The named contents of a record, or of a constructor call such as `ToolAnnotations(title=...)`."""
    if isinstance(value, Record):
        return value.fields
    return value.keywords if isinstance(value, Unknown) else {}


def call_chain(value: Value) -> list[Unknown]:
    """The links of `a.b().c()`, first to last."""
    links = []
    while isinstance(value, Unknown):
        links.append(value)
        value = value.base
    return links[::-1]
