"""Calls: into the audited code, to the standard library, or out to something unknown."""

from collections.abc import Sequence
from functools import reduce

from vibe_check.audit.source.resolver import library
from vibe_check.audit.source.resolver.frames import Budget, Frame, Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import (
    UNKNOWN,
    Closure,
    List,
    Record,
    Scope,
    Type,
    Unknown,
    Value,
    either,
    is_tainted,
)
from vibe_check.audit.source.syntax import nodes as n

_STEPS_PER_CONSTRUCTOR = 10


class Calls(Lookup):
    max_depth = 10

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        return True

    def on_assign(self, name: str, value: Value, frame: Frame, line: int) -> None:
        """For subclasses to watch."""

    def on_limit(self, call: Invocation) -> None:
        """For subclasses to watch: a call is not gone into, for its depth or for the work done so far."""

    def invoke(self, call: Invocation) -> Value:
        callee = call.callee
        if isinstance(callee, Closure):
            if self._may_enter(callee, call) and self.should_enter(callee, call):
                return self.enter(callee, call)
            return Unknown("?()", callee.function.name, None, call.args, call.keywords)
        if isinstance(callee, Type):
            return self._instantiate(callee, call)
        if not isinstance(callee, Unknown):
            return UNKNOWN
        if callee.path == "super" and (inherited := self._inherited("constructor", call.frame)):
            return self.invoke(call.of(inherited, *call.args))
        return library.result_of(call, callee, self)

    def _may_enter(self, closure: Closure, call: Invocation) -> bool:
        call.frame.budget.steps -= 1
        if call.frame.budget.steps < 0 or call.frame.depth >= self.max_depth:
            self.on_limit(call)
            return False
        frame: Frame | None = call.frame
        while frame and not (frame.closure and frame.closure.function is closure.function):
            frame = frame.caller
        return frame is None

    def enter(self, closure: Closure, call: Invocation) -> Value:
        caller = call.frame
        frame = self.frame_for(closure)
        frame.budget, frame.caller, frame.called_at = caller.budget, caller, call.line
        frame.depth, frame.branches = caller.depth + 1, caller.branches
        frame.given = [*call.args, *call.keywords.values()]
        self._bind_arguments(closure.function.parameters, call, frame)
        self.run_body(closure.function.body, frame)
        caller.callee_exits = frame.exits
        return (
            reduce(self.either_result, [exit.value for exit in frame.exits]) if frame.exits else frame.yielded
        )

    def run_body(self, body: n.Node, frame: Frame) -> None:
        self.evaluate(body, frame)

    def either_result(self, first: Value, second: Value) -> Value:
        return either(first, second)

    def frame_for(self, closure: Closure) -> Frame:
        scope, function = Scope(closure.scope.module, closure.scope, {}, closure.function), closure.function
        receiver = closure.receiver
        if function.owner:
            owner = scope.names["Self"] = self.find(function.owner, closure.scope)
            receiver = receiver or owner
        if function.receiver:
            if isinstance(receiver, Type) and function.receiver != "cls":
                receiver = self.loader.specimen(receiver)
            scope.names[function.receiver] = receiver or UNKNOWN
        return Frame(scope, closure=closure)

    def run_alone(self, closure: Closure, budget: Budget | None = None) -> Frame:
        """Go through a function without knowing who calls it."""
        frame = self.frame_for(closure)
        frame.budget = budget or frame.budget
        for slot in closure.function.parameters:
            self.bind_slot(slot, self.blank(slot, closure.scope), frame)
        self.evaluate(closure.function.body, frame)
        return frame

    def _bind_arguments(self, slots: Sequence[n.Slot], call: Invocation, frame: Frame) -> None:
        args, keywords = list(call.args), dict(call.keywords)
        for slot in slots:
            value: Value
            if slot.rest == "*":
                value, args = List(args), []
            elif slot.rest:
                value = Record(keywords, "**" not in keywords)
            elif args or slot.name in keywords:
                value = args.pop(0) if args else keywords.pop(slot.name)
            elif "**" in keywords:
                value = self.item(keywords["**"], slot.name, frame)
            else:
                value = self.evaluate(slot.default, frame) if slot.default else None
            if isinstance(value, Unknown) and not value.origin and slot.type and value.path.startswith("?"):
                typed = self.blank(slot, frame.scope)
                value = typed if isinstance(typed, Record) else value
            self.bind_slot(slot, value, frame)

    def bind_slot(self, slot: n.Slot, value: Value, frame: Frame) -> None:
        if slot.pattern:
            self.bind(slot.pattern, value, frame)
        else:
            frame.scope.names[slot.name] = value
        if "field" in slot.tags and isinstance(this := frame.scope.names.get("this"), Record):
            this.fields[slot.name] = value

    def bind_name(self, name: str, value: Value, frame: Frame, line: int = 0) -> None:
        if frame.overwritten is not None:
            frame.overwritten.setdefault(name, frame.scope.names.get(name))
        frame.scope.names[name] = value
        self.on_assign(name, value, frame, line)

    def bind(self, target: n.Node, value: Value, frame: Frame, line: int = 0) -> None:
        if isinstance(target, n.Name):
            self.bind_name(target.name, value, frame, line)
            return
        match target:
            case n.Member(base, name):
                _store(self.evaluate(base, frame), name, value, frame)
            case n.Index(base, key):
                _store(self.evaluate(base, frame), self.evaluate(key, frame), value, frame)
            case n.Items(items):
                for position, item in enumerate(items):
                    self.bind(item, self.item(value, position, frame), frame)
            case n.Fields(entries):
                for key_node, item in entries:
                    part = self._part(value, self.evaluate(key_node, frame), frame) if key_node else value
                    self.bind(item, part, frame)
            case n.Operation("or", [inner, default]):
                self.bind(inner, library.first_of(value, self.evaluate(default, frame)), frame)

    def _part(self, value: Value, key: Value, frame: Frame) -> Value:
        """In `const { exec } = require("child_process")`, the key names a member."""
        if isinstance(value, Unknown) and not value.origin and isinstance(key, str):
            return self.member(value, key, frame)
        return self.item(value, key, frame)

    def _instantiate(self, kind: Type, call: Invocation) -> Value:
        record = Record({}, False, kind, call.place)
        if constructor := self._constructor(kind, record):
            self.invoke(Invocation(constructor, call.args, call.keywords, call.frame, call.line))
        elif kind.node.is_enum:
            return UNKNOWN
        elif is_tainted(call.keywords.get("**")):
            names = (slot.name for owner in kind.lineage() for slot in owner.node.fields)
            record.fields.update({name: self.item(call.keywords["**"], name, call.frame) for name in names})
        else:
            record.fields.update(zip((slot.name for slot in kind.node.fields), call.args, strict=False))
            record.fields.update(call.keywords)
        return record

    def _constructor(self, kind: Type, record: Record) -> Closure | None:
        name = "__init__" if kind.scope.module.file.language == "python" else "constructor"
        return self.method(kind.lineage(), name, record)

    def specimen(self, kind: Type) -> Record:
        if kind.specimen is None:
            kind.specimen = Record({}, False, kind)
            if constructor := self._constructor(kind, kind.specimen):
                self.run_alone(constructor, Budget(_STEPS_PER_CONSTRUCTOR))
        return kind.specimen

    def _inherited(self, name: str, frame: Frame) -> Closure | None:
        method = frame.closure
        if method is None or method.owner is None:
            return None
        return self.method(method.owner.lineage()[1:], name, method.receiver)

    def callee_of(self, node: n.Node, frame: Frame) -> Value:
        if not isinstance(node, n.Member):
            return self.evaluate(node, frame)
        base = self.evaluate(node.base, frame)
        if isinstance(base, Unknown) and base.path in ("super", "super()"):
            inherited = self._inherited(node.name, frame)
            return inherited or Unknown(f"?.{node.name}", node.name, frame.closure and frame.closure.receiver)
        return self.member(base, node.name, frame, is_called=True)


def _is_any_argument(value: Value) -> bool:
    return isinstance(value, Unknown) and value.origin is not None and value.origin.parameter is None


def _store(holder: Value, key: Value, value: Value, frame: Frame) -> None:
    if isinstance(holder, Record) and isinstance(key, str):
        # A default that is set on some condition does not do away with an argument.
        if frame.overwritten is None or is_tainted(value) or not is_tainted(holder.fields.get(key)):
            holder.fields[key] = value
    elif isinstance(holder, Record) and _is_any_argument(key) and _is_any_argument(value):
        library.merge(holder, value)
    elif isinstance(holder, Record | List):
        holder.is_complete = False
    elif isinstance(holder, Closure) and key in ("__name__", "__doc__"):
        holder.renamed = {**holder.renamed, str(key): value}
