"""Lower the declarations of C#. Namespaces are dropped, and `#if` is taken to hold."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.classes import CONSTRUCTOR, INITIALISER, THIS
from vibe_check.audit.source.syntax.csharp import CSharpCode
from vibe_check.audit.source.syntax.lowering import child_of_type, children, first_child

_TYPES = frozenset(f"{kind}_declaration" for kind in ("class", "struct", "record", "interface", "enum"))


class CSharpLowering(CSharpCode):
    def _using_directive(self, node: Syntax) -> n.Node:
        if alias := self.word(node, "name"):
            target = self.lower(children(node)[-1])
            return n.EMPTY if target == n.Name(alias) else n.Assign(n.Name(alias), target)
        if any(child.type == "static" for child in node.children):
            self.opened.append(self.lower(first_child(node)))
        return n.EMPTY

    def _namespace_declaration(self, node: Syntax) -> n.Node:
        return self.block(node.child_by_field_name("body"))

    def _file_scoped_namespace_declaration(self, node: Syntax) -> n.Node:
        return n.Block([self.lower(child) for child in children(node)[1:]])

    def attributes(self, node: Syntax) -> list[n.Node]:
        return [
            self.call_with(it, self.attribute_name(it), child_of_type(it, "attribute_argument_list"))
            for listed in children(node)
            if listed.type == "attribute_list" and not child_of_type(listed, "attribute_target_specifier")
            for it in children(listed)
        ]

    def attribute_name(self, node: Syntax) -> n.Name:
        return n.Name("@" + self.word(node, "name").rpartition(".")[2].removesuffix("Attribute"))

    def modifiers(self, node: Syntax) -> set[str]:
        return {self.text(child) for child in children(node) if child.type == "modifier"}

    def slots(self, parameters: Syntax | None) -> Sequence[n.Slot]:
        if parameters is None or parameters.type != "parameter_list":
            return [n.Slot(self.text(parameters))] if parameters else []
        slots = []
        for node in (child for child in children(parameters) if child.type == "parameter"):
            has_default = any(child.type == "=" for child in node.children)
            default = self.lower(children(node)[-1]) if has_default else None
            slot = n.Slot(
                self.word(node, "name").lstrip("@"), self.line(node), self.optional(node, "type"), default
            )
            slot.decorators, slot.tags = self.attributes(node), dict.fromkeys(self.modifiers(node), "")
            slots.append(slot)
        # The grammar puts the parts of a `params` parameter straight into the list.
        if name := self.word(parameters, "name"):
            slots.append(n.Slot(name, self.line(parameters), self.optional(parameters, "type"), rest="*"))
        return slots

    def name(self, node: Syntax) -> n.Name:
        name = super().name(node)
        return n.Name(name.name[1:]) if name.name.startswith("@") else name

    def _class_declaration(self, node: Syntax) -> n.Node:
        listed = child_of_type(node, "base_list")
        called = child_of_type(listed, "primary_constructor_base_type")
        written = [
            first_child(it) if it == called else it for it in children(listed) if it.type != "argument_list"
        ]
        members = list(self.members(node.child_by_field_name("body")))
        if parameters := child_of_type(node, "parameter_list"):
            slots, given = self.slots(parameters), child_of_type(called or listed, "argument_list")
            body = self.call_with(node, n.Name("super"), given) if given else n.EMPTY
            members += [
                *(n.Slot(it.name, it.line, it.type) for it in slots),
                self.storing_constructor(node, slots, body),
            ]
        kind, modifiers = self.class_of(node, list(map(self.lower, written)), members), self.modifiers(node)
        kind.decorators, kind.is_partial = self.attributes(node), "partial" in modifiers
        kind.is_abstract = "abstract" in modifiers or node.type == "interface_declaration"
        return n.Assign(n.Name(kind.name), kind)

    _struct_declaration = _record_declaration = _interface_declaration = _enum_declaration = (
        _class_declaration
    )

    def members(self, body: Syntax | None) -> Iterator[n.Slot | n.Function]:
        for node in children(body):
            name = self.word(node, "name")
            if node.type in _TYPES:
                yield self.nested(node)
            elif node.type == "enum_member_declaration":
                yield n.Slot(name, self.line(node), None, n.Constant(name), tags={"constant": name})
            elif node.type == "field_declaration":
                declaration = child_of_type(node, "variable_declaration") or node
                for it, field, value in self.declared(declaration):
                    yield self.field(
                        it, field, self.optional(declaration, "type"), value, self.modifiers(node)
                    )
            elif node.type == "property_declaration":
                yield from self.property(node, name)
            elif node.type == "constructor_declaration":
                yield self.method(node, INITIALISER if "static" in self.modifiers(node) else CONSTRUCTOR)
            elif node.type == "method_declaration" and node.child_by_field_name("body"):
                yield self.method(node, name)

    def property(self, node: Syntax, name: str) -> Iterator[n.Slot | n.Function]:
        kind, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        accessors = children(node.child_by_field_name("accessors"))
        getters = (it.child_by_field_name("body") for it in accessors if self.word(it, "name") == "get")
        code = value if value and value.type == "arrow_expression_clause" else next(getters, None)
        if code:
            getter = self.function(node, name, lambda: self.result(code, kind), is_method=True)
            getter.is_getter = True
            yield getter
        elif "abstract" not in self.modifiers(node):
            first = self.value(value, kind) if value else None
            yield self.field(
                node,
                name,
                self.lower(kind),
                first,
                self.modifiers(node) | (set() if accessors[1:] else {"readonly"}),
            )

    def result(self, code: Syntax | None, kind: Syntax | None) -> n.Node:
        outer, self.result_type = self.result_type, kind
        try:
            if code is None or code.type == "block":
                return self.block(code)
            return n.Return(self.value(first_child(code), kind), self.line(code))
        finally:
            self.result_type = outer

    def method(self, node: Syntax, name: str) -> n.Function:
        def lower_body() -> n.Node:
            body = self.result(node.child_by_field_name("body"), node.child_by_field_name("returns"))
            chained = child_of_type(node, "constructor_initializer")
            if chained is None:
                return body
            is_base = any(child.type == "base" for child in chained.children)
            callee = n.Name("super") if is_base else n.Member(THIS, CONSTRUCTOR)
            return n.Block([self.call_with(chained, callee, first_child(chained)), body])

        method = self.function(node, name, lower_body, is_method=True)
        method.decorators = self.attributes(node)
        if "partial" in self.modifiers(node):
            # The SDK's source generator makes the description of a partial method from its comment.
            method.doc = " ".join(re.sub(r"///|<[^>]*>", " ", self.text(node.prev_sibling)).split())
        method.is_async = self.word(node, "returns").startswith(("Task", "ValueTask", "IAsyncEnumerable"))
        return method
