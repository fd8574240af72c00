"""A tool as the source defines it."""

from dataclasses import dataclass
from typing import Literal

from vibe_check.audit.source.resolver.frames import Branch
from vibe_check.audit.source.resolver.values import UNKNOWN, Closure, Place, Type, Value


@dataclass(eq=False, slots=True)
class Definition:
    """One place that defines a tool. A part that is None is absent; one that cannot be read is `Unknown`."""

    name: Value
    place: Place
    description: Value = None
    schema: Value = None
    annotations: Value = None
    handler: Value = None
    server: Value = None
    """The object that it is registered on, or the list that it is served from."""
    style: Literal["object", "signature"] = "object"
    """With `signature`, the handler's own parameters are the tool's."""
    hidden: Value = None
    """Parameters of the handler that clients do not see."""
    source: Value = UNKNOWN
    """The value that stands for the tool in the program, by which a handler is paired with it."""
    is_certain: bool = True
    """False for an object that only has the shape of a tool."""
    branches: tuple[Branch, ...] = ()
    root: object = None
    """The function or module from which the definition was reached."""
    variable: str | None = None
    """The top-level name that holds it."""
    class_name: str | None = None
    """The name of the class that it is, which code must use to serve it."""
    site: Place | None = None
    """Where the SDK is called, which for a wrapper is the same for many tools."""
    calls: tuple[int, ...] = ()
    """The lines of the calls that led to the site."""
    maker: Type | None = None
    """The class in which it is defined, whose own method handles it if nothing else is seen to."""
    may_be_local: bool = False
    """Spring AI's `@Tool` is served over MCP only by a project that has its server starter."""
    name_as_written: str | None = None
    """The name under an early C# SDK, which did not yet put a method's name in snake case."""

    @property
    def route(self) -> tuple[object, ...]:
        """How its registration was reached, which is the same for all the tools of one loop."""
        return id(self.root), self.site, self.calls


def closure_in(value: Value) -> Closure | None:
    """The function itself, or the one handed to a wrapper that could not be read."""
    if isinstance(value, Closure):
        return value
    args = getattr(value, "args", None) or ()
    return next(filter(None, map(closure_in, reversed(args))), None)
