"""Where the resolver is: the call in hand, and the calls and branches that led to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vibe_check.audit.source.resolver.values import UNKNOWN, Closure, Place, Scope, Unknown, Value, is_tainted
from vibe_check.audit.source.syntax import nodes as n

Branch = tuple[int, int]
"""A condition that could not be settled, and the side taken."""


@dataclass(slots=True)
class Budget:
    """Shared by all the frames under one starting point, so that no input makes the work explode."""

    steps: int = 20_000


class Exit(NamedTuple):
    value: Value
    place: Place


@dataclass(eq=False, slots=True)
class Frame:
    scope: Scope
    budget: Budget = field(default_factory=Budget)
    closure: Closure | None = None
    caller: "Frame | None" = None
    called_at: int = 0
    given: Sequence[Value] = ()
    depth: int = 0
    branches: tuple[Branch, ...] = ()
    exits: list[Exit] = field(default_factory=list)
    callee_exits: Sequence[Exit] = ()
    """The exits of the call that was evaluated last."""
    yielded: Value = UNKNOWN
    ended_by: n.Node | None = None
    overwritten: dict[str, Value] | None = None
    """Inside a branch, what each name held before it."""
    language: str = field(init=False)

    def __post_init__(self) -> None:
        self.language = self.scope.module.file.language

    def place(self, line: int) -> Place:
        return Place(self.scope.module.file, line)

    def stack(self) -> Iterator["Frame"]:
        """This frame and its callers, innermost first."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller


@dataclass(slots=True)
class Invocation:
    callee: Value
    args: Sequence[Value]
    keywords: Mapping[str, Value]
    """The key `**` holds a spread that could not be read."""
    frame: Frame
    line: int = 0
    span: n.Span = (0, 0)
    is_statement: bool = False
    name: str = field(init=False)
    path: str = field(init=False)
    receiver: Value = field(init=False)

    def __post_init__(self) -> None:
        self.direct_to(self.callee)

    def direct_to(self, callee: Value) -> None:
        """Set the callee, and the three fields that follow from it."""
        self.callee = callee
        if isinstance(callee, Unknown):
            self.name, self.path, self.receiver = callee.name, callee.path, callee.base
        elif isinstance(callee, Closure):
            self.name, self.path, self.receiver = callee.function.name, "", callee.receiver
        else:
            self.name, self.path, self.receiver = "", "", None

    @property
    def is_given_argument(self) -> bool:
        """True if something of a tool's arguments is handed over."""
        return any(map(is_tainted, self.args)) or any(map(is_tainted, self.keywords.values()))

    @property
    def place(self) -> Place:
        return self.frame.place(self.line)

    def argument(self, position: int, *names: str, default: Value = UNKNOWN) -> Value:
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return self.args[position] if 0 <= position < len(self.args) else default

    def of(self, callee: Value, *args: Value) -> "Invocation":
        """Another call, made from the same place."""
        return Invocation(callee, args, {}, self.frame, self.line, self.span)
