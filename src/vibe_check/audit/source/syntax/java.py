"""Lower Java. A class from a library goes by its simple name, however it was imported."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.classes import CONSTRUCTOR, INITIALISER, THIS, ClassLowering, dotted
from vibe_check.audit.source.syntax.lowering import child_of_type, children, first_child, switch, unescape

_PACKAGE = re.compile(r"(?:javax?|jakarta|org|com|io|net|reactor)\.(?:[a-z]\w*\.)+(?=[A-Z])")
_CATCH_ALL = re.compile(r"\b(?:Exception|Throwable)\b")
_TYPES = frozenset({"class_declaration", "interface_declaration", "record_declaration", "enum_declaration"})


class JavaLowering(ClassLowering):
    NAMES = frozenset(
        {"identifier", "type_identifier", "this", "super", "integral_type", "floating_point_type"}
        | {"boolean_type"}
    )
    BLOCKS = frozenset(
        {"block", "constructor_body", "finally_clause", "resource_specification", "synchronized_statement"}
        | {"labeled_statement"}
    )
    LISTS = frozenset({"array_initializer", "element_value_array_initializer"})
    NUMBERS = frozenset({"decimal_integer_literal", "decimal_floating_point_literal"})
    TRANSPARENT = frozenset(
        {"expression_statement", "parenthesized_expression", "yield_statement", "class_literal"}
    )
    IGNORED = frozenset(
        {"package_declaration", "module_declaration", "annotation_type_declaration", "break_statement"}
    )

    _unary_expression = ClassLowering.unary
    _ternary_expression = ClassLowering._if_statement

    def _string_literal(self, node: Syntax) -> n.Node:
        text = self.text(node).replace("\r\n", "\n")
        is_block = text.startswith('"""')
        return n.Constant(unescape(dedent(text[3:-3].partition("\n")[2]) if is_block else text[1:-1]))

    def _import_declaration(self, node: Syntax) -> n.Node:
        names = self.text(first_child(node)).split(".")
        outermost = next((at for at, name in enumerate(names) if name[:1].isupper()), None)
        if outermost is None:
            return n.Import(".".join(names), "*")
        is_static, is_all = _has(node, "static"), _has(node, "asterisk")
        value: n.Node = n.Import(".".join(names[: outermost + 1]), names[outermost])
        for name in names[outermost + 1 : -1 if is_static and not is_all else None]:
            value = n.Member(value, name)
        if is_static or is_all:
            self.opened.append(value)
            return n.EMPTY
        return n.Assign(n.Name(names[-1]), value)

    def _scoped_type_identifier(self, node: Syntax) -> n.Node:
        return dotted(re.sub(r"^(?:[a-z]\w*\.)+", "", self.text(node)).split("."))

    def _generic_type(self, node: Syntax) -> n.Node:
        arguments = self.each(child_of_type(node, "type_arguments"))
        return n.Index(self.lower(first_child(node)), n.Items(arguments))

    def _array_type(self, node: Syntax) -> n.Node:
        return n.Index(n.Name("List"), self.part(node, "element"))

    def _field_access(self, node: Syntax) -> n.Node:
        name = self.word(node, "field")
        if name == "this" or self.is_qualified(node):
            return n.Name(name)
        return n.Member(self.part(node, "object"), name)

    def is_qualified(self, node: Syntax) -> bool:
        package = _PACKAGE.match(text := self.text(node))
        return package is not None and text[package.end() :].isidentifier()

    def _array_access(self, node: Syntax) -> n.Node:
        return n.Index(self.part(node, "array"), self.part(node, "index"))

    def _method_invocation(self, node: Syntax) -> n.Node:
        receiver, name = self.optional(node, "object"), self.word(node, "name")
        # Methods have names of their own, apart from variables.
        callee = n.Member(receiver, name) if receiver else n.Name(f"{name}()")
        call = self.call(node, callee, self.each(node.child_by_field_name("arguments")))
        call.line = self.line(node.child_by_field_name("name") or node)
        return call

    def _method_reference(self, node: Syntax) -> n.Node:
        holder, *name = children(node)
        return n.Member(self.lower(holder), self.text(name[-1])) if name else self.lower(holder)

    def _explicit_constructor_invocation(self, node: Syntax) -> n.Node:
        callee = n.Name("super") if self.word(node, "constructor") == "super" else n.Member(THIS, CONSTRUCTOR)
        return self.call(node, callee, self.each(node.child_by_field_name("arguments")))

    def _object_creation_expression(self, node: Syntax) -> n.Node:
        kind = self.part(node, "type")
        kind = kind.base if isinstance(kind, n.Index) else kind
        if body := child_of_type(node, "class_body"):
            kind = self.class_of(node, [kind], list(self.members(body, node)))
        return self.call(node, kind, self.each(node.child_by_field_name("arguments")))

    def _array_creation_expression(self, node: Syntax) -> n.Node:
        return self.optional(node, "value") or n.UNREADABLE

    def _instanceof_expression(self, node: Syntax) -> n.Node:
        name = self.word(node, "name")
        subject = self.part(node, "left")
        return n.Operation("", [self.declare(name, subject, node) if name else subject])

    def _assignment_expression(self, node: Syntax) -> n.Node:
        return self.assignment(node, self.part(node, "right"))

    def _local_variable_declaration(self, node: Syntax) -> n.Node:
        return n.Block([self._resource(each) for each in node.children_by_field_name("declarator")])

    def _resource(self, node: Syntax) -> n.Node:
        name = self.word(node, "name")
        return self.declare(name, self.optional(node, "value") or n.UNREADABLE, node) if name else n.EMPTY

    def _enhanced_for_statement(self, node: Syntax) -> n.Node:
        self.locals.add(self.word(node, "name"))
        return n.Loop(self.part(node, "name"), self.part(node, "value"), self.part(node, "body"))

    def _switch_expression(self, node: Syntax) -> n.Node:
        cases: list[tuple[Sequence[n.Node], n.Node]] = []
        labels: list[n.Node] = []
        for case in children(node.child_by_field_name("body")):
            for label in (child for child in children(case) if child.type == "switch_label"):
                labels = [*labels, *self.each(label)] if label.named_child_count else []
            if body := [self.lower(child) for child in children(case) if child.type != "switch_label"]:
                cases.append((labels, n.Block([item for item in body if item is not n.EMPTY])))
                labels = []
        return switch(self.part(node, "condition"), cases)

    def _try_statement(self, node: Syntax) -> n.Node:
        resources, body = self.each(node.child_by_field_name("resources")), self.part(node, "body")
        catches = []
        for clause in (child for child in children(node) if child.type == "catch_clause"):
            caught = child_of_type(clause, "catch_formal_parameter") or clause
            catches_all = _CATCH_ALL.search(self.text(caught)) is not None
            name = self.word(caught, "name")
            catches.append(self.catch(clause, name, catches_all, clause.child_by_field_name("body")))
        statements = [*resources, *(body.body if isinstance(body, n.Block) else ())]
        return n.Try(n.Block(statements), catches, self.lower(child_of_type(node, "finally_clause")))

    _try_with_resources_statement = _try_statement

    def _annotation(self, node: Syntax) -> n.Node:
        given = children(node.child_by_field_name("arguments"))
        keywords = [
            (self.word(it, "key"), self.part(it, "value"))
            if it.type == "element_value_pair"
            else ("value", self.lower(it))
            for it in given
        ]
        name = n.Name("@" + self.word(node, "name").rpartition(".")[2])
        return n.Call(name, (), keywords, self.line(node), node.byte_range)

    _marker_annotation = _annotation

    def annotations(self, node: Syntax) -> list[n.Node]:
        return self.each(child_of_type(node, "modifiers"))

    def slots(self, parameters: Syntax | None) -> Sequence[n.Slot]:
        slots = []
        is_single = parameters is not None and parameters.type == "identifier"
        for node in [parameters] if parameters and is_single else children(parameters):
            named = child_of_type(node, "variable_declarator") or node
            slot = n.Slot(self.word(named, "name") or self.text(node), self.line(node))
            slot.type, slot.decorators = self.optional(node, "type"), self.annotations(node)
            slot.rest = "*" if node.type == "spread_parameter" else ""
            slots.append(slot)
        return slots

    def _class_declaration(self, node: Syntax) -> n.Node:
        listed = child_of_type(node, "super_interfaces") or child_of_type(node, "extends_interfaces")
        bases = [*self.each(node.child_by_field_name("superclass")), *self.each(first_child(listed))]
        members = list(self.members(node.child_by_field_name("body"), node))
        if components := node.child_by_field_name("parameters"):
            slots = self.slots(components)
            members += [*slots, self.storing_constructor(node, slots, n.EMPTY)]
        kind = self.class_of(node, bases, members)
        kind.decorators = self.annotations(node)
        is_abstract = _has(child_of_type(node, "modifiers"), "abstract")
        kind.is_abstract = is_abstract or node.type == "interface_declaration"
        return n.Assign(n.Name(kind.name), kind)

    _interface_declaration = _record_declaration = _enum_declaration = _class_declaration

    def members(self, body: Syntax | None, owner: Syntax) -> Iterator[n.Slot | n.Function]:
        for node in children(body):
            if node.type in _TYPES:
                yield self.nested(node)
            elif node.type == "enum_body_declarations":
                yield from self.members(node, owner)
            elif node.type == "enum_constant":
                yield self.constant(node, owner)
            elif node.type in ("field_declaration", "constant_declaration"):
                yield from self.fields(node)
            elif node.type in ("static_initializer", "block"):
                yield self.method(
                    node, INITIALISER, child_of_type(node, "block") if node.type != "block" else node
                )
            elif (
                code := node.child_by_field_name("body")
            ) and node.type != "compact_constructor_declaration":
                is_constructor = node.type == "constructor_declaration"
                yield self.method(node, CONSTRUCTOR if is_constructor else self.word(node, "name"), code)

    def constant(self, node: Syntax, enum: Syntax) -> n.Slot:
        name, given = self.word(node, "name"), self.each(node.child_by_field_name("arguments"))
        value = self.call(node, self.part(enum, "name"), given) if given else n.Constant(name)
        return n.Slot(name, self.line(node), None, value, tags={"constant": name})

    def fields(self, node: Syntax) -> Iterator[n.Slot]:
        written = child_of_type(node, "modifiers")
        modifiers = {
            it for it in ("static", "final") if node.type == "constant_declaration" or _has(written, it)
        }
        for each in node.children_by_field_name("declarator"):
            name, value = self.word(each, "name"), self.optional(each, "value")
            yield self.field(each, name, self.optional(node, "type"), value, modifiers)

    def method(self, node: Syntax, name: str, code: Syntax | None) -> n.Function:
        method = self.function(node, name, lambda: self.block(code), is_method=True)
        method.decorators = self.annotations(node)
        return method


def _has(node: Syntax | None, kind: str) -> bool:
    return node is not None and any(child.type == kind for child in node.children)
