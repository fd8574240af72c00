"""Go through code without running it. A branch that cannot be settled is taken both ways."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from vibe_check.audit.source.resolver import library
from vibe_check.audit.source.resolver.classes import Classes
from vibe_check.audit.source.resolver.frames import Exit, Frame, Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Program
from vibe_check.audit.source.resolver.operators import operate
from vibe_check.audit.source.resolver.values import (
    EXCEPTION,
    MAX_ITEMS,
    UNKNOWN,
    Closure,
    List,
    Record,
    Type,
    Unknown,
    Value,
    concatenate,
    either,
    truth,
)
from vibe_check.audit.source.syntax import nodes as n


class Interpreter(Classes):
    """Subclasses watch by overriding `invoke` and the methods named after nodes."""

    def __init__(self, program: Program, loader: Lookup | None = None) -> None:
        super().__init__(program, loader)
        self._methods: dict[type[n.Node], Callable[[Any, Frame], Value]] = {
            n.Member: lambda node, frame: self.member(self.evaluate(node.base, frame), node.name, frame),
            n.Spread: lambda node, frame: self.evaluate(node.value, frame),
            n.Template: lambda node, frame: concatenate([self.evaluate(part, frame) for part in node.parts]),
            n.Items: lambda node, frame: self.items(node.items, frame),
            n.Index: self.index,
            n.Import: self.load,
            n.Call: self.call,
            n.Operation: self.operation,
            n.Fields: self.fields,
            n.Assign: self.assign,
            n.Block: self.block,
            n.If: self.choose,
            n.Loop: self.loop,
            n.Try: self.attempt,
            n.Return: self.leave,
            n.Raise: self.abandon,
            n.Continue: self.abandon,
            n.Function: self.function,
            n.Class: self.define,
        }

    def evaluate(self, node: n.Node, frame: Frame) -> Value:
        # The commonest nodes are spared a second call.
        if type(node) is n.Name:
            return self.find(node.name, frame.scope)
        if type(node) is n.Constant:
            return node.value
        return self._methods[type(node)](node, frame)

    def index(self, node: n.Index, frame: Frame) -> Value:
        return self.item(self.evaluate(node.base, frame), self.evaluate(node.key, frame), frame)

    def items(self, nodes: Sequence[n.Node], frame: Frame) -> List:
        result = List([])
        for node in nodes:
            value = self.evaluate(node, frame)
            if isinstance(node, n.Spread):
                spread = library.as_list(value)
                result.items += spread.items[: max(0, MAX_ITEMS - len(result.items))]
                result.is_complete &= spread.is_complete
            else:
                result.items.append(value)
        return result

    def fields(self, node: n.Fields, frame: Frame) -> Value:
        kind = self.evaluate(node.type, frame) if node.type else None
        record = Record({}, True, kind if isinstance(kind, (Type, Unknown)) else None, frame.place(node.line))
        for key_node, value_node in node.entries:
            value = self.evaluate(value_node, frame)
            if key_node is None:
                library.merge(record, value)
            elif isinstance(key := self.evaluate(key_node, frame), str):
                record.fields[key] = value
            else:
                record.is_complete = False
        return record

    def call(self, node: n.Call, frame: Frame, is_statement: bool = False) -> Value:
        callee = self.callee_of(node.callee, frame)
        args = self.items(node.args, frame)
        keywords: dict[str, Value] = {}
        for name, value_node in node.keywords:
            value = self.evaluate(value_node, frame)
            if name is None and isinstance(value, Record):
                keywords |= value.fields if value.is_complete else {"**": UNKNOWN} | value.fields
            else:
                keywords[name or "**"] = value
        given = args.items if args.is_complete or args.items else [UNKNOWN]
        frame.callee_exits = ()
        return self.invoke(Invocation(callee, given, keywords, frame, node.line, node.span, is_statement))

    def operation(self, node: n.Operation, frame: Frame) -> Value:
        return operate(node.operator, [self.evaluate(operand, frame) for operand in node.operands])

    def assign(self, node: n.Assign, frame: Frame) -> Value:
        value = self.evaluate(node.value, frame)
        self.bind(node.target, value, frame, node.line)
        return value

    def block(self, node: n.Block, frame: Frame) -> Value:
        value: Value = UNKNOWN
        for item in node.body:
            # In Rust, a block's last expression is its value.
            if type(item) is n.Call and not (item is node.body[-1] and frame.language == "rust"):
                value = self.call(item, frame, is_statement=True)
            else:
                value = self.evaluate(item, frame)
            if frame.ended_by:
                break
        return value

    def settle(self, node: n.If, frame: Frame) -> bool | None:
        return truth(self.evaluate(node.test, frame))

    def choose(self, node: n.If, frame: Frame) -> Value:
        settled = self.settle(node, frame)
        if settled is not None:
            return self.evaluate(node.then if settled else node.otherwise, frame)
        return self.fork(node, [node.then, node.otherwise], frame)

    def fork(self, where: n.Node, sides: Sequence[n.Node], frame: Frame) -> Value:
        """Take each side from the same start, and merge what those that carry on have assigned."""
        names, outer, branches = frame.scope.names, frame.overwritten, frame.branches
        survivors: list[tuple[Value, dict[str, Value]]] = []
        ended_by = None
        for position, side in enumerate(sides):
            if side is n.EMPTY and not frame.ended_by:
                survivors.append((UNKNOWN, {}))
                continue
            overwritten: dict[str, Value] = {}
            frame.overwritten, frame.branches = overwritten, (*branches, (id(where), position))
            value = self.take_side(side, position, frame)
            if not frame.ended_by:
                survivors.append((value, {name: names.get(name) for name in overwritten}))
            ended_by, frame.ended_by = frame.ended_by, None
            for name, old in overwritten.items():
                names[name] = old
                if old is None:
                    del names[name]
        frame.overwritten, frame.branches = outer, branches
        if not survivors:
            frame.ended_by = ended_by
            return UNKNOWN
        return self._merge(survivors, frame)

    def take_side(self, side: n.Node, position: int, frame: Frame) -> Value:
        return self.evaluate(side, frame)

    def _merge(self, sides: Sequence[tuple[Value, dict[str, Value]]], frame: Frame) -> Value:
        """Each side is its value, and what it has assigned."""
        changed: dict[str, Value] = {}
        results = []
        for result, assigned in sides:
            changed |= assigned
            results.append(result)
        for name in changed:
            before = frame.scope.names.get(name)
            values = [assigned.get(name, before) for _, assigned in sides]
            self.bind_name(name, reduce(either, values), frame)
        return reduce(either, results)

    def loop(self, node: n.Loop, frame: Frame) -> Value:
        return self.loop_over(node, self.evaluate(node.over, frame), frame)

    def loop_over(self, node: n.Loop, over: Value, frame: Frame) -> Value:
        items = (
            List(list(over.fields), over.is_complete) if isinstance(over, Record) else library.as_list(over)
        )
        result = List([], items.is_complete and bool(items.items))
        for item in list(items.items) or [UNKNOWN]:
            self.bind(node.target, item, frame)
            if item is UNKNOWN and isinstance(node.body, n.Block):
                value = self.fork(node, [node.body, n.EMPTY], frame)
            else:
                value = self.evaluate(node.body, frame)
            result.items += library.as_list(value).items if isinstance(node.body, n.Spread) else [value]
            if isinstance(frame.ended_by, n.Continue):
                frame.ended_by = None
            frame.budget.steps -= 1
            if frame.ended_by or frame.budget.steps < 0:
                return List(result.items, False)
        return result

    def attempt(self, node: n.Try, frame: Frame) -> Value:
        self.evaluate(node.body, frame)
        ended_by, frame.ended_by = frame.ended_by, None
        if node.catches:
            handlers = [
                n.Block([n.Assign(n.Name(catch.name or "_"), n.Name(EXCEPTION)), catch.body])
                for catch in node.catches
            ]
            self.recover(node, [n.Raise() if ended_by else n.EMPTY, *handlers], frame)
            ended_by, frame.ended_by = frame.ended_by, None
        self.evaluate(node.after, frame)
        frame.ended_by = frame.ended_by or ended_by
        return UNKNOWN

    def recover(self, node: n.Try, sides: Sequence[n.Node], frame: Frame) -> None:
        self.fork(node, sides, frame)

    def leave(self, node: n.Return, frame: Frame) -> Value:
        value = self.evaluate(node.value, frame)
        passed_on = frame.callee_exits if isinstance(node.value, n.Call) else ()
        if len(passed_on) > 1:
            frame.exits += passed_on[:MAX_ITEMS]
        elif not frame.ended_by:
            frame.exits.append(Exit(value, frame.place(node.line)))
        frame.ended_by = node
        return UNKNOWN

    def abandon(self, node: n.Raise | n.Continue, frame: Frame) -> Value:
        frame.ended_by = node
        return UNKNOWN

    def function(self, node: n.Function, frame: Frame) -> Value:
        closure = Closure(node, frame.scope)
        self.decorate(closure, node.decorators, frame)
        return closure

    def decorate(self, target: Closure | Type, decorators: Sequence[n.Node], frame: Frame) -> None:
        """A decorated name goes on meaning the plain function."""

    def define(self, node: n.Class, frame: Frame) -> Value:
        kind = Type(node, frame.scope, [self.evaluate(base, frame) for base in node.bases])
        if node.is_enum:
            kind.constants = {slot.name: self.evaluate(slot.default or n.NULL, frame) for slot in node.fields}
        self.decorate(kind, node.decorators, frame)
        return kind
