"""The small language that every language that we read is lowered to.

Everything is an expression. The target of an assignment is a `Name`, `Member`, `Index`, `Items` or `Fields`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

Span = tuple[int, int]
"""Byte offsets in the file."""


class Node:
    __slots__ = ()


@dataclass(slots=True)
class Constant(Node):
    value: str | float | bool | None


@dataclass(slots=True)
class Name(Node):
    name: str


@dataclass(slots=True)
class Member(Node):
    base: Node
    name: str


@dataclass(slots=True)
class Index(Node):
    base: Node
    key: Node


@dataclass(slots=True)
class Spread(Node):
    value: Node


@dataclass(slots=True)
class Call(Node):
    callee: Node
    args: Sequence[Node]
    keywords: Sequence[tuple[str | None, Node]] = ()
    """A keyword of None is `**value`."""
    line: int = 0
    span: Span = (0, 0)


@dataclass(slots=True)
class Template(Node):
    parts: Sequence[Node]


@dataclass(slots=True)
class Operation(Node):
    operator: str
    """`or`, `and`, `not`, `==`, `!=`, `in` or an arithmetic sign. Empty when only the operands matter."""
    operands: Sequence[Node]


@dataclass(slots=True)
class Items(Node):
    items: Sequence[Node]


@dataclass(slots=True)
class Fields(Node):
    entries: Sequence[tuple[Node | None, Node]]
    """A key of None spreads its value."""
    type: Node | None = None
    line: int = 0


@dataclass(slots=True)
class Import(Node):
    module: str
    name: str | None = None
    """None for the module itself; `*` brings in all of its names."""


@dataclass(slots=True)
class Assign(Node):
    target: Node
    value: Node
    line: int = 0


@dataclass(slots=True)
class Block(Node):
    body: Sequence[Node]


@dataclass(slots=True)
class If(Node):
    test: Node
    then: Node
    otherwise: Node


@dataclass(slots=True)
class Loop(Node):
    """Its value is the list of its body's values, so it also stands for a comprehension."""

    target: Node
    over: Node
    body: Node


@dataclass(slots=True)
class Catch:
    name: str | None
    catches_all: bool
    body: Block
    line: int
    has_comment: bool


@dataclass(slots=True)
class Try(Node):
    body: Block
    catches: Sequence[Catch]
    after: Node


@dataclass(slots=True)
class Return(Node):
    value: Node
    line: int = 0


@dataclass(slots=True)
class Raise(Node):
    pass


@dataclass(slots=True)
class Continue(Node):
    pass


@dataclass(slots=True)
class Slot:
    """A function's parameter, or a class's field."""

    name: str
    line: int = 0
    type: Node | None = None
    default: Node | None = None
    pattern: Node | None = None
    rest: str = ""
    """`*` or `**` if it gathers the remaining arguments."""
    doc: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    """Go's struct tags, and Rust's attributes."""
    type_span: Span = (0, 0)
    span: Span = (0, 0)
    decorators: Sequence[Node] = ()


@dataclass(eq=False)
class Function(Node):
    """Most functions are never looked into, so their insides are lowered on first use."""

    name: str
    line: int
    span: Span
    lower_parameters: Callable[[], Sequence[Slot]]
    lower_body: Callable[[], Node]
    doc: str = ""
    decorators: Sequence[Node] = ()
    receiver: str | None = None
    """What a method calls its object."""
    owner: str | None = None
    """The type that a Go or Rust method belongs to."""
    is_getter: bool = False
    is_async: bool = False

    @cached_property
    def parameters(self) -> Sequence[Slot]:
        return self.lower_parameters()

    @cached_property
    def body(self) -> Node:
        return self.lower_body()


@dataclass(eq=False, slots=True)
class Class(Node):
    name: str
    line: int
    bases: Sequence[Node] = ()
    fields: Sequence[Slot] = ()
    methods: Sequence[Function] = ()
    doc: str = ""
    decorators: Sequence[Node] = ()
    is_enum: bool = False
    is_abstract: bool = False
    is_partial: bool = False
    opened: Sequence[Node] = ()
    """Other classes, whose static members it uses by their bare names."""


YIELD = "<yield>"
"""What a `yield` is a call of."""
NULL = Constant(None)
EMPTY = Block(())
UNREADABLE = Operation("", ())
