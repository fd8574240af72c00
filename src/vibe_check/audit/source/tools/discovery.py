"""Collect every definition of a tool that the search comes across."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.modules import Program
from vibe_check.audit.source.resolver.subtypes import implementations
from vibe_check.audit.source.resolver.values import (
    UNKNOWN,
    Closure,
    List,
    Record,
    Text,
    Type,
    Unknown,
    Value,
    entries,
    known_text,
)
from vibe_check.audit.source.syntax import CLASS_BASED
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools import annotated, shapes
from vibe_check.audit.source.tools.hints import Hints
from vibe_check.audit.source.tools.model import Definition, closure_in
from vibe_check.audit.source.tools.registrations import SDK_METHODS, from_function, read_registration
from vibe_check.audit.source.tools.search import Search
from vibe_check.audit.source.tools.wiring import Wiring

_TOOL_DECORATOR = re.compile(r"(?:\w+_)?tool|Tool")


class Discovery(Search):
    def __init__(self, program: Program, mentions: Hints) -> None:
        super().__init__(program, mentions)
        self.definitions: list[Definition] = []
        self.decorated: list[Definition] = []
        """Functions under a home-made `@tool`, whose way to the server could not be followed."""
        self.entries: dict[str, Definition] = {}
        """Nameless objects that look like tools, by the key that holds them."""
        self.wiring = Wiring()
        self._by_source: dict[int, Definition] = {}
        self._inherited_by_each: list[Closure] = []

    def count_definitions(self) -> int:
        return len(self.definitions)

    def run(self) -> None:
        super().run()
        for method in {it.function: it for it in self._inherited_by_each}.values():
            for kind in implementations(method.owner, self) if method.owner else ():
                self.run_guarded(replace(method, receiver=kind))
        self._try_default_prefixes()
        for lister in list(dict.fromkeys(self.wiring.listers)):
            self._read_list(lister)

    def _try_default_prefixes(self) -> None:
        """`create_server(prefix="")` names its tools by that default, unless a caller gives another."""
        named = {found.site for found in self.definitions if known_text(found.name)}
        partly = (it for it in self.definitions if isinstance(it.name, Text) and it.site not in named)
        roots = {it.root.function: it.root for it in partly if isinstance(it.root, Closure)}
        for root in roots.values():
            slots = root.function.parameters
            given = [it.default.value if _is_text(it.default) else self.blank(it, root.scope) for it in slots]
            if any(isinstance(value, str) for value in given):
                self.enter(root, Invocation(root, given, {}, Frame(root.scope)))

    def function(self, node: n.Function, frame: Frame) -> Value:
        closure = Closure(node, frame.scope)
        self.decorate(closure, node.decorators, frame)
        self._queue(closure)
        if node.name == "call_tool" and frame.language == "rust":
            self.wiring.dispatchers.append(closure)
        return closure

    def define(self, node: n.Class, frame: Frame) -> Value:
        kind = super().define(node, frame)
        if isinstance(kind, Type):
            if frame.scope.parent is None:
                frame.scope.names.setdefault(node.name, kind)
            if frame.language in CLASS_BASED:
                self._read_members(kind, frame)
            for function in node.methods:
                method = Closure(function, frame.scope, kind, kind)
                self.decorate(method, function.decorators, frame)
                self._queue(method)
            if shapes.is_tool_class(kind):
                self._add(shapes.read_class(kind, self), frame, node.line)
        return kind

    def _read_members(self, kind: Type, frame: Frame) -> None:
        """In Java and C#, all code is in a class, and a class may be in several files."""
        node, module = kind.node, frame.scope.module
        for other in self.program.declaring(module, node.name) if node.is_partial else ():
            part = self.find(node.name, other.scope)
            if isinstance(part, Type) and part.node.is_partial and other is not module:
                kind.bases = [*kind.bases, part]
        for slot in node.fields:
            if self._sought.in_span(module.file, slot.span):
                self.member(kind if "static" in slot.tags else self.specimen(kind), slot.name, frame)
        for function in node.methods:
            if not self._sought.in_span(module.file, function.span):
                continue
            method = Closure(function, frame.scope, kind, kind)
            if found := annotated.read_method(method, self):
                if found.is_certain:
                    self._add(found, frame, function.line)
                else:
                    self.decorated.append(replace(found, is_certain=True))
                self._handlers.add(function)
            elif node.is_abstract:
                self._inherited_by_each.append(method)

    def decorate(self, target: Closure | Type, decorators: Sequence[n.Node], frame: Frame) -> None:
        if frame.language in CLASS_BASED:
            return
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

    def either_result(self, first: Value, second: Value) -> Value:
        """A wrapper may hand back the SDK's decorator, or a stand-in for when the SDK is missing."""
        return next(filter(_is_sdk_decorator, (first, second)), None) or super().either_result(first, second)

    def fields(self, node: n.Fields, frame: Frame) -> Value:
        record = super().fields(node, frame)
        if isinstance(record, Record):
            self._read_record(record, frame, node.line)
        return record

    def _read_record(self, record: Record, frame: Frame, line: int) -> None:
        self._add(shapes.read_object(record, frame.place(line)), frame, line)
        self._pair(list(record.fields.values()))
        for key, value in record.fields.items():
            if isinstance(value, Record) and (found := shapes.read_entry(key, value)):
                self.entries[key] = found

    def on_assign(self, name: str, value: Value, frame: Frame, line: int) -> None:
        if frame.scope.parent is None and name != "default" and id(value) in self._by_source:
            self._by_source[id(value)].variable = name
        is_alias = isinstance(value, Unknown) and value.name in SDK_METHODS and value.args is None
        if is_alias and name not in self._wrappers and name not in SDK_METHODS:
            self._new_wrappers[name] = None

    def leave(self, node: n.Return, frame: Frame) -> Value:
        super().leave(node, frame)
        value = frame.exits[-1].value if frame.exits else None
        if frame.language == "go" and isinstance(value, List):
            self._pair(value.items)
        elif frame.language == "python" and frame.caller is None and _is_sdk_decorator(value):
            self._note_wrappers(frame)
        return UNKNOWN

    def invoke(self, call: Invocation) -> Value:
        if isinstance(call.callee, Closure):
            call.direct_to(shapes.overridden_registration(call.callee) or call.callee)
        elif call.receiver is not None and "tool" in call.name.lower() and call.name not in SDK_METHODS:
            # A wrapper that is called on an object of unknown type is known by its name.
            call.direct_to(self._wrappers.get(call.name) or call.callee)
        self._pair(call.args, call)
        self.wiring.see(call)
        definition = read_registration(call) or annotated.read_created(call, self)
        result = super().invoke(call)
        is_from_library = call.frame.language in CLASS_BASED and isinstance(call.callee, Unknown)
        if (
            is_from_library
            and isinstance(result, Record)
            and result is not call.receiver
            and id(result) not in self._by_source
        ):
            self._read_record(result, call.frame, call.line)
        if is_from_library and isinstance(call.receiver, Record) and call.argument(0) == "inputSchema":
            self._read_record(call.receiver, call.frame, call.line)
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
        definition.calls = tuple(each.called_at for each in stack)
        makers = (each.closure.owner for each in stack if each.closure and each.closure.owner)
        definition.maker = definition.maker or next(
            filter(shapes.is_tool_class, reversed(list(makers))), None
        )
        if frame.caller and definition.style == "object":
            self._move_to_caller(definition, stack)
        self.definitions.append(definition)
        if isinstance(definition.handler, Closure) and definition.handler.function.is_async:
            self._handlers.add(definition.handler.function)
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

    def _read_list(self, lister: Closure) -> None:
        for value, place in self.run_guarded(lister):
            tools = entries(value).get("tools", entries(value).get("Tools", value))
            for item in tools.items if isinstance(tools, List) else ():
                found = self._by_source.get(id(item))
                if found is None and isinstance(item, Record) and item.fields.keys() & {"name", "Name"}:
                    found = shapes.from_fields(item, place)
                if found:
                    server = tools if isinstance(tools, List) and tools.is_complete else None
                    self.definitions.append(
                        replace(found, server=server, is_certain=True, branches=(), root=lister)
                    )


def _is_sdk_decorator(value: Value) -> bool:
    return isinstance(value, Unknown) and value.name == "tool" and not shapes.is_foreign(value)


def _is_text(node: n.Node | None) -> TypeGuard[n.Constant]:
    return isinstance(node, n.Constant) and isinstance(node.value, str)


def _takes_context(value: Value) -> bool:
    slots = value.function.parameters if isinstance(value, Closure) else ()
    return bool(slots) and slots[0].type == n.Member(n.Name("context"), "Context")
