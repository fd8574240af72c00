"""Go through the code that mentions tools, and collect every definition that it makes.

Only code that matches a pattern is visited. A function that defines a tool without knowing its name is a
wrapper: its name joins the pattern, and its callers are visited in the next round.
"""

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.interpreter import Interpreter
from vibe_check.audit.source.resolver.modules import Module, Program
from vibe_check.audit.source.resolver.values import (
    UNKNOWN,
    Closure,
    List,
    Record,
    Type,
    Unknown,
    Value,
    entries,
    known_text,
)
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools import shapes
from vibe_check.audit.source.tools.hints import Hints
from vibe_check.audit.source.tools.model import Definition, Endpoints, closure_in
from vibe_check.audit.source.tools.registrations import from_function, read_registration

_TOOL_DECORATOR = re.compile(r"(?:\w+_)?tool|Tool")
_ROUNDS = 4
_MAX_HELPER_DEPTH = 3
_MAX_RUNS_OF_ONE_FUNCTION = 300


class Discovery(Interpreter):
    def __init__(self, program: Program, mentions: Hints) -> None:
        super().__init__(program)
        self.definitions: list[Definition] = []
        self.decorated: list[Definition] = []
        """Functions under a home-made `@tool`, whose way to the server could not be followed."""
        self.endpoints = Endpoints()
        self.mounts: dict[int, tuple[Value, str]] = {}
        """For the id of a mounted server, its parent and its prefix."""
        self.too_deep: set[str] = set()
        self._by_source: dict[int, Definition] = {}
        self._wrappers: set[str] = set()
        self._new_wrappers: set[str] = set()
        self._mentions = self._sought = mentions
        self._pending: deque[Closure] = deque()
        self._made: dict[n.Function, Value] = {}
        self._runs: Counter[n.Function] = Counter()

    def run(self) -> None:
        for _ in range(_ROUNDS):
            for module in self.program.modules:
                if self._sought.in_file(module.file):
                    self._visit(module)
            if not self._new_wrappers:
                break
            self._sought = Hints(self._new_wrappers)
            self._wrappers |= self._new_wrappers
            self._new_wrappers = set()
        for lister in list(dict.fromkeys(self.endpoints.listers)):
            self._read_list(lister)

    def _visit(self, module: Module) -> None:
        try:
            reassigned = {id(each) for found in module.definitions.values() if found[1:] for each in found}
            for statement in module.statements:
                is_sought = self._sought.in_span(module.file, statement.span)
                is_due = is_sought or id(statement) in reassigned
                if (is_due and not statement.has_run) or (
                    is_sought and self._wrappers and not _holds_state(statement.node)
                ):
                    self.run_statement(statement, module)
            while self._pending:
                self.run_alone(self._pending.popleft())
        except RecursionError:
            self.too_deep.add(module.file.path)

    def _queue(self, closure: Closure) -> None:
        function = closure.function
        if self._runs[function] < _MAX_RUNS_OF_ONE_FUNCTION and self._sought.in_span(
            closure.place.file, function.span
        ):
            self._runs[function] += 1
            self._pending.append(closure)

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        if self._is_about_tools(closure):
            return True
        # The rest matters only if it builds a name, a description or a schema, and such helpers are shallow.
        helpers = sum(not self._is_about_tools(each.closure) for each in call.frame.stack() if each.closure)
        if helpers >= _MAX_HELPER_DEPTH or (closure.function.is_async and not closure.scope.parent):
            return False
        given = (*call.args, *call.keywords.values())
        is_constructor = closure.function.name in ("__init__", "constructor")
        if call.is_statement and not is_constructor and not closure.scope.parent:
            return any(isinstance(value, List | Record | Closure) for value in given)
        return True

    def enter(self, closure: Closure, call: Invocation) -> Value:
        given = (*call.args, *call.keywords.values(), closure.receiver)
        tells_nothing = all(
            value is None or (isinstance(value, Unknown) and value.args is None) for value in given
        )
        if not tells_nothing or closure.scope.parent or closure.scope.module.file.language == "python":
            return super().enter(closure, call)
        # A function that makes tools out of nothing makes the same ones for each of its callers.
        if closure.function not in self._made:
            before, result = len(self.definitions), super().enter(closure, call)
            if len(self.definitions) == before:
                return result
            self._made[closure.function] = result
        return self._made[closure.function]

    def _is_about_tools(self, closure: Closure) -> bool:
        function = closure.function
        return function.name in self._wrappers or self._mentions.in_span(
            closure.scope.module.file, function.span
        )

    def settle(self, node: n.If, frame: Frame) -> bool | None:
        settled = super().settle(node, frame)
        # A flag that is off by default can be turned on, and then its tools are served.
        is_flag = not (isinstance(node.test, n.Operation) and node.test.operator in ("==", "!=", "or", "in"))
        return None if is_flag and frame.depth == 0 else settled

    def function(self, node: n.Function, frame: Frame) -> Value:
        closure = Closure(node, frame.scope)
        self.decorate(closure, node.decorators, frame)
        self._queue(closure)
        return closure

    def define(self, node: n.Class, frame: Frame) -> Value:
        kind = super().define(node, frame)
        if isinstance(kind, Type):
            if frame.scope.parent is None:
                frame.scope.names.setdefault(node.name, kind)
            for function in node.methods:
                method = Closure(function, frame.scope, kind, kind)
                self.decorate(method, function.decorators, frame)
                self._queue(method)
            if shapes.is_tool_class(kind):
                self._add(shapes.read_class(kind, self), frame, node.line)
        return kind

    def decorate(self, target: Closure | Type, decorators: Sequence[n.Node], frame: Frame) -> None:
        for node in reversed(decorators):
            written = node.callee if isinstance(node, n.Call) else node
            name = written.name if isinstance(written, n.Name | n.Member) else ""
            if name == "wraps" and isinstance(node, n.Call) and isinstance(target, Closure):
                target.wraps = closure_in(self.evaluate(node.args[0], frame)) if node.args else None
                target.renamed = {} if target.wraps else {"__name__": UNKNOWN, "__doc__": UNKNOWN}
            elif "tool" in name.lower() or name in self._wrappers or self._is_alias(written, frame):
                self._apply(node, name, target, frame)

    def _is_alias(self, written: n.Node, frame: Frame) -> bool:
        value = self.evaluate(written, frame) if isinstance(written, n.Name) else None
        if isinstance(value, Closure):
            return self._mentions.in_span(value.place.file, value.function.span)
        return isinstance(value, Unknown) and value.name == "tool"

    def _apply(self, node: n.Node, name: str, target: Closure | Type, frame: Frame) -> None:
        before = len(self.definitions)
        call = Invocation(self.evaluate(node, frame), [target], {}, frame, getattr(node, "line", 0))
        self.invoke(call)
        is_named = any(known_text(found.name) for found in self.definitions[before:])
        if is_named or not _TOOL_DECORATOR.fullmatch(name) or not isinstance(target, Closure):
            return
        written = self.evaluate(node.callee if isinstance(node, n.Call) else node, frame)
        if isinstance(written, Unknown) and shapes.is_foreign(written):
            return
        args = self.items(node.args, frame).items[:1] if isinstance(node, n.Call) else []
        keywords = node.keywords if isinstance(node, n.Call) else ()
        options = {key or "**": self.evaluate(value, frame) for key, value in keywords}
        named = [value for value in args if isinstance(value, str) and " " not in value]
        found = from_function(target, call, {**(entries(args[0]) if args else {}), **options}, named, None)
        found.description, found.annotations = found.description or UNKNOWN, UNKNOWN
        self.decorated.append(found)

    def fields(self, node: n.Fields, frame: Frame) -> Value:
        record = super().fields(node, frame)
        if isinstance(record, Record):
            self._add(shapes.read_object(record, frame.place(node.line)), frame, node.line)
            self._pair(list(record.fields.values()))
        return record

    def on_assign(self, name: str, value: Value, frame: Frame, line: int) -> None:
        if frame.scope.parent is None and name != "default" and id(value) in self._by_source:
            self._by_source[id(value)].variable = name

    def leave(self, node: n.Return, frame: Frame) -> Value:
        super().leave(node, frame)
        if frame.language == "go" and frame.exits and isinstance(pair := frame.exits[-1].value, List):
            self._pair(pair.items)
        return UNKNOWN

    def invoke(self, call: Invocation) -> Value:
        if isinstance(call.callee, Closure):
            call.callee = shapes.overridden_registration(call.callee) or call.callee
        self._pair(call.args, call)
        self._note_endpoints(call)
        definition = read_registration(call)
        result = super().invoke(call)
        if definition:
            if not isinstance(definition.source, Record) or definition.source.place is None:
                definition.source = result
            self._add(definition, call.frame, call.line)
        return result

    def _add(self, definition: Definition | None, frame: Frame, line: int) -> None:
        if definition is None:
            return
        stack, definition.site = list(frame.stack()), frame.place(line)
        definition.branches, definition.root = frame.branches, stack[-1].closure or stack[-1].scope
        if frame.caller and definition.style == "object":
            self._move_to_caller(definition, stack)
        self.definitions.append(definition)
        if definition.source is not UNKNOWN:
            self._by_source[id(definition.source)] = definition
        if not isinstance(definition.name, str):
            self._note_wrappers(stack[-1])

    def _move_to_caller(self, definition: Definition, stack: Sequence[Frame]) -> None:
        """A tool made by a wrapper is shown where its name was handed over."""
        for frame in stack:
            if frame.caller and any(value is definition.name for value in frame.given):
                definition.place = frame.caller.place(frame.called_at)
                if frame.language == "go":
                    definition.handler = next(filter(_takes_context, frame.given), definition.handler)

    def _note_wrappers(self, frame: Frame) -> None:
        names = [frame.closure.function.name] if frame.closure else []
        scope = frame.scope.parent
        while scope and scope.function:
            names, scope = [*names, scope.function.name], scope.parent
        if frame.closure and frame.closure.owner:
            names.append(frame.closure.owner.node.name)
        self._new_wrappers |= {name for name in names if len(name) > 2 and name[:2] != "__"} - self._wrappers

    def _pair(self, values: Sequence[Value], call: Invocation | None = None) -> None:
        """A tool and a function that are handed over together belong together."""
        found = [self._by_source[id(value)] for value in values if id(value) in self._by_source]
        if len(found) != 1:
            return
        definition = found[0]
        if call and call.is_statement and call.path in ("?", "?()") and definition.annotations is None:
            # An option of unknown origin is applied to the tool.
            definition.annotations = UNKNOWN
        if definition.handler is None:
            definition.handler = next(filter(None, map(closure_in, reversed(values))), None)
        if call and call.name.lower() in ("addtool", "add_tool") and definition.server is None:
            is_function = isinstance(call.receiver, Unknown) and len(call.args) == 3
            server = call.args[0] if is_function else call.receiver
            self.definitions.append(replace(definition, server=server, branches=call.frame.branches))

    def _note_endpoints(self, call: Invocation) -> None:
        if not isinstance(call.callee, Unknown):
            return
        if call.name in ("mount", "import_server") and call.frame.language == "python":
            named = [value for value in call.args if isinstance(value, str)]
            servers = [
                value for value in (*call.args, call.keywords.get("server")) if not isinstance(value, str)
            ]
            prefix = call.argument(-1, "namespace", "prefix", default=named[0] if named else "")
            self.mounts[id(servers[0])] = call.receiver, known_text(prefix) or ""
            return
        subject = call.argument(0)
        request = subject.name if isinstance(subject, Unknown) else subject
        role = (
            request
            if call.name == "setRequestHandler"
            else call.name
            if call.callee.args is not None
            else None
        )
        lister = (
            call.args[-1]
            if role in ("list_tools", "ListToolsRequestSchema", "tools/list") and call.args
            else None
        )
        caller = (
            call.args[-1]
            if role in ("call_tool", "CallToolRequestSchema", "tools/call") and call.args
            else None
        )
        if closure := closure_in(call.keywords.get("on_list_tools", lister)):
            self.endpoints.listers.append(closure)
        if closure := closure_in(call.keywords.get("on_call_tool", caller)):
            self.endpoints.dispatchers.append(closure)

    def _read_list(self, lister: Closure) -> None:
        try:
            exits = self.run_alone(lister).exits
        except RecursionError:
            self.too_deep.add(lister.place.file.path)
            return
        for value, place in exits:
            tools = entries(value).get("tools", value)
            for item in tools.items if isinstance(tools, List) else ():
                found = self._by_source.get(id(item))
                if found is None and isinstance(item, Record) and "name" in item.fields:
                    found = shapes.from_fields(item, place)
                if found:
                    server = tools if isinstance(tools, List) and tools.is_complete else None
                    self.definitions.append(
                        replace(found, server=server, is_certain=True, branches=(), root=lister)
                    )


def _takes_context(value: Value) -> bool:
    slots = value.function.parameters if isinstance(value, Closure) else ()
    return bool(slots) and slots[0].type == n.Member(n.Name("context"), "Context")


def _holds_state(node: n.Node) -> bool:
    """Running such a statement again would make a second server or a second list."""
    return isinstance(node, n.Assign) and not isinstance(node.value, n.Function | n.Class)
