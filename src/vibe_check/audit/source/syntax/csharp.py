"""Lower the expressions and statements of C#. A class from a library goes by its simple name."""

import re
from collections.abc import Sequence
from textwrap import dedent

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.classes import ClassLowering
from vibe_check.audit.source.syntax.lowering import child_of_type, children, first_child, switch, unescape

_NAMESPACE = re.compile(
    r"(?:global::)?(?:System(?:\.(?:IO|Diagnostics|Net|Http|Text|Json|RegularExpressions|Data|Linq|Threading"
    r"|Tasks|Collections|Generic|Compression|Web|Xml))*|ModelContextProtocol(?:\.(?:Protocol|Server|Types))*)"
)
# Setting one of these hands a query to a database, or a handler to the SDK.
_SET_AS_CALL = frozenset({"CommandText", "ListToolsHandler", "CallToolHandler"})
_RECEIVER = n.Name("<receiver>")


class CSharpCode(ClassLowering):
    NAMES = frozenset({"identifier", "predefined_type", "this"})
    BLOCKS = frozenset(
        {"block", "finally_clause", "local_declaration_statement", "using_statement", "lock_statement"}
        | {"checked_statement", "labeled_statement"}
    )
    LISTS = frozenset({"collection_expression", "tuple_expression", "initializer_expression"})
    NUMBERS = frozenset({"integer_literal", "real_literal"})
    TRANSPARENT = frozenset(
        {"expression_statement", "parenthesized_expression", "await_expression", "global_statement"}
        | {"as_expression", "arrow_expression_clause", "collection_element", "expression_element"}
        | {"constant_pattern", "typeof_expression", "with_expression", "ref_expression"}
    )
    IGNORED = frozenset(
        {"break_statement", "empty_statement", "global_attribute"}
        | {"delegate_declaration", "preproc_if", "preproc_elif", "preproc_else", "preproc_endif"}
    )

    result_type: Syntax | None = None
    """That of the method that is being lowered."""

    _prefix_unary_expression = ClassLowering.unary
    _conditional_expression = ClassLowering._if_statement
    _throw_expression = ClassLowering._throw_statement

    def _boolean_literal(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(node) == "true")

    def _base(self, node: Syntax) -> n.Node:
        return n.Name("super")

    def _string_literal(self, node: Syntax) -> n.Node:
        return n.Constant(unescape(self.text(node).removesuffix("u8")[1:-1]))

    def _verbatim_string_literal(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(node)[2:-1].replace('""', '"'))

    def _raw_string_literal(self, node: Syntax) -> n.Node:
        text = self.text(node).removesuffix("u8").strip('"').replace("\r\n", "\n")
        return n.Constant(dedent(text).strip("\n"))

    def _interpolated_string_expression(self, node: Syntax) -> n.Node:
        start = self.data[node.start_byte : node.start_byte + 6]
        is_verbatim, is_raw = b"@" in start[:2], b'"""' in start
        parts: list[n.Node] = []
        for piece in children(node):
            if piece.type == "interpolation":
                inner = (child for child in children(piece) if not child.type.startswith("interpolation_"))
                parts.append(self.lower(next(inner, None)))
            elif not piece.type.startswith("interpolation_"):
                text = self.text(piece)
                text = text.replace('""', '"') if is_verbatim else text if is_raw else unescape(text)
                parts.append(n.Constant(text if is_raw else text.replace("{{", "{").replace("}}", "}")))
        return n.Template(parts)

    def _postfix_unary_expression(self, node: Syntax) -> n.Node:
        return self.lower(first_child(node)) if self.text(node).endswith("!") else n.UNREADABLE

    def _generic_name(self, node: Syntax) -> n.Node:
        arguments = self.each(child_of_type(node, "type_argument_list"))
        return n.Index(self.lower(first_child(node)), n.Items(arguments))

    def _nullable_type(self, node: Syntax) -> n.Node:
        return n.Index(n.Name("Optional"), self.part(node, "type"))

    def _array_type(self, node: Syntax) -> n.Node:
        return n.Index(n.Name("List"), self.part(node, "type"))

    def _qualified_name(self, node: Syntax) -> n.Node:
        """A namespace cannot be told from a class, and nested classes are the rarer."""
        return self.part(node, "name")

    _alias_qualified_name = _qualified_name

    def member(self, holder: n.Node, node: Syntax) -> n.Node:
        name = node.child_by_field_name("name")
        return n.Member(
            holder, self.text(first_child(name) if name and name.type == "generic_name" else name)
        )

    def _member_access_expression(self, node: Syntax) -> n.Node:
        holder = node.child_by_field_name("expression")
        if holder and holder.end_byte - holder.start_byte < 60 and _NAMESPACE.fullmatch(self.text(holder)):
            return self.part(node, "name")
        return self.member(self.lower(holder), node)

    def _conditional_access_expression(self, node: Syntax) -> n.Node:
        subject, *rest = self.each(node)
        return n.Block([n.Assign(_RECEIVER, subject), *rest])

    def _member_binding_expression(self, node: Syntax) -> n.Node:
        return self.member(_RECEIVER, node)

    def _element_binding_expression(self, node: Syntax) -> n.Node:
        return n.Index(_RECEIVER, self.lower(first_child(node)))

    def _element_access_expression(self, node: Syntax) -> n.Node:
        key = first_child(node.child_by_field_name("subscript"))
        return n.Index(self.part(node, "expression"), self.lower(key))

    def _spread_element(self, node: Syntax) -> n.Node:
        return n.Spread(self.lower(first_child(node)))

    def _argument(self, node: Syntax) -> n.Node:
        return self.lower(children(node)[-1] if node.named_child_count else None)

    def _declaration_expression(self, node: Syntax) -> n.Node:
        holder = child_of_type(node, "parenthesized_variable_designation")
        names = [self.text(name) for name in (holder or node).children_by_field_name("name") if name.is_named]
        self.locals.update(names)
        return n.Items([n.Name(name) for name in names]) if holder else n.Name("".join(names))

    def call_with(self, node: Syntax, callee: n.Node, given: Syntax | None) -> n.Call:
        arguments = [(self.word(it, "name"), self._argument(it)) for it in children(given)]
        call = self.call(node, callee, [value for name, value in arguments if not name])
        call.keywords = [(name, value) for name, value in arguments if name]
        return call

    def _invocation_expression(self, node: Syntax) -> n.Node:
        function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        callee, name = self.lower(function), function and (function.child_by_field_name("name") or function)
        if callee == n.Name("nameof"):
            return n.Constant(self.text(first_child(given)).rpartition(".")[2])
        is_generic = name is not None and name.type == "generic_name"
        call = self.call_with(
            node, callee.base if is_generic and isinstance(callee, n.Index) else callee, given
        )
        call.line = self.line(name or node)
        if is_generic:
            kind = first_child(child_of_type(name, "type_argument_list"))
            call.keywords = [*call.keywords, ("<type>", self.lower(kind))]
        is_out = given is not None and any(self.text(it).startswith("out ") for it in children(given)[-1:])
        return self.with_result_argument(call) if is_out and call.args else call

    def with_result_argument(self, call: n.Call) -> n.Node:
        """`TryGetValue(key, out value)`: the call's own value is what it hands back in its last argument."""
        result, call.args = call.args[-1], call.args[:-1]
        return n.Operation("", [n.Assign(result, call)])

    def value(self, node: Syntax | None, kind: Syntax | None) -> n.Node:
        """`new()` makes the type that was declared."""
        if node is not None and node.type == "implicit_object_creation_expression":
            return self.creation(node, kind)
        return self.lower(node)

    def _return_statement(self, node: Syntax) -> n.Node:
        value = first_child(node)
        return n.Return(self.value(value, self.result_type) if value else n.NULL, self.line(node))

    def _object_creation_expression(self, node: Syntax) -> n.Node:
        return self.creation(node, node.child_by_field_name("type"))

    _implicit_object_creation_expression = _object_creation_expression

    def creation(self, node: Syntax, written: Syntax | None) -> n.Node:
        if written is not None and written.type == "nullable_type":
            written = first_child(written)
        kind = self.lower(written) if written else None
        kind = kind.base if isinstance(kind, n.Index) else kind
        call = self.call_with(node, kind or n.Name("object"), child_of_type(node, "argument_list"))
        items = children(child_of_type(node, "initializer_expression"))
        if items and items[0].type not in ("assignment_expression", "initializer_expression"):
            return n.Items([self.lower(item) for item in items])
        call.keywords = [*call.keywords, *map(self.entry, items)]
        return call

    def entry(self, node: Syntax) -> tuple[str | None, n.Node]:
        """`Name = value`, `[key] = value` or `{ key, value }`."""
        parts = children(node)
        if len(parts) != 2:
            return None, n.UNREADABLE
        key, value = parts
        if node.type == "assignment_expression" and key.type == "identifier":
            is_object = value.type == "initializer_expression" and child_of_type(
                value, "assignment_expression"
            )
            made = n.Call(n.Name("object"), (), list(map(self.entry, children(value)))) if is_object else None
            return self.text(key), made or self.lower(value)
        inner = first_child(key) if key.type == "element_binding_expression" else key
        return None, n.Fields([(self.lower(inner), self.lower(value))])

    def _anonymous_object_creation_expression(self, node: Syntax) -> n.Node:
        entries: list[tuple[n.Node | None, n.Node]] = []
        name = ""
        for child in children(node):
            if child.next_sibling and child.next_sibling.type == "=":
                name = self.text(child)
            else:
                entries.append((n.Constant(name or self.text(child).rpartition(".")[2]), self.lower(child)))
                name = ""
        return n.Fields(entries, None, self.line(node))

    def _array_creation_expression(self, node: Syntax) -> n.Node:
        items = child_of_type(node, "initializer_expression")
        return self.lower(items) if items else n.UNREADABLE

    _implicit_array_creation_expression = _array_creation_expression

    def _is_pattern_expression(self, node: Syntax) -> n.Node:
        subject, pattern = self.part(node, "expression"), node.child_by_field_name("pattern")
        is_negated = pattern is not None and pattern.type == "negated_pattern"
        pattern = first_child(pattern) if is_negated else pattern
        if pattern and (name := self.word(pattern, "name")):
            return n.Operation("", [self.declare(name, subject, node)])
        test = n.Operation("or", [n.Operation("==", [subject, label]) for label in self.labels(pattern)])
        return n.Operation("not", [test]) if is_negated else test

    def labels(self, pattern: Syntax | None) -> list[n.Node]:
        if pattern is not None and pattern.type in ("or_pattern", "parenthesized_pattern"):
            return [label for side in children(pattern) for label in self.labels(side)]
        return [self.lower(pattern) if pattern and pattern.type == "constant_pattern" else n.UNREADABLE]

    def _assignment_expression(self, node: Syntax) -> n.Node:
        assignment = self.assignment(node, self.part(node, "right"))
        if isinstance(assignment.target, n.Member) and assignment.target.name in _SET_AS_CALL:
            return self.call(node, assignment.target, [assignment.value])
        return assignment

    def _variable_declaration(self, node: Syntax) -> n.Node:
        return n.Block(
            [self.declare(name, value or n.UNREADABLE, it) for it, name, value in self.declared(node)]
        )

    def declared(self, node: Syntax | None) -> list[tuple[Syntax, str, n.Node | None]]:
        kind = node and node.child_by_field_name("type")
        return [
            (it, self.word(it, "name"), self.value(children(it)[-1], kind) if children(it)[1:] else None)
            for it in children(node)
            if it.type == "variable_declarator"
        ]

    def _local_function_statement(self, node: Syntax) -> n.Node:
        name, code = self.word(node, "name"), node.child_by_field_name("body")
        return self.declare(name, self.function(node, name, lambda: self.body(code), is_method=False), node)

    def block(self, node: Syntax | None) -> n.Block:
        """A local function may be called before the place where it is written."""
        body = super().block(node).body
        first = [it for it in body if isinstance(it, n.Assign) and isinstance(it.value, n.Function)]
        return n.Block([*first, *(it for it in body if not any(it is other for other in first))])

    def _foreach_statement(self, node: Syntax) -> n.Node:
        self.locals.add(self.word(node, "left"))
        return n.Loop(self.part(node, "left"), self.part(node, "right"), self.part(node, "body"))

    def _switch_statement(self, node: Syntax) -> n.Node:
        cases: list[tuple[Sequence[n.Node], n.Node]] = []
        labels: list[n.Node] = []
        for section in children(node.child_by_field_name("body")):
            code = [it for it in children(section) if it.type.endswith("statement") or it.type == "block"]
            heads = [label for it in children(section) if it not in code for label in self.labels(it)]
            labels = [*labels, *heads] if heads else []
            if code:
                cases.append((labels, n.Block([it for it in map(self.lower, code) if it is not n.EMPTY])))
                labels = []
        return switch(self.part(node, "value"), cases)

    def _switch_expression(self, node: Syntax) -> n.Node:
        subject, *arms = children(node)
        cases = [
            ([] if parts[0].type == "discard" else self.labels(parts[0]), self.lower(parts[-1]))
            for parts in map(children, arms)
            if parts
        ]
        return switch(self.lower(subject), cases)

    def _try_statement(self, node: Syntax) -> n.Node:
        catches = []
        for clause in (child for child in children(node) if child.type == "catch_clause"):
            caught = child_of_type(clause, "catch_declaration") or clause
            is_general = self.word(caught, "type").removeprefix("System.") in ("", "Exception")
            catches_all = is_general and not child_of_type(clause, "catch_filter_clause")
            name = self.word(caught, "name") or None
            catches.append(self.catch(clause, name, catches_all, clause.child_by_field_name("body")))
        after = self.lower(child_of_type(node, "finally_clause"))
        return n.Try(self.block(node.child_by_field_name("body")), catches, after)
