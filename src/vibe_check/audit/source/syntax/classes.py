"""What the Java and C# lowerings share. In both, a bare name may be a member of the class around it."""

from collections.abc import Callable, Sequence

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.lowering import Lowering, children, first_child, operation

THIS = n.Name("this")
CONSTRUCTOR = "constructor"
INITIALISER = "<initialiser>"


class ClassLowering(Lowering):
    def __init__(self, data: bytes, first_line: int = 1) -> None:
        super().__init__(data, first_line)
        self.locals: set[str] = set()
        """Those declared so far in the method that is being lowered."""
        self.opened: list[n.Node] = []
        """The classes whose static members the file imports."""

    _binary_expression = Lowering.binary

    def slots(self, parameters: Syntax | None) -> Sequence[n.Slot]:
        raise NotImplementedError

    def declare(self, name: str, value: n.Node, node: Syntax) -> n.Node:
        self.locals.add(name)
        return n.Assign(n.Name(name), value, self.line(node))

    def assignment(self, node: Syntax, value: n.Node) -> n.Assign:
        target, operator = self.part(node, "left"), self.word(node, "operator")[:-1]
        if isinstance(target, n.Name) and target.name not in self.locals:
            target = n.Member(THIS, target.name)
        return n.Assign(target, operation(operator, [target, value]) if operator else value, self.line(node))

    def function(
        self, node: Syntax, name: str, lower_body: Callable[[], n.Node], *, is_method: bool
    ) -> n.Function:
        around = set() if is_method else self.locals

        def in_own_scope() -> n.Node:
            outer, self.locals = self.locals, around | {slot.name for slot in made.parameters}
            try:
                return lower_body()
            finally:
                self.locals = outer

        made = n.Function(
            name,
            self.line(node.child_by_field_name("name") or node),
            node.byte_range,
            lambda: self.slots(node.child_by_field_name("parameters")),
            in_own_scope,
            receiver="this" if is_method else None,
        )
        return made

    def body(self, node: Syntax | None) -> n.Node:
        """A block, or an expression that is returned."""
        if node is None or node.type in self.BLOCKS:
            return self.block(node)
        return n.Return(self.lower(node), self.line(node))

    def _lambda_expression(self, node: Syntax) -> n.Node:
        return self.function(node, "", lambda: self.body(node.child_by_field_name("body")), is_method=False)

    def field(
        self, node: Syntax, name: str, kind: n.Node | None, value: n.Node | None, modifiers: set[str]
    ) -> n.Slot:
        # A variable's first value must not settle a branch that a later one would take.
        if isinstance(value, n.Constant) and modifiers.isdisjoint({"final", "const", "readonly"}):
            value = None if value.value is None else n.Operation("or", [n.UNREADABLE, value])
        tags = {} if modifiers.isdisjoint({"static", "const"}) else {"static": name}
        return n.Slot(name, self.line(node), kind, value, tags=tags, span=node.byte_range)

    def storing_constructor(self, node: Syntax, slots: Sequence[n.Slot], body: n.Node) -> n.Function:
        """That of a record, whose parameters are its fields."""
        for slot in slots:
            slot.tags = {**slot.tags, "field": slot.name}
        span = (node.start_byte, node.start_byte)
        return n.Function(CONSTRUCTOR, self.line(node), span, lambda: slots, lambda: body, receiver="this")

    def class_of(
        self, node: Syntax, bases: Sequence[n.Node], members: Sequence[n.Slot | n.Function]
    ) -> n.Class:
        methods = [member for member in members if isinstance(member, n.Function)]
        fields = [member for member in members if isinstance(member, n.Slot)]
        name = node.child_by_field_name("name")
        return n.Class(self.text(name), self.line(name or node), bases, fields, methods, opened=self.opened)

    def nested(self, node: Syntax) -> n.Slot:
        declared = self.lower(node)
        value = declared.value if isinstance(declared, n.Assign) else None
        return self.field(node, self.word(node, "name"), None, value, {"static"})

    def unary(self, node: Syntax) -> n.Node:
        return n.Operation("not" if self.text(node).startswith("!") else "", self.each(node))

    def _cast_expression(self, node: Syntax) -> n.Node:
        return self.part(node, "value")

    def _if_statement(self, node: Syntax) -> n.Node:
        return n.If(*(self.part(node, name) for name in ("condition", "consequence", "alternative")))

    def _while_statement(self, node: Syntax) -> n.Node:
        body = node.child_by_field_name("body")
        head = [self.lower(child) for child in children(node) if child != body]
        return n.Block([*head, n.If(n.UNREADABLE, self.lower(body), n.EMPTY)])

    _for_statement = _do_statement = _while_statement

    def _return_statement(self, node: Syntax) -> n.Node:
        value = first_child(node)
        return n.Return(self.lower(value) if value else n.NULL, self.line(node))

    def _throw_statement(self, node: Syntax) -> n.Node:
        return n.Raise()

    def _null_literal(self, node: Syntax) -> n.Node:
        return n.NULL

    def _character_literal(self, node: Syntax) -> n.Node:
        return n.Constant(self.text(node)[1:-1].replace("\\\\", "\\").replace("\\'", "'"))


def dotted(names: Sequence[str]) -> n.Node:
    node: n.Node = n.Name(names[0])
    for name in names[1:]:
        node = n.Member(node, name)
    return node
