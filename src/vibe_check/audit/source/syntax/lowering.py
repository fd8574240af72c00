"""What the lowerings share. Each handles a tree-sitter node type in a method `_TYPE`."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import ClassVar

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n

_COMMENTS = frozenset({"comment", "line_comment", "block_comment", "line_continuation"})
_ESCAPE = re.compile(
    r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|x([0-9a-fA-F]{2})|(\r?\n|.))"
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\r\n": "", **{same: same for same in "\\'\"`$/"}}
_OPERATORS = {"||": "or", "??": "or", "&&": "and", "===": "==", "!==": "!=", "is": "==", "is not": "!="}
_KEYWORDS = {"true": True, "false": False, "none": None, "null": None, "nil": None, "undefined": None}


class Lowering:
    NAMES: ClassVar[frozenset[str]] = frozenset()
    BLOCKS: ClassVar[frozenset[str]] = frozenset()
    LISTS: ClassVar[frozenset[str]] = frozenset()
    NUMBERS: ClassVar[frozenset[str]] = frozenset()
    TRANSPARENT: ClassVar[frozenset[str]] = frozenset()
    """Types that mean no more than their first child."""
    IGNORED: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, data: bytes, first_line: int = 1) -> None:
        self.data = data
        self.first_line = first_line
        self._methods: dict[int, Callable[[Syntax], n.Node]] = {}
        self._names: dict[bytes, n.Name] = {}

    def lower(self, node: Syntax | None) -> n.Node:
        if node is None:
            return n.EMPTY
        method = self._methods.get(node.kind_id)
        if method is None:
            method = self._methods[node.kind_id] = self._method_for(node.type)
        return method(node)

    def _method_for(self, kind: str) -> Callable[[Syntax], n.Node]:
        if kind in _KEYWORDS:
            return lambda _: n.Constant(_KEYWORDS[kind])
        groups: list[tuple[frozenset[str], Callable[[Syntax], n.Node]]] = [
            (self.NAMES, self.name),
            (self.BLOCKS, self.block),
            (self.LISTS, lambda node: n.Items(self.each(node))),
            (self.NUMBERS, self.number),
            (self.TRANSPARENT, lambda node: self.lower(first_child(node))),
            (self.IGNORED, lambda _: n.EMPTY),
        ]
        for kinds, method in groups:
            if kind in kinds:
                return method
        return getattr(self, f"_{kind}", lambda node: n.Operation("", self.each(node)))

    def name(self, node: Syntax) -> n.Name:
        """A file has few names and many uses of them, which share one node."""
        written = self.data[node.start_byte : node.end_byte]
        name = self._names.get(written)
        if name is None:
            name = self._names[written] = n.Name(written.decode(errors="replace"))
        return name

    def part(self, node: Syntax, name: str) -> n.Node:
        return self.lower(node.child_by_field_name(name))

    def optional(self, node: Syntax, name: str) -> n.Node | None:
        child = node.child_by_field_name(name)
        return None if child is None else self.lower(child)

    def each(self, node: Syntax | None) -> list[n.Node]:
        return [self.lower(child) for child in node.named_children if not child.is_extra] if node else []

    def block(self, node: Syntax | None) -> n.Block:
        return n.Block([item for item in self.each(node) if item is not n.EMPTY])

    def text(self, node: Syntax | None) -> str:
        return "" if node is None else self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def word(self, node: Syntax, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def line(self, node: Syntax) -> int:
        return node.start_point[0] + self.first_line

    def number(self, node: Syntax) -> n.Node:
        try:
            value = float(self.text(node))
        except ValueError:
            return n.UNREADABLE
        return n.Constant(int(value) if value.is_integer() else value)

    def binary(self, node: Syntax) -> n.Node:
        # A long chain of `+` leans left, and recursion would overflow on it.
        operator, operands = self.word(node, "operator"), []
        left: Syntax | None = node
        while left is not None and left.type == node.type and self.word(left, "operator") == operator:
            operands.append(self.part(left, "right"))
            left = left.child_by_field_name("left")
        return operation(operator, [self.lower(left), *reversed(operands)])

    def update(self, node: Syntax) -> n.Node:
        target = self.part(node, "left")
        value = operation(self.word(node, "operator")[:-1], [target, self.part(node, "right")])
        return n.Assign(target, value, self.line(node))

    def _continue_statement(self, node: Syntax) -> n.Node:
        return n.Continue()

    def call(self, node: Syntax, callee: n.Node, args: Sequence[n.Node]) -> n.Call:
        return n.Call(callee, args, (), self.line(node), node.byte_range)

    def catch(self, node: Syntax, name: str | None, catches_all: bool, body: Syntax | None) -> n.Catch:
        inside = [*node.children, *(body.children if body else ())]
        has_comment = any(child.type in _COMMENTS for child in inside)
        return n.Catch(name, catches_all, self.block(body), self.line(node), has_comment)


def children(node: Syntax | None) -> list[Syntax]:
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def first_child(node: Syntax | None) -> Syntax | None:
    child = node.named_child(0) if node is not None and node.named_child_count else None
    return next(iter(children(node)), None) if child is not None and child.is_extra else child


def child_of_type(node: Syntax | None, kind: str) -> Syntax | None:
    return next((child for child in children(node) if child.type == kind), None)


def operation(operator: str, operands: Sequence[n.Node]) -> n.Node:
    return n.Operation(_OPERATORS.get(operator, operator), operands)


def switch(subject: n.Node, cases: Iterable[tuple[Sequence[n.Node], n.Node]]) -> n.Node:
    """Each case is its labels and its body; one without labels is the default."""
    cases = list(cases)
    default = next((body for labels, body in cases if not labels), n.EMPTY)
    held = n.Name("<subject>")

    def prepend(otherwise: n.Node, case: tuple[Sequence[n.Node], n.Node]) -> n.Node:
        test = n.Operation("or", [n.Operation("==", [held, label]) for label in case[0]])
        return n.If(test, case[1], otherwise)

    chain = reduce(prepend, reversed([case for case in cases if case[0]]), default)
    return n.Block([n.Assign(held, subject), chain])


def unescape(text: str) -> str:
    return _ESCAPE.sub(_unescaped, text) if "\\" in text else text


def _unescaped(match: re.Match[str]) -> str:
    if match[5] is not None:
        return _ESCAPED.get(match[5], match[0])
    code = int(match[match.lastindex or 0], 16)
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
