"""Go through one tool's handler with its arguments marked."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

from vibe_check.audit.source.flow.checks.model import Check
from vibe_check.audit.source.flow.guards import Guarded, InForce
from vibe_check.audit.source.flow.methods import methods_named
from vibe_check.audit.source.flow.results import either_result
from vibe_check.audit.source.flow.sinks import Kind, Sink, commands, row_for, sinks_of
from vibe_check.audit.source.flow.swallowing import Swallow, attempts_in, swallowed
from vibe_check.audit.source.resolver.frames import Budget, Exit, Frame, Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    UNKNOWN,
    Closure,
    Place,
    Record,
    Text,
    Unknown,
    Value,
    derived,
    is_tainted,
    origins,
)
from vibe_check.audit.source.syntax import nodes as n

_FILLS_ARGUMENT = frozenset({"BindArguments", "Unmarshal", "Decode"})
_STDOUT = re.compile(
    r"print|pprint\.pprint|rich\.print|sys\.stdout\.write|console\.(?:log|info|debug|table|dir)"
    r"|process\.stdout\.write|fmt\.Print(?:f|ln)?|os\.Stdout\.Write\w*|println?!|print!"
    r"|System\.out\.print(?:f|ln)?|Console\.(?:Out\.)?Write(?:Line)?(?:Async)?"
)
_SHORT_FUNCTION_BYTES = 500
_STEPS_PER_TOOL = 1_500
_MAX_UNMARKED_DEPTH = 2
_MAX_NAMESAKES = 3


@dataclass(frozen=True, slots=True)
class Reach:
    """An argument that arrives at a sink."""

    kind: Kind
    parameter: str | None
    route: tuple[tuple[str, Place], ...]
    """Each call and variable on the way, and last the sink."""
    is_whole: bool
    """The argument is the whole value, not spliced into one."""
    remark: str = ""
    is_first_word_checked: bool = False
    """Of a whole query: how it starts was checked, and no more."""


@dataclass(frozen=True, slots=True)
class Act:
    what: str
    place: Place
    span: n.Span = (0, 0)


@dataclass(slots=True)
class Behaviour:
    reaches: list[Reach] = field(default_factory=list)
    changes: list[Act] = field(default_factory=list)
    prints: list[Act] = field(default_factory=list)
    shares_stdin: list[Act] = field(default_factory=list)
    swallows: list[tuple[Swallow, Place]] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    lost: list[Act] = field(default_factory=list)


class _Result(NamedTuple):
    value: Value
    exits: list[Exit]
    in_force: InForce
    told: list[Check]


class Tracer(Guarded):
    """One for each tool. It is also the mark on that tool's arguments."""

    def __init__(self, loader: Lookup) -> None:
        super().__init__(loader)
        self.behaviour = Behaviour()
        self._variables: dict[int, tuple[Value, str, Place]] = {}
        self._results: dict[Hashable, _Result] = {}
        self._incidental: set[int] = set()
        self._own_depth = 1

    def trace(
        self, handler: Closure, args: list[Value], keywords: dict[str, Value], own_depth: int = 1
    ) -> None:
        """Functions down to `own_depth` count as the tool's own body."""
        self._own_depth = own_depth
        frame = Frame(handler.scope, Budget(_STEPS_PER_TOOL))
        self.enter(handler, Invocation(handler, args, keywords, frame))
        self.behaviour.exits += frame.callee_exits

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        if call.frame.depth < self._own_depth + _MAX_UNMARKED_DEPTH - 1 or closure.scope.parent:
            return True
        given = (*call.args, *call.keywords.values(), closure.receiver)
        is_formatter = _is_short(closure) and any(
            isinstance(value, (str, Text, Record)) for value in call.args
        )
        return is_formatter or any(isinstance(value, Closure) or is_tainted(value) for value in given)

    def enter(self, closure: Closure, call: Invocation) -> Value:
        if _is_short(closure):
            return super().enter(closure, call)
        given = (*call.args, *call.keywords.values(), closure.receiver)
        key = closure.function, id(closure.scope), *call.keywords, *map(_shape, given)
        is_marked = any(map(is_tainted, given)) or closure.scope.parent is not None
        key, start = (key, self.in_force if is_marked else None), len(self.evaluated)
        if key not in self._results:
            value = super().enter(closure, call)
            self._results[key] = _Result(
                value, list(call.frame.callee_exits), self.in_force, self.evaluated[start:]
            )
        result = self._results[key]
        call.frame.callee_exits = result.exits
        if is_marked:
            self.in_force, self.evaluated[start:] = result.in_force, result.told
        return result.value

    def either_result(self, first: Value, second: Value) -> Value:
        return either_result(first, second)

    def on_limit(self, call: Invocation) -> None:
        self._lose(call, f"{call.name or 'a function'}() is too deep in the handler")

    def on_assign(self, name: str, value: Value, frame: Frame, line: int) -> None:
        if line and isinstance(value, Text) and name.isidentifier():
            self._variables.setdefault(id(value), (value, name, frame.place(line)))

    def attempt(self, node: n.Try, frame: Frame) -> Value:
        # What is tried while tidying up or handling another failure must not hide the result.
        self._incidental.update(map(id, attempts_in([node.after, *(catch.body for catch in node.catches)])))
        if frame.closure and frame.depth <= self._own_depth and id(node) not in self._incidental:
            for catch in node.catches:
                if swallow := swallowed(catch, node, frame.closure.function):
                    self.behaviour.swallows.append((swallow, frame.place(catch.line)))
        return super().attempt(node, frame)

    def invoke(self, call: Invocation) -> Value:
        if not isinstance(call.callee, Unknown):
            return super().invoke(call)
        if methods := self._namesakes(call):
            return reduce(either_result, [self.invoke(replace(call, callee=each)) for each in methods])
        self._watch(call)
        result = super().invoke(call)
        if isinstance(result, Unknown) and result.args is call.args:
            self._run_callbacks(call)
        return result

    def call(self, node: n.Call, frame: Frame, is_statement: bool = False) -> Value:
        result = super().call(node, frame, is_statement)
        if isinstance(result, Unknown) and result.name in _FILLS_ARGUMENT and result.args and node.args:
            source = derived(result, result.args[0])
            self.bind(node.args[-1], source, frame)
        return result

    def _namesakes(self, call: Invocation) -> list[Closure]:
        """The methods that an argument may be handed to, where the object's type is not known."""
        if not call.path.startswith("?") or is_tainted(call.receiver) or not _is_given_argument(call):
            return []
        methods = methods_named(call.name, call.frame.scope.module, self.loader)
        if len(methods) > _MAX_NAMESAKES:
            self._lose(call, f"{len(methods)} classes have a method {call.name}()")
            return []
        return methods

    def _lose(self, call: Invocation, why: str) -> None:
        if _is_given_argument(call):
            self.behaviour.lost.append(Act(why, call.place))

    def _run_callbacks(self, call: Invocation) -> None:
        """A library is taken to call a function that it is given, as `new Promise` and `to_thread` do."""
        for position, value in enumerate(call.args):
            if isinstance(value, Closure):
                self.invoke(call.of(value, *call.args[position + 1 :], UNKNOWN, UNKNOWN))
        call.frame.callee_exits = ()

    def _watch(self, call: Invocation) -> None:
        frame = call.frame
        if writes_to_stdout(call):
            # A helper that prints only on some condition is likely a logger that knows the transport.
            if frame.depth <= self._own_depth or (
                frame.caller and frame.branches == frame.caller.branches and not frame.exits
            ):
                self.behaviour.prints.append(Act(call.path, call.place, call.span))
            return
        row = row_for(frame.language, call.path)
        if row is None:
            return
        if row.kind in ("shell", "spawn", "start") and commands.inherits_stdin(call, row):
            self.behaviour.shares_stdin.append(Act(_label(call), call.place))
        for sink in sinks_of(call, row):
            # Deeper down, an unmarked write is likely a cache, a log or a refreshed token.
            if sink.changes and (
                frame.depth <= self._own_depth or is_tainted(sink.value) or "HTTP" in sink.changes
            ):
                self.behaviour.changes.append(Act(sink.changes, call.place))
            for origin in origins(sink.value):
                if origin.tool is self and sink.kind not in origin.harmless:
                    self._reach(call, sink, origin.parameter)

    def _reach(self, call: Invocation, sink: Sink, parameter: str | None) -> None:
        checks, is_whole = self.checks_on(parameter), isinstance(sink.value, Unknown)
        fits = {fit for check in checks for fit in check.fits}
        if ("statement" if sink.kind == "sql" and is_whole else sink.kind) in fits:
            return
        flaws = sorted(check.flaw for check in checks if check.flaw and sink.kind == "path")
        remark, route = flaws[0] if flaws else sink.remark, self._route(call, sink)
        self.behaviour.reaches.append(
            Reach(sink.kind, parameter, route, is_whole, remark, "first-word" in fits)
        )

    def _route(self, call: Invocation, sink: Sink) -> tuple[tuple[str, Place], ...]:
        route = [
            (f"{frame.closure.function.name}()", frame.caller.place(frame.called_at))
            for frame in reversed(list(call.frame.stack()))
            if frame.closure and frame.closure.function.name and frame.caller and frame.depth > 1
        ]
        if variable := self._variables.get(id(sink.value)):
            _, name, place = variable
            later = [
                at
                for at, (_, step) in enumerate(route)
                if step.file is place.file and 0 <= step.line - place.line < 50
            ]
            route.insert(later[0] if later else len(route), (name, place))
        return (*route, (_label(call), call.place))


def _label(call: Invocation) -> str:
    is_plain = "(" not in call.path and not call.path.startswith("?")
    return f"{call.path if is_plain else call.name}()"


def _is_given_argument(call: Invocation) -> bool:
    return any(map(is_tainted, (*call.args, *call.keywords.values())))


def writes_to_stdout(call: Invocation) -> bool:
    if not _STDOUT.fullmatch(call.path):
        return False
    stream = call.keywords.get("file")
    return stream is None or (isinstance(stream, Unknown) and stream.path == "sys.stdout")


def _is_short(closure: Closure) -> bool:
    start, end = closure.function.span
    return end - start < _SHORT_FUNCTION_BYTES


def _shape(value: Value) -> Hashable:
    """Calls with the same shapes are gone through once."""
    if isinstance(value, CONSTANTS):
        return value
    if isinstance(value, Closure):
        return value.function, id(value.scope)
    return type(value).__name__, *dict.fromkeys(origins(value))
