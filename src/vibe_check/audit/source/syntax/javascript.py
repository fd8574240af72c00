"""Lower JavaScript and TypeScript."""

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

_DEFAULT = n.Name("default")


class JavaScriptLowering(Lowering):
    NAMES = frozenset(
        {"identifier", "this", "super", "type_identifier", "shorthand_property_identifier"}
        | {"shorthand_property_identifier_pattern"}
    )
    BLOCKS = frozenset(
        {"statement_block", "lexical_declaration", "variable_declaration", "sequence_expression"}
        | {"else_clause", "finally_clause"}
    )
    LISTS = frozenset({"array", "array_pattern"})
    NUMBERS = frozenset({"number"})
    TRANSPARENT = frozenset(
        {"expression_statement", "parenthesized_expression", "await_expression", "as_expression"}
        | {"satisfies_expression", "non_null_expression", "computed_property_name", "decorator"}
        | {"type_annotation", "generic_type", "instantiation_expression", "assignment_pattern"}
    )
    IGNORED = frozenset(
        {"interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature"}
        | {"empty_statement", "hash_bang_line", "break_statement"}
    )

    _binary_expression = Lowering.binary
    _augmented_assignment_expression = Lowering.update

    def _string(self, node: Syntax) -> n.Node:
        return n.Constant(unescape(self.text(node)[1:-1]))

    def _regex(self, node: Syntax) -> n.Node:
        parts = [n.Constant(self.word(node, name)) for name in ("pattern", "flags")]
        return self.call(node, n.Name("RegExp"), parts)

    def _property_identifier(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(node))

    def _template_string(self, node: Syntax) -> n.Node:
        return n.Template(
            [
                self.lower(first_child(piece))
                if piece.type == "template_substitution"
                else n.Constant(unescape(self.text(piece)))
                for piece in children(node)
            ]
        )

    def _member_expression(self, node: Syntax) -> n.Node:
        return n.Member(self.part(node, "object"), self.word(node, "property"))

    def _subscript_expression(self, node: Syntax) -> n.Node:
        return n.Index(self.part(node, "object"), self.part(node, "index"))

    def _spread_element(self, node: Syntax) -> n.Node:
        return n.Spread(self.lower(first_child(node)))

    def _call_expression(self, node: Syntax) -> n.Node:
        given, name = node.child_by_field_name("arguments"), node.child_by_field_name("function")
        if given and given.type == "template_string":
            # A tag such as `sql` or `$` escapes what it is given; only the layout tags keep it as text.
            is_layout = self.text(name) in ("dedent", "outdent", "stripIndent", "oneLine", "String.raw")
            return self.lower(given) if is_layout else n.UNREADABLE
        args = self.each(given)
        match args:
            case [n.Constant(str(module))] if self.text(name) in ("require", "import"):
                return n.Import(module)
        return self.call(node, self.lower(name), args)

    def _new_expression(self, node: Syntax) -> n.Node:
        return self.call(
            node, self.part(node, "constructor"), self.each(node.child_by_field_name("arguments"))
        )

    def _object(self, node: Syntax) -> n.Node:
        return n.Fields([self.entry(entry) for entry in children(node)], None, self.line(node))

    _object_pattern = _object

    def entry(self, node: Syntax) -> tuple[n.Node | None, n.Node]:
        match node.type:
            case "pair" | "pair_pattern":
                return self.part(node, "key"), self.part(node, "value")
            case "method_definition":
                return self.part(node, "name"), self.function(node)
            case "spread_element" | "rest_pattern":
                return None, self.lower(first_child(node))
            case "object_assignment_pattern":
                fallback = n.Operation("or", [self.part(node, "left"), self.part(node, "right")])
                return n.Constant(self.word(node, "left")), fallback
        return n.Constant(self.text(node)), self.lower(node)

    def _unary_expression(self, node: Syntax) -> n.Node:
        if self.word(node, "operator") == "-" and self.word(node, "argument").isdecimal():
            return self.number(node)
        return n.Operation("not" if self.word(node, "operator") == "!" else "", self.each(node))

    def _ternary_expression(self, node: Syntax) -> n.Node:
        return n.If(*(self.part(node, name) for name in ("condition", "consequence", "alternative")))

    _if_statement = _ternary_expression

    def _variable_declarator(self, node: Syntax) -> n.Node:
        value = self.optional(node, "value") or n.UNREADABLE
        return self.named(self.part(node, "name"), value, node)

    def _assignment_expression(self, node: Syntax) -> n.Node:
        target = self.part(node, "left")
        match target:
            case n.Member(n.Name("module"), "exports"):
                target = _DEFAULT
            case n.Member(n.Name("exports") | n.Member(n.Name("module"), "exports"), name):
                target = n.Name(name)
        return self.named(target, self.part(node, "right"), node)

    def named(self, target: n.Node, value: n.Node, node: Syntax) -> n.Node:
        if isinstance(value, n.Function) and isinstance(target, n.Name):
            value.name = value.name or target.name
        return n.EMPTY if target == value else n.Assign(target, value, self.line(node))

    def _return_statement(self, node: Syntax) -> n.Node:
        value = first_child(node)
        return n.Return(self.lower(value) if value else n.NULL, self.line(node))

    def _throw_statement(self, node: Syntax) -> n.Node:
        return n.Raise()

    def _switch_statement(self, node: Syntax) -> n.Node:
        cases: list[tuple[Sequence[n.Node], n.Node]] = []
        labels: list[n.Node] = []
        for case in children(node.child_by_field_name("body")):
            label = self.optional(case, "value")
            labels = [*labels, label] if label else []
            if body := case.children_by_field_name("body"):
                cases.append((labels, n.Block([self.lower(item) for item in body])))
                labels = []
        return switch(self.part(node, "value"), cases)

    def _for_in_statement(self, node: Syntax) -> n.Node:
        over = self.part(node, "right")
        if self.word(node, "operator") == "in":
            over = self.call(node, n.Member(n.Name("Object"), "keys"), [over])
        return n.Loop(self.part(node, "left"), over, self.part(node, "body"))

    def _while_statement(self, node: Syntax) -> n.Node:
        return n.If(n.UNREADABLE, self.part(node, "body"), n.EMPTY)

    _for_statement = _do_statement = _while_statement

    def _try_statement(self, node: Syntax) -> n.Node:
        catches = []
        if clause := node.child_by_field_name("handler"):
            name = self.word(clause, "parameter") or None
            catches.append(self.catch(clause, name, True, clause.child_by_field_name("body")))
        return n.Try(self.block(node.child_by_field_name("body")), catches, self.part(node, "finalizer"))

    def _import_statement(self, node: Syntax) -> n.Node:
        module = self.word(node, "source")[1:-1]
        bound: list[n.Node] = []
        for item in children(child_of_type(node, "import_clause")):
            if item.type == "identifier":
                bound.append(n.Assign(self.lower(item), n.Import(module, "default")))
            else:
                bound += self.specifiers(item, module)
        return n.Block(bound)

    def specifiers(self, node: Syntax, module: str) -> list[n.Node]:
        if node.type.startswith("namespace_"):
            return [n.Assign(self.lower(first_child(node)), n.Import(module))]
        pairs = [(self.word(item, "name"), self.word(item, "alias")) for item in children(node)]
        return [
            n.Assign(n.Name(alias or name), n.Import(module, name) if module else n.Name(name))
            for name, alias in pairs
            if module or alias
        ]

    def _export_statement(self, node: Syntax) -> n.Node:
        if value := self.optional(node, "value"):
            return self.named(_DEFAULT, value, node)
        if declared := self.optional(node, "declaration"):
            is_default = any(child.type == "default" for child in node.children)
            if is_default and isinstance(declared, n.Assign):
                return n.Block([declared, n.Assign(_DEFAULT, declared.target)])
            return declared
        module = self.word(node, "source")[1:-1]
        listed = child_of_type(node, "export_clause") or child_of_type(node, "namespace_export")
        return n.Block(self.specifiers(listed, module)) if listed else n.Import(module, "*")

    def _function_declaration(self, node: Syntax) -> n.Node:
        return n.Assign(self.part(node, "name"), self.function(node))

    _generator_function_declaration = _function_declaration

    def function(self, node: Syntax) -> n.Function:
        def lower_body() -> n.Node:
            body = node.child_by_field_name("body")
            is_block = body is None or body.type == "statement_block"
            return self.lower(body) if is_block else n.Return(self.lower(body), self.line(node))

        is_method = node.type == "method_definition"
        return n.Function(
            self.word(node, "name"),
            self.line(node),
            node.byte_range,
            lambda: self.slots(node),
            lower_body,
            receiver="this" if is_method else None,
            is_async=any(child.type == "async" for child in node.children),
            is_getter=is_method and any(child.type == "get" for child in node.children),
        )

    _arrow_function = _function_expression = function

    def slots(self, function: Syntax) -> Sequence[n.Slot]:
        single = function.child_by_field_name("parameter")
        slots = []
        for node in [single] if single else children(function.child_by_field_name("parameters")):
            pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
            rest = "*" if pattern.type == "rest_pattern" else ""
            default = self.optional(node, "value") or self.optional(node, "right")
            slot = n.Slot(
                self.text(pattern).lstrip("."), self.line(node), self.optional(node, "type"), default
            )
            slot.rest = rest
            if pattern.type in ("object_pattern", "array_pattern"):
                slot.pattern = self.lower(pattern)
            if child_of_type(node, "accessibility_modifier"):
                slot.tags = {"field": slot.name}
            slots.append(slot)
        return slots

    def _class(self, node: Syntax) -> n.Node:
        heritage = child_of_type(node, "class_heritage")
        extended = child_of_type(heritage, "extends_clause")
        parent = first_child(extended or heritage)
        fields, methods = [], []
        decorators: list[n.Node] = []
        for member in children(node.child_by_field_name("body")):
            if member.type == "decorator":
                decorators.append(self.lower(member))
            elif member.type == "method_definition":
                methods.append(self.function(member))
                methods[-1].decorators, decorators = decorators, []
            elif member.type.endswith("field_definition"):
                name = self.word(member, "name") or self.word(member, "property")
                typed, value = self.optional(member, "type"), self.optional(member, "value")
                if isinstance(value, n.Function):
                    value.name, value.receiver = name, "this"
                    methods.append(value)
                else:
                    fields.append(n.Slot(name, self.line(member), typed, value))
        bases = [self.lower(parent)] if parent and parent.type != "implements_clause" else []
        return n.Class(self.word(node, "name"), self.line(node), bases, fields, methods)

    def _class_declaration(self, node: Syntax) -> n.Node:
        return n.Assign(self.part(node, "name"), self._class(node))

    _abstract_class_declaration = _class_declaration

    def _enum_declaration(self, node: Syntax) -> n.Node:
        members = [
            (self.part(member, "name"), self.part(member, "value"))
            for member in children(node.child_by_field_name("body"))
            if member.type == "enum_assignment"
        ]
        return n.Assign(self.part(node, "name"), n.Fields(members))
