"""Lower Python."""

import inspect
from collections.abc import Sequence

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.lowering import (
    Lowering,
    child_of_type,
    children,
    first_child,
    operation,
    switch,
    unescape,
)

_REST = {"list_splat_pattern": "*", "dictionary_splat_pattern": "**"}


class PythonLowering(Lowering):
    NAMES = frozenset({"identifier"})
    BLOCKS = frozenset({"block", "with_statement", "with_clause", "else_clause", "finally_clause"})
    LISTS = frozenset({"list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern"})
    NUMBERS = frozenset({"integer", "float"})
    TRANSPARENT = frozenset(
        {"expression_statement", "parenthesized_expression", "await", "type", "decorator", "with_item"}
        | {"as_pattern_target", "case_pattern"}
    )
    IGNORED = frozenset({"pass_statement", "ellipsis", "future_import_statement", "global_statement"})

    _binary_operator = _boolean_operator = Lowering.binary
    _augmented_assignment = Lowering.update

    def _string(self, node: Syntax) -> n.Node:
        written = self.text(node)
        if written[:1] in "\"'" and "\\" not in written:
            quotes = 3 if written[:3] in ('"""', "'''") else 1
            return n.Constant(written[quotes:-quotes])
        start, *pieces = node.named_children
        prefix = self.text(start).lower()
        parts: list[n.Node] = []
        for piece in pieces:
            if piece.type == "interpolation":
                parts.append(self.part(piece, "expression"))
            elif piece.type == "string_content":
                text = self.text(piece) if "r" in prefix else unescape(self.text(piece))
                parts.append(
                    n.Constant(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text)
                )
        return parts[0] if len(parts) == 1 and isinstance(parts[0], n.Constant) else n.Template(parts)

    def _concatenated_string(self, node: Syntax) -> n.Node:
        return n.Template(self.each(node))

    def _attribute(self, node: Syntax) -> n.Node:
        return n.Member(self.part(node, "object"), self.word(node, "attribute"))

    def _dotted_name(self, node: Syntax) -> n.Node:
        first, *rest = self.text(node).split(".")
        result: n.Node = n.Name(first)
        for name in rest:
            result = n.Member(result, name)
        return result

    def _subscript(self, node: Syntax) -> n.Node:
        base, *keys = self.each(node)
        return n.Index(base, keys[0] if len(keys) == 1 else n.Items(keys))

    def _slice(self, node: Syntax) -> n.Node:
        bounds: list[n.Node] = [n.NULL]
        for child in node.children:
            bounds = [*bounds, n.NULL] if child.type == ":" else [*bounds[:-1], self.lower(child)]
        return self.call(node, n.Name("slice"), bounds)

    def _unary_operator(self, node: Syntax) -> n.Node:
        match self.word(node, "operator"), self.each(node):
            case "-", [n.Call(n.Name("len"), [n.Constant(str(text))])]:
                return n.Constant(-len(text))
            case "-", [n.Constant(int(number))]:
                return n.Constant(-number)
        return n.Operation("", self.each(node))

    def _generic_type(self, node: Syntax) -> n.Node:
        keys = self.each(child_of_type(node, "type_parameter"))
        return n.Index(self.lower(first_child(node)), keys[0] if len(keys) == 1 else n.Items(keys))

    def _union_type(self, node: Syntax) -> n.Node:
        return n.Operation("|", self.each(node))

    def _list_splat(self, node: Syntax) -> n.Node:
        return n.Spread(self.lower(first_child(node)))

    def _call(self, node: Syntax) -> n.Node:
        # What is logged reaches no sink, and is a good part of most functions.
        is_logging = self.data.startswith((b"logger.", b"_LOGGER."), node.start_byte)
        given = None if is_logging else node.child_by_field_name("arguments")
        args: list[n.Node] = []
        keywords: list[tuple[str | None, n.Node]] = []
        for argument in [given] if given and given.type == "generator_expression" else children(given):
            kind = argument.type
            if kind == "keyword_argument":
                keywords.append((self.word(argument, "name"), self.part(argument, "value")))
            elif kind == "dictionary_splat":
                keywords.append((None, self.lower(first_child(argument))))
            else:
                args.append(self.lower(argument))
        return n.Call(self.part(node, "function"), args, keywords, self.line(node), node.byte_range)

    def _dictionary(self, node: Syntax) -> n.Node:
        entries = [
            (self.part(entry, "key"), self.part(entry, "value"))
            if entry.type == "pair"
            else (None, self.lower(first_child(entry)))
            for entry in children(node)
        ]
        return n.Fields(entries, None, self.line(node))

    def _list_comprehension(self, node: Syntax) -> n.Node:
        result = self.part(node, "body")
        for clause in reversed(children(node)):
            if clause.type == "if_clause" and not isinstance(result, n.Loop):
                result = n.If(n.Operation("", self.each(clause)), result, n.Continue())
            elif clause.type == "for_in_clause":
                body = n.Spread(result) if isinstance(result, n.Loop) else result
                result = n.Loop(self.part(clause, "left"), self.part(clause, "right"), body)
        return result

    _generator_expression = _set_comprehension = _list_comprehension

    def _dictionary_comprehension(self, node: Syntax) -> n.Node:
        return self.call(node, n.Name("dict"), [self._list_comprehension(node)])

    def _pair(self, node: Syntax) -> n.Node:
        return n.Items(self.each(node))

    def _comparison_operator(self, node: Syntax) -> n.Node:
        operator = " ".join(self.word(node, "operators").split())
        if operator == "not in":
            return n.Operation("not", [n.Operation("in", self.each(node))])
        return operation(operator, self.each(node))

    def _not_operator(self, node: Syntax) -> n.Node:
        return n.Operation("not", self.each(node))

    def _conditional_expression(self, node: Syntax) -> n.Node:
        match self.each(node):
            case [then, test, otherwise]:
                return n.If(test, then, otherwise)
        return n.UNREADABLE

    def _assignment(self, node: Syntax) -> n.Node:
        value = self.optional(node, "right")
        return n.EMPTY if value is None else n.Assign(self.part(node, "left"), value, self.line(node))

    def _named_expression(self, node: Syntax) -> n.Node:
        return n.Assign(self.part(node, "name"), self.part(node, "value"), self.line(node))

    def _type_alias_statement(self, node: Syntax) -> n.Node:
        return n.Assign(self.part(node, "left"), self.part(node, "right"), self.line(node))

    def _as_pattern(self, node: Syntax) -> n.Node:
        return n.Assign(self.part(node, "alias"), self.lower(first_child(node)), self.line(node))

    def _return_statement(self, node: Syntax) -> n.Node:
        value = first_child(node)
        return n.Return(self.lower(value) if value else n.NULL, self.line(node))

    def _yield(self, node: Syntax) -> n.Node:
        return n.Call(n.Name(n.YIELD), self.each(node), (), self.line(node))

    def _raise_statement(self, node: Syntax) -> n.Node:
        return n.Raise()

    def _assert_statement(self, node: Syntax) -> n.Node:
        return n.If(n.Operation("", [self.lower(first_child(node))]), n.EMPTY, n.Raise())

    def _if_statement(self, node: Syntax) -> n.Node:
        result: n.Node = n.EMPTY
        for clause in reversed([node, *node.children_by_field_name("alternative")]):
            if clause.type == "else_clause":
                result = self.part(clause, "body")
            else:
                result = n.If(self.part(clause, "condition"), self.part(clause, "consequence"), result)
        return result

    def _match_statement(self, node: Syntax) -> n.Node:
        cases = []
        for case in children(node.child_by_field_name("body")):
            pattern = first_child(first_child(case))
            labels = children(pattern) if pattern and pattern.type == "union_pattern" else [pattern]
            cases.append(([self.lower(label) for label in labels if label], self.part(case, "consequence")))
        return switch(self.part(node, "subject"), cases)

    def _for_statement(self, node: Syntax) -> n.Node:
        return n.Loop(self.part(node, "left"), self.part(node, "right"), self.part(node, "body"))

    def _while_statement(self, node: Syntax) -> n.Node:
        return n.If(n.Operation("", [self.part(node, "condition")]), self.part(node, "body"), n.EMPTY)

    def _try_statement(self, node: Syntax) -> n.Node:
        catches = [self._caught(clause) for clause in children(node) if clause.type == "except_clause"]
        body = self.block(node.child_by_field_name("body"))
        if otherwise := child_of_type(node, "else_clause"):
            body = n.Block([*body.body, self.lower(otherwise)])
        return n.Try(body, catches, self.lower(child_of_type(node, "finally_clause")))

    def _caught(self, clause: Syntax) -> n.Catch:
        kinds, _, name = self.word(clause, "value").partition(" as ")
        catches_all = kinds.strip("() ") in ("", "Exception", "BaseException")
        return self.catch(clause, name.strip() or None, catches_all, child_of_type(clause, "block"))

    def _import_statement(self, node: Syntax) -> n.Node:
        bound = [
            (alias, module) if alias else (module.partition(".")[0],) * 2
            for module, alias in self._imported(node)
        ]
        return n.Block([n.Assign(n.Name(name), n.Import(module)) for name, module in bound])

    def _import_from_statement(self, node: Syntax) -> n.Node:
        module = self.word(node, "module_name")
        if child_of_type(node, "wildcard_import"):
            return n.Import(module, "*")
        names = self._imported(node)
        return n.Block([n.Assign(n.Name(alias or name), n.Import(module, name)) for name, alias in names])

    def _imported(self, node: Syntax) -> list[tuple[str, str]]:
        return [
            (self.word(item, "name") or self.text(item), self.word(item, "alias"))
            for item in node.children_by_field_name("name")
        ]

    def _decorated_definition(self, node: Syntax) -> n.Node:
        result = self.part(node, "definition")
        if isinstance(result, n.Assign) and isinstance(result.value, n.Function | n.Class):
            result.value.decorators = self.each_decorator(node)
            if isinstance(result.value, n.Function):
                result.value.is_getter = n.Name("property") in result.value.decorators
        return result

    def each_decorator(self, node: Syntax) -> list[n.Node]:
        return [self.lower(child) for child in children(node) if child.type == "decorator"]

    def _function_definition(self, node: Syntax) -> n.Node:
        body, parameters = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        first = self.text(first_child(parameters))
        receiver = first if first in ("self", "cls") else None
        function = n.Function(
            self.word(node, "name"),
            self.line(node),
            node.byte_range,
            lambda: self.slots(parameters)[bool(receiver) :],
            lambda: self.lower(body),
            self.docstring(body),
            receiver=receiver,
            is_async=self.data.startswith(b"async", node.start_byte),
        )
        return n.Assign(n.Name(function.name), function)

    def _lambda(self, node: Syntax) -> n.Node:
        return n.Function(
            "",
            self.line(node),
            node.byte_range,
            lambda: self.slots(node.child_by_field_name("parameters")),
            lambda: n.Return(self.part(node, "body"), self.line(node)),
        )

    def slots(self, parameters: Syntax | None) -> Sequence[n.Slot]:
        slots = []
        for node in children(parameters):
            if not node.type.endswith("_separator"):
                named = first_child(node) if node.type.endswith("parameter") else node
                rest = _REST.get(named.type, "") if named else ""
                slots.append(self.slot(node, self.text(named).lstrip("*"), "value", rest))
        return slots

    def slot(self, node: Syntax, name: str, default: str, rest: str = "") -> n.Slot:
        typed = node.child_by_field_name("type")
        slot = n.Slot(name, self.line(node), self.optional(node, "type"), self.optional(node, default))
        slot.rest, slot.type_span = rest, typed.byte_range if typed else (0, 0)
        return slot

    def docstring(self, body: Syntax | None) -> str:
        first = first_child(body)
        string = first_child(first) if first and first.type == "expression_statement" else None
        value = self.lower(string) if string and string.type == "string" else None
        return inspect.cleandoc(str(value.value)) if isinstance(value, n.Constant) else ""

    def _class_definition(self, node: Syntax) -> n.Node:
        body = node.child_by_field_name("body")
        fields, methods = [], []
        for member in children(body):
            inner = first_child(member) if member.type == "expression_statement" else member
            if inner and inner.type == "assignment":
                fields.append(self.slot(inner, self.word(inner, "left"), "right"))
            elif member.type.endswith("_definition"):
                match self.lower(member):
                    case n.Assign(value=n.Function() as method):
                        methods.append(method)
        bases = node.child_by_field_name("superclasses")
        name, is_enum = self.word(node, "name"), "Enum" in self.text(bases)
        parents = [self.lower(base) for base in children(bases) if base.type != "keyword_argument"]
        made = n.Class(name, self.line(node), parents, fields, methods, self.docstring(body), (), is_enum)
        return n.Assign(n.Name(name), made)
