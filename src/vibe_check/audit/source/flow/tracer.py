"""Go through one tool's handler with its arguments marked."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from vibe_check.audit.source.flow.behaviour import Act, Behaviour, Reach, writes_to_stdout
from vibe_check.audit.source.flow.checks.model import EVERY, Check, clears_query
from vibe_check.audit.source.flow.guards import InForce
from vibe_check.audit.source.flow.helpers import Helpers
from vibe_check.audit.source.flow.idioms import Idioms
from vibe_check.audit.source.flow.results import either_result
from vibe_check.audit.source.flow.sinks import Sink, commands, queries, row_for, sinks_of
from vibe_check.audit.source.flow.skimming import Skimming
from vibe_check.audit.source.flow.swallowing import attempts_in, swallowed
from vibe_check.audit.source.resolver.frames import Budget, Exit, Frame, Invocation
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    UNKNOWN,
    Closure,
    List,
    Origin,
    Place,
    Record,
    Text,
    Type,
    Unknown,
    Value,
    is_tainted,
    marked_parts,
    origins,
    outline,
)
from vibe_check.audit.source.syntax import nodes as n

_RUNS_ELSEWHERE = frozenset({"to_thread", "run_in_executor", "run_sync", "submit"})
_TEMPORARY = re.compile(rb"(?i:tmp)|[tT]emp(?![a-z])|temp(?:file|dir|orary)")
_BEFORE_A_STATEMENT = re.compile(
    r"(?:EXPLAIN(?:\s(?:ANALYZE|VERBOSE|QUERY PLAN|\([^()]*\)|FORMAT=\w+))*|…)\s", re.IGNORECASE
)
_SHORT_FUNCTION_BYTES = 500
_STEPS_PER_TOOL = 1_500
_MAX_UNMARKED_DEPTH = 2
_MAX_NAMESAKES = 3


class _Result(NamedTuple):
    value: Value
    exits: list[Exit]
    in_force: InForce
    told: list[Check]


class Tracer(Idioms):
    """One for each tool. It is also the mark on that tool's arguments."""

    max_depth = 14

    def __init__(self, helpers: Helpers, home: Place, fields: Mapping[str, bool]) -> None:
        """`home` is where the tool is defined. `fields` is what `nested_fields` gives."""
        super().__init__(helpers)
        self._home, self._fields = home, fields
        self.behaviour = Behaviour()
        self._variables: dict[int, tuple[Value, str, Place]] = {}
        self._results: dict[Hashable, _Result] = {}
        self._incidental: set[int] = set()
        self._own_depth = 1
        self._catching = 0
        self._skimming = Skimming()

    def trace(
        self, handler: Closure, args: list[Value], keywords: dict[str, Value], own_depth: int = 1
    ) -> None:
        """Functions down to `own_depth` count as the tool's own body."""
        self._own_depth, earlier = own_depth, self.behaviour
        self._skimming = Skimming()
        while self._skimming.is_stale:
            self._skimming.start()
            self.behaviour, self.in_force, self._results = earlier.copy(), InForce(), {}
            frame = Frame(handler.scope, Budget(_STEPS_PER_TOOL))
            self.enter(handler, Invocation(handler, args, keywords, frame))
            self.behaviour.exits += frame.callee_exits

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        if call.frame.depth < self._own_depth + _MAX_UNMARKED_DEPTH - 1 or closure.scope.parent:
            return True
        given = (*call.args, *call.keywords.values(), closure.receiver)
        if not _is_short(closure) and self._catching:
            # Reporting a failure is much of a server's code, and guards nothing.
            return any(map(is_tainted, given)) and self._helpers.may_reach_sink(closure)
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

    def on_limit(self, call: Invocation) -> None:
        callee = call.callee
        if call.is_given_argument and isinstance(callee, Closure):
            self.trust(call)
            if self._helpers.may_reach_sink(callee):
                self._lose(call, f"{call.name or 'a callback'} is past the limit of depth or work")

    def narrowed(self, origin: Origin, name: str) -> Origin | None:
        path = f"{origin.parameter}.{name}"
        if path in self._fields:
            return origin._replace(parameter=path) if self._fields[path] else None
        return super().narrowed(origin, name)

    def recover(self, node: n.Try, sides: Sequence[n.Node], frame: Frame) -> None:
        self._catching += 1
        super().recover(node, sides, frame)
        self._catching -= 1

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
        sent, known = queries.spliced_and_sent(call), len(self.behaviour.reaches)
        result = self._follow(call)
        if sent and not any(reach.kind == "sql" for reach in self.behaviour.reaches[known:]):
            self._skimming.see_arrive(sink.value for sink in sent)
            for sink in sent:
                self._arrive(call, sink)
        return result

    def _follow(self, call: Invocation) -> Value:
        if isinstance(call.callee, Closure) and self._can_skip(call.callee, call):
            return self._skimming.skip(call)
        if not isinstance(call.callee, Unknown):
            return super().invoke(call)
        self._skimming.see(call)
        if self._skimming.is_stale:
            call.frame.budget.steps = -1
        if methods := self._namesakes(call):
            return reduce(either_result, [self.invoke(replace(call, callee=each)) for each in methods])
        self._watch(call)
        result = super().invoke(call)
        if isinstance(result, Unknown) and result.args is call.args:
            self._run_callbacks(call)
        return result

    def _can_skip(self, helper: Closure, call: Invocation) -> bool:
        """True for a helper that can only check an argument, or make something of it."""
        return (
            call.frame.depth > self._own_depth
            and not _is_short(helper)
            and helper.scope.parent is None
            and self._skimming.may_skip(call)
            and not any(isinstance(value, Closure | List) for value in call.args)
            and not self._helpers.may_reach_sink(helper)
        )

    def _namesakes(self, call: Invocation) -> list[Closure]:
        """The methods that an argument may be handed to, where the object's type is not known."""
        is_own = call.path.startswith("?") or ".lifespan_context" in call.path
        if not is_own or is_tainted(call.receiver) or not call.is_given_argument:
            return []
        methods = self._helpers.methods_named(call.name, call.frame.scope.module)
        # Where each tool has a class with that method, it is the one that defines this tool.
        own = [each for each in methods if self._is_home(each.owner)]
        methods = own[-1:] or methods
        if len(methods) > _MAX_NAMESAKES:
            if any(map(self._helpers.may_reach_sink, methods)):
                self._lose(call, f"{len(methods)} classes have a method {call.name}()")
            return []
        if not call.name and any(isinstance(each, Unknown) and _is_all_arguments(each) for each in call.args):
            self._lose(call, "the function that is called is chosen at run time")
        return methods

    def _is_home(self, kind: Type | None) -> bool:
        file, line = self._home
        return bool(kind and kind.scope.module.file is file and kind.node.line <= line <= _last_line(kind))

    def _lose(self, call: Invocation, why: str) -> None:
        self.behaviour.lost.append(Act(why, call.place))

    def _run_callbacks(self, call: Invocation) -> None:
        """A library is taken to call a function that it is given, as `new Promise` and `to_thread` do."""
        for position, value in enumerate(call.args):
            is_sink = isinstance(value, Unknown) and value.args is None and "." in value.path
            if isinstance(value, Closure) or (is_sink and call.name in _RUNS_ELSEWHERE):
                padding = () if call.keywords or is_sink else (UNKNOWN, UNKNOWN)
                inner = call.of(value, *call.args[position + 1 :], *padding)
                inner.keywords = call.keywords
                self.invoke(inner)
        call.frame.callee_exits = ()

    def _watch(self, call: Invocation) -> None:
        frame = call.frame
        if writes_to_stdout(call):
            # A helper that prints only on some condition is likely a logger that knows the transport.
            helpers = (each for each in frame.stack() if each.depth > self._own_depth)
            if all(
                each.caller and each.branches == each.caller.branches and not each.exits for each in helpers
            ):
                self.behaviour.prints.append(Act(call.path, call.place, call.span))
            return
        row = row_for(frame.language, call.path)
        if row is None:
            return
        if row.kind in ("shell", "spawn", "start") and commands.inherits_stdin(call, row):
            self.behaviour.shares_stdin.append(Act(_label(call), call.place))
        for sink in sinks_of(call, row):
            if sink.changes and not (sink.kind == "path" and _tidies_up(frame)):
                self._change(Act(sink.changes, call.place), sink, frame)
            self._arrive(call, sink)

    def _arrive(self, call: Invocation, sink: Sink) -> None:
        for part in marked_parts(sink.value):
            if part.origin and part.origin.tool is self and sink.kind not in part.origin.harmless:
                self._reach(call, sink, part, part.origin.parameter)

    def _change(self, act: Act, sink: Sink, frame: Frame) -> None:
        """Deeper down, a write whose target no argument gives is likely a cache, a log or a new token."""
        if frame.depth <= self._own_depth or sink.kind == "url":
            self.behaviour.changes.append(act)
        elif sink.kind != "path" or isinstance(sink.value, Unknown):
            self.behaviour.changes += [replace(act, parameter=it.parameter) for it in origins(sink.value)]

    def _reach(self, call: Invocation, sink: Sink, part: Unknown, parameter: str | None) -> None:
        checks = self.checks_on(parameter)
        is_whole = isinstance(sink.value, Unknown) or _is_whole_statement(part, sink.value)
        fits = {fit for check in checks for fit in (EVERY if check.piece is part else check.fits)}
        is_query = sink.kind == "sql" and is_whole
        if clears_query(fits, sink) if is_query else sink.kind in fits:
            return
        flaws = sorted(check.flaw for check in checks if check.flaw and sink.kind == "path")
        remark, route = flaws[0] if flaws else sink.remark, self._route(call, sink)
        is_folder = sink.kind == "path" and not sink.changes and _is_folder_of(part, sink.value)
        self.behaviour.reaches.append(
            Reach(sink.kind, parameter, route, is_whole, remark, "first-word" in fits, is_folder)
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
    is_plain = call.path and "(" not in call.path and not call.path.startswith("?")
    return f"{call.path if is_plain else call.name}()"


def _is_whole_statement(part: Unknown, query: Value) -> bool:
    is_last = isinstance(query, Text) and query.parts[-1] is part
    return is_last and _BEFORE_A_STATEMENT.fullmatch(outline(query)[:-1]) is not None


def _is_folder_of(part: Unknown, path: Value) -> bool:
    return isinstance(path, Text) and path.parts[0] is part and outline(path).startswith("…/")


def _last_line(kind: Type) -> int:
    end = max((method.span[1] for method in kind.node.methods), default=0)
    return kind.scope.module.file.data.count(b"\n", 0, end) + 1


def _is_all_arguments(value: Unknown) -> bool:
    return value.origin is not None and value.origin.parameter is None


def _tidies_up(frame: Frame) -> bool:
    closure = frame.closure
    return bool(closure and _TEMPORARY.search(closure.place.file.data, *closure.function.span))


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
