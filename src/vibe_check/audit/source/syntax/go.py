"""Lower Go. A returned error becomes a `Raise`, and the `err` and `ok` beside a value are dropped."""

import re
from collections.abc import Sequence

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.lowering import (
    Lowering,
    child_of_type,
    children,
    first_child,
    switch,
    unescape,
)

_TAG = re.compile(r'(\w+):"((?:[^"\\]|\\.)*)"')
_STATUS = re.compile(r"_|ok|nil|exists|found|\w*[eE]rr")
_TYPE_NAME = re.compile(r"\w+")


class GoLowering(Lowering):
    NAMES = frozenset({"identifier", "type_identifier", "field_identifier", "package_identifier"})
    BLOCKS = frozenset(
        {"block", "statement_list", "var_declaration", "const_declaration", "type_declaration"}
        | {"import_declaration", "import_spec_list", "var_spec_list"}
    )
    NUMBERS = frozenset({"int_literal", "float_literal"})
    TRANSPARENT = frozenset(
        {"expression_statement", "parenthesized_expression", "literal_element", "pointer_type"}
        | {"type_assertion_expression", "generic_type", "go_statement", "defer_statement"}
        | {"type_instantiation_expression", "slice_expression", "type_elem"}
    )
    IGNORED = frozenset({"package_clause", "empty_statement"})

    _binary_expression = Lowering.binary

    def _interpreted_string_literal(self, node: Syntax) -> n.Node:
        return n.Constant(unescape(self.text(node)[1:-1]))

    def _raw_string_literal(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(node)[1:-1])

    def _selector_expression(self, node: Syntax) -> n.Node:
        return n.Member(self.part(node, "operand"), self.word(node, "field"))

    def _qualified_type(self, node: Syntax) -> n.Node:
        return n.Member(self.part(node, "package"), self.word(node, "name"))

    def _slice_type(self, node: Syntax) -> n.Node:
        return n.Index(n.Name("list"), self.part(node, "element"))

    _array_type = _implicit_length_array_type = _slice_type

    def _map_type(self, node: Syntax) -> n.Node:
        return n.Name("dict")

    def _index_expression(self, node: Syntax) -> n.Node:
        return n.Index(self.part(node, "operand"), self.part(node, "index"))

    def _variadic_argument(self, node: Syntax) -> n.Node:
        return n.Spread(self.lower(first_child(node)))

    def _unary_expression(self, node: Syntax) -> n.Node:
        operator, operand = self.word(node, "operator"), self.part(node, "operand")
        return operand if operator in "&*" else n.Operation("not" if operator == "!" else "", [operand])

    def _call_expression(self, node: Syntax) -> n.Node:
        callee = self.part(node, "function")
        if types := node.child_by_field_name("type_arguments"):
            callee = n.Index(callee, self.lower(first_child(types)))
        return self.call(node, callee, self.each(node.child_by_field_name("arguments")))

    def _type_conversion_expression(self, node: Syntax) -> n.Node:
        # The grammar cannot tell `F[T](x)` from a conversion.
        kind, operand = node.child_by_field_name("type"), self.part(node, "operand")
        return (
            self.call(node, self.lower(kind), [operand]) if kind and kind.type == "generic_type" else operand
        )

    def _composite_literal(self, node: Syntax) -> n.Node:
        return self.literal(node.child_by_field_name("type"), node.child_by_field_name("body") or node)

    def literal(self, kind: Syntax | None, body: Syntax) -> n.Node:
        """`kind` is handed down, because the elements of a slice or map may leave their type out."""
        inner = kind and (kind.child_by_field_name("element") or kind.child_by_field_name("value"))

        def element(node: Syntax) -> n.Node:
            value = first_child(node)
            return self.literal(inner, value) if value and value.type == "literal_value" else self.lower(node)

        is_map = kind is not None and kind.type == "map_type"
        elements = children(body)
        if (inner and not is_map) or any(item.type != "keyed_element" for item in elements):
            return n.Items([element(item) for item in elements])
        entries = [
            (self.lower(pair[0]) if is_map else n.Constant(self.text(pair[0])), element(pair[-1]))
            for pair in map(children, elements)
        ]
        return n.Fields(entries, None if is_map or kind is None else self.lower(kind), self.line(body))

    def _assignment_statement(self, node: Syntax) -> n.Node:
        targets, values = (children(node.child_by_field_name(side)) for side in ("left", "right"))
        if self.word(node, "operator") == "+=" and targets and values:
            total = n.Operation("+", [self.lower(targets[0]), self.lower(values[0])])
            return n.Assign(self.lower(targets[0]), total, self.line(node))
        return self.assign(node, targets, values)

    _short_var_declaration = _assignment_statement

    def _var_spec(self, node: Syntax) -> n.Node:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        if values := children(node.child_by_field_name("value")):
            return self.assign(node, names, values)
        is_list = self.word(node, "type").startswith("[]")
        return n.Block(
            [n.Assign(self.lower(name), n.Items(()) if is_list else n.UNREADABLE) for name in names]
        )

    _const_spec = _var_spec

    def assign(self, node: Syntax, targets: list[Syntax], values: list[Syntax]) -> n.Node:
        if len(values) != 1:
            pairs = zip(targets, values, strict=False)
            return n.Block([n.Assign(self.lower(a), self.lower(b), self.line(node)) for a, b in pairs])
        kept = self.without_status(targets)
        statuses = [n.Assign(self.lower(target), n.UNREADABLE) for target in targets[len(kept) :]]
        target = kept[0] if len(kept) == 1 else n.Items(kept)
        return n.Block([n.Assign(target, self.lower(values[0]), self.line(node)), *statuses])

    def without_status(self, nodes: list[Syntax]) -> list[n.Node]:
        while len(nodes) > 1 and _STATUS.fullmatch(self.text(nodes[-1])):
            nodes = nodes[:-1]
        return [self.lower(node) for node in nodes]

    def _return_statement(self, node: Syntax) -> n.Node:
        values = children(first_child(node))
        if len(values) > 1 and self.text(values[0]) in ("nil", '""', "zero") and values[-1].type != "nil":
            return n.Raise()
        kept = self.without_status(values) or [n.UNREADABLE]
        return n.Return(kept[0] if len(kept) == 1 else n.Items(kept), self.line(node))

    def _if_statement(self, node: Syntax) -> n.Node:
        choice = n.If(*(self.part(node, name) for name in ("condition", "consequence", "alternative")))
        return n.Block([self.part(node, "initializer"), choice])

    def _expression_switch_statement(self, node: Syntax) -> n.Node:
        cases = [
            (
                self.each(case.child_by_field_name("value")) if case.type != "type_case" else [n.UNREADABLE],
                self.lower(child_of_type(case, "statement_list")),
            )
            for case in children(node)
            if case.type.endswith("_case")
        ]
        return switch(self.optional(node, "value") or n.Constant(True), cases)

    _type_switch_statement = _expression_switch_statement

    def _for_statement(self, node: Syntax) -> n.Node:
        clause, body = child_of_type(node, "range_clause"), self.part(node, "body")
        if clause is None:
            return n.If(n.UNREADABLE, body, n.EMPTY)
        pairs = self.call(node, n.Name("enumerate"), [self.part(clause, "right")])
        return n.Loop(n.Items(self.each(clause.child_by_field_name("left"))), pairs, body)

    def _import_spec(self, node: Syntax) -> n.Node:
        path = self.word(node, "path")[1:-1]
        name = self.word(node, "name") or re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
        return n.Import(path, "*") if name == "." else n.Assign(n.Name(name), n.Import(path))

    def _func_literal(self, node: Syntax) -> n.Function:
        function = n.Function(
            self.word(node, "name"),
            self.line(node),
            node.byte_range,
            lambda: self.slots(node.child_by_field_name("parameters")),
            lambda: self.part(node, "body"),
        )
        if receiver := first_child(node.child_by_field_name("receiver")):
            owner = _TYPE_NAME.search(self.word(receiver, "type"))
            function.receiver, function.owner = self.word(receiver, "name") or "_", owner[0] if owner else ""
        return function

    def _function_declaration(self, node: Syntax) -> n.Node:
        function = self._func_literal(node)
        name = f"{function.owner}.{function.name}" if function.owner else function.name
        return n.Assign(n.Name(name), function)

    _method_declaration = _function_declaration

    def slots(self, declarations: Syntax | None) -> Sequence[n.Slot]:
        slots = []
        for node in children(declarations):
            tag = self.optional(node, "tag")
            tags = dict(_TAG.findall(str(tag.value))) if isinstance(tag, n.Constant) else {}
            rest = "*" if node.type.startswith("variadic") else ""
            names = [self.text(name) for name in node.children_by_field_name("name") if name.is_named]
            for name in names or [""]:
                slots.append(n.Slot(name, self.line(node), self.optional(node, "type"), rest=rest, tags=tags))
        return slots

    def _struct_type(self, node: Syntax) -> n.Class:
        slots = self.slots(first_child(node))
        embedded = [slot.type for slot in slots if not slot.name and slot.type]
        return n.Class("", self.line(node), embedded, [slot for slot in slots if slot.name])

    def _type_spec(self, node: Syntax) -> n.Node:
        name, declared = self.word(node, "name"), self.part(node, "type")
        if isinstance(declared, n.Class):
            declared.name = name
        return n.Assign(n.Name(name), declared)

    _type_alias = _type_spec
