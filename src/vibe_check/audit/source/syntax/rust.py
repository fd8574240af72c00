"""Lower Rust. Paths become members, attributes become decorators, and macros become calls."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.grammars import parse
from vibe_check.audit.source.syntax.lowering import (
    Lowering,
    child_of_type,
    children,
    first_child,
    switch,
    unescape,
)
from vibe_check.audit.source.syntax.rust_tokens import (
    between_commas,
    formatted,
    is_test_code,
    named_arguments,
    preamble,
)

_SETTING = re.compile(r'(\w+)(?:\s*=\s*r?#*"((?:[^"\\]|\\.)*)")?', re.DOTALL)
_LOOP_VALUE = n.Name("<loop>")


class RustLowering(Lowering):
    NAMES = frozenset({"identifier", "type_identifier", "primitive_type", "self", "crate", "super"})
    BLOCKS = frozenset({"block", "else_clause", "async_block", "unsafe_block", "let_chain"})
    LISTS = frozenset({"array_expression", "tuple_expression", "tuple_pattern"})
    NUMBERS = frozenset({"integer_literal", "float_literal"})
    TRANSPARENT = frozenset(
        {"expression_statement", "parenthesized_expression", "await_expression", "try_expression"}
        | {"generic_function", "generic_type_with_turbofish", "type_cast_expression", "ref_pattern"}
    )
    IGNORED = frozenset({"attribute_item", "inner_attribute_item", "macro_definition", "empty_statement"})

    _binary_expression = Lowering.binary
    _compound_assignment_expr = Lowering.update

    def _string_literal(self, node: Syntax) -> n.Node:
        return n.Constant(unescape(re.sub(r"\\\r?\n\s*", "", self.text(node).lstrip("bc")[1:-1])))

    def _raw_string_literal(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(first_child(node)))

    def _boolean_literal(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(node) == "true")

    def _scoped_identifier(self, node: Syntax) -> n.Node:
        return n.Member(self.part(node, "path"), self.word(node, "name"))

    _scoped_type_identifier = _scoped_identifier

    def _field_expression(self, node: Syntax) -> n.Node:
        base, name = self.part(node, "value"), self.word(node, "field")
        return n.Index(base, n.Constant(int(name))) if name.isdecimal() else n.Member(base, name)

    def _index_expression(self, node: Syntax) -> n.Node:
        base, *keys = self.each(node)
        return n.Index(base, keys[0] if keys else n.UNREADABLE)

    def _generic_type(self, node: Syntax) -> n.Node:
        arguments = self.each(node.child_by_field_name("type_arguments")) or [n.UNREADABLE]
        return n.Index(self.part(node, "type"), arguments[-1])

    def _reference_expression(self, node: Syntax) -> n.Node:
        return self.lower(children(node)[-1])

    # `Some(x)`, `Parameters(x)` and `&mut x` all bind x to the value as a whole.
    _reference_type = _mut_pattern = _reference_pattern = _reference_expression

    def _tuple_struct_pattern(self, node: Syntax) -> n.Node:
        return self._reference_expression(node) if children(node)[1:] else n.Name("_")

    def _unary_expression(self, node: Syntax) -> n.Node:
        operand = self.lower(first_child(node))
        return n.Operation("not", [operand]) if node.children[0].type == "!" else operand

    def _call_expression(self, node: Syntax) -> n.Node:
        call = self.call(node, self.part(node, "function"), self.each(node.child_by_field_name("arguments")))
        return n.Raise() if call.callee == n.Name("Err") else call

    def _struct_expression(self, node: Syntax) -> n.Node:
        entries: list[tuple[n.Node | None, n.Node]] = []
        for item in children(node.child_by_field_name("body")):
            name = self.word(item, "field") or self.text(item)
            key = None if item.type == "base_field_initializer" else n.Constant(name)
            entries.append((key, self.optional(item, "value") or self.lower(first_child(item))))
        return n.Fields(entries, self.part(node, "name"), self.line(node))

    def _struct_pattern(self, node: Syntax) -> n.Node:
        named = [(self.word(item, "name"), item) for item in children(node) if item.type == "field_pattern"]
        return n.Fields(
            [(n.Constant(key), self.optional(item, "pattern") or n.Name(key)) for key, item in named]
        )

    def _macro_invocation(self, node: Syntax) -> n.Node:
        name, tokens = self.word(node, "macro").rpartition("::")[2], child_of_type(node, "token_tree")
        if tokens is None:
            return n.UNREADABLE
        if name in ("json", "object"):
            return self.json(tokens.children[1:-1])
        args = self.arguments(tokens.children[1:-1])
        match name, args:
            case "vec", _:
                return n.Items(args)
            case "concat", _:
                return n.Template(args)
            case "bail" | "panic" | "todo" | "unimplemented" | "unreachable", _:
                return n.Raise()
            case "format" | "indoc" | "formatdoc", [n.Constant(str(pattern)), *values]:
                return formatted(pattern, values)
        return self.call(node, n.Name(f"{name}!"), args)

    def arguments(self, tokens: Sequence[Syntax]) -> list[n.Node]:
        """The grammar leaves a macro's arguments as tokens, so they are parsed again as those of a call."""
        if not tokens:
            return []
        data = b"f(" + self.data[tokens[0].start_byte : tokens[-1].end_byte] + b"\n);"
        call = first_child(first_child(parse("rust", data).root_node))
        if call is None or call.type != "call_expression":
            return [n.UNREADABLE]
        return RustLowering(data, self.line(tokens[0])).each(call.child_by_field_name("arguments"))

    def json(self, tokens: Sequence[Syntax]) -> n.Node:
        tokens = [token for token in tokens if not token.type.endswith("comment")]
        if len(tokens) != 1 or tokens[0].type != "token_tree":
            return next(iter(self.arguments(tokens)), n.UNREADABLE)
        opening, *inside, _ = tokens[0].children
        groups = list(between_commas(inside))
        if opening.type != "{":
            return n.Items([self.json(group) for group in groups])
        return n.Fields(
            [(self.json(group[:1]), self.json(group[2:])) for group in groups], None, self.line(opening)
        )

    def _let_declaration(self, node: Syntax) -> n.Node:
        value = self.optional(node, "value") or n.UNREADABLE
        return n.Assign(self.part(node, "pattern"), value, self.line(node))

    def _let_condition(self, node: Syntax) -> n.Node:
        return n.Block([self._let_declaration(node), n.UNREADABLE])

    def _const_item(self, node: Syntax) -> n.Node:
        name = self.word(node, "name")
        owner = self.owner(node)
        return n.Assign(
            n.Name(f"{owner}.{name}" if owner else name), self.part(node, "value"), self.line(node)
        )

    _static_item = _const_item

    def _assignment_expression(self, node: Syntax) -> n.Node:
        return n.Assign(self.part(node, "left"), self.part(node, "right"), self.line(node))

    def _return_expression(self, node: Syntax) -> n.Node:
        return _returning(self.lower(first_child(node)), self.line(node))

    def _if_expression(self, node: Syntax) -> n.Node:
        return n.If(*(self.part(node, name) for name in ("condition", "consequence", "alternative")))

    def _match_expression(self, node: Syntax) -> n.Node:
        cases: list[tuple[Sequence[n.Node], n.Node]] = []
        for arm in children(node.child_by_field_name("body")):
            pattern, body = first_child(arm.child_by_field_name("pattern")), self.part(arm, "value")
            if pattern is None:
                cases.append(((), body))
            elif self.text(pattern) == "None":
                cases.append(([n.UNREADABLE], body))
            elif pattern.type in ("string_literal", "scoped_identifier", "or_pattern"):
                cases.append(
                    (self.each(pattern) if pattern.type == "or_pattern" else [self.lower(pattern)], body)
                )
            else:
                value = n.UNREADABLE if self.text(pattern).startswith("Err") else n.Name("<subject>")
                cases.append(([n.UNREADABLE], n.Block([n.Assign(self.lower(pattern), value), body])))
        if cases and cases[-1][0] == [n.UNREADABLE]:
            cases[-1] = (), cases[-1][1]
        return switch(self.part(node, "value"), cases)

    def _for_expression(self, node: Syntax) -> n.Node:
        return n.Loop(self.part(node, "pattern"), self.part(node, "value"), self.part(node, "body"))

    def _while_expression(self, node: Syntax) -> n.Node:
        return n.If(n.Operation("", [self.part(node, "condition")]), self.part(node, "body"), n.EMPTY)

    def _loop_expression(self, node: Syntax) -> n.Node:
        body = n.If(n.UNREADABLE, self.part(node, "body"), n.EMPTY)
        return n.Block([n.Assign(_LOOP_VALUE, n.UNREADABLE), body, _LOOP_VALUE])

    def _break_expression(self, node: Syntax) -> n.Node:
        values = [child for child in children(node) if child.type != "label"]
        return n.Assign(_LOOP_VALUE, self.lower(values[0])) if values else n.UNREADABLE

    def _use_declaration(self, node: Syntax) -> n.Node:
        return n.Block(list(self.uses(node.child_by_field_name("argument") or node, [])))

    def uses(self, node: Syntax, prefix: list[str]) -> Iterator[n.Node]:
        if node.type in ("scoped_use_list", "use_list"):
            prefix = [*prefix, *filter(None, self.word(node, "path").split("::"))]
            for item in children(node.child_by_field_name("list") or node):
                yield from self.uses(item, prefix)
            return
        written = self.word(node, "path") if node.type == "use_as_clause" else self.text(node)
        *module, name = [*prefix, *([] if prefix and written == "self" else written.split("::"))]
        imported = n.Import(".".join(module), name) if module else n.Import(name)
        yield imported if name == "*" else n.Assign(n.Name(self.word(node, "alias") or name), imported)

    def _impl_item(self, node: Syntax) -> n.Node:
        return n.EMPTY if is_test_code(node) else self.block(node.child_by_field_name("body"))

    _mod_item = _trait_item = _impl_item

    def _type_item(self, node: Syntax) -> n.Node:
        name = ".".join(filter(None, [self.owner(node), self.word(node, "name")]))
        return n.Assign(n.Name(name), self.part(node, "type"), self.line(node))

    def owner(self, node: Syntax) -> str | None:
        holder = node.parent and node.parent.parent
        if holder is None or holder.type not in ("impl_item", "trait_item"):
            return None
        return (self.word(holder, "type") or self.word(holder, "name")).partition("<")[0].rpartition("::")[2]

    def _function_item(self, node: Syntax) -> n.Node:
        if is_test_code(node):
            return n.EMPTY
        function = self._closure_expression(node)
        function.doc, function.decorators, function.owner = (
            self.doc(node),
            self.decorators(node),
            self.owner(node),
        )
        function.receiver = "self" if function.owner else None
        return n.Assign(
            n.Name(f"{function.owner}.{function.name}" if function.owner else function.name), function
        )

    def _closure_expression(self, node: Syntax) -> n.Function:
        return n.Function(
            self.word(node, "name"),
            self.line(node),
            node.byte_range,
            lambda: self.slots(node.child_by_field_name("parameters")),
            lambda: _returning(self.part(node, "body"), node.end_point[0] + self.first_line),
        )

    def slots(self, declarations: Syntax | None) -> Sequence[n.Slot]:
        slots = []
        for node in children(declarations):
            if node.type not in ("self_parameter", "attribute_item"):
                attributes = " ".join(
                    self.text(item) for item in preamble(node) if item.type == "attribute_item"
                )
                tags = {key: unescape(value) for key, value in _SETTING.findall(attributes)}
                name = self.word(node, "name") or self.word(node, "pattern") or self.text(node)
                slot = n.Slot(
                    name, self.line(node), self.optional(node, "type"), doc=self.doc(node), tags=tags
                )
                slot.pattern = self.optional(node, "pattern") or (None if slot.type else self.lower(node))
                slots.append(slot)
        return slots

    def _struct_item(self, node: Syntax) -> n.Node:
        name, body = self.word(node, "name"), node.child_by_field_name("body")
        fields = self.slots(body) if body and body.type == "field_declaration_list" else ()
        is_enum = node.type == "enum_item"
        made = n.Class(name, self.line(node), (), fields, (), self.doc(node), self.decorators(node), is_enum)
        return n.Assign(n.Name(name), made)

    _enum_item = _struct_item

    def doc(self, node: Syntax) -> str:
        lines = [self.word(item, "doc").strip() for item in preamble(node) if item.type != "attribute_item"]
        return "\n".join(reversed(lines)).strip()

    def decorators(self, node: Syntax) -> list[n.Node]:
        found: list[n.Node] = []
        for attribute in filter(None, (child_of_type(item, "attribute") for item in preamble(node))):
            name = self.text(first_child(attribute)).rpartition("::")[2]
            if name.endswith("tool") or name in ("serde", "doc"):
                tokens = attribute.child_by_field_name("arguments")
                settings = named_arguments(self.arguments(tokens.children[1:-1]) if tokens else [])
                if value := self.optional(attribute, "value"):
                    settings.append(("value", value))
                found.append(n.Call(n.Name(f"#{name}"), (), settings, self.line(attribute)))
        return found


def _returning(node: n.Node, line: int) -> n.Node:
    """Turns the expressions that a body can end in into returns."""
    match node:
        case n.Block([*before, last]):
            return n.Block([*before, _returning(last, line)])
        case n.If(test, then, otherwise):
            return n.If(test, _returning(then, line), _returning(otherwise, line))
        case n.Return() | n.Raise() | n.Block():
            return node
    return n.Return(node, node.line if isinstance(node, n.Call) else line)
