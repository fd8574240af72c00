"""Follow Python or JavaScript far enough to know the arguments of its calls. Nothing is run."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache

from tree_sitter import Language, Node

from vibe_check.mentor.effects.code.calls import UNKNOWN, Call, Program, Value
from vibe_check.mentor.effects.code.values import attribute, combine, result_of
from vibe_check.mentor.effects.launch import Launch
from vibe_check.mentor.effects.parsing import parse_tree
from vibe_check.mentor.paths import parent_of

MAX_DEPTH = 60
MAX_NODES = 30_000
_FUNCTIONS = ("function_definition", "function_declaration")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "\n": "", "\\": "\\", "'": "'", '"': '"', "`": "`"}
_IMPORTED = re.compile(r"(\w+|\*)(?:\s*(?::|\bas\b)\s*(\w+))?")
_REQUIRE = re.compile(r"""(?:await )?(?:require|import|__import__)\(\s*['"](?:node:)?([\w/.-]+)['"]\s*\)""")


@cache
def _grammar(language: str) -> Language:
    if language == "python":
        import tree_sitter_python

        return Language(tree_sitter_python.language())
    import tree_sitter_javascript

    return Language(tree_sitter_javascript.language())


def evaluate(launch: Launch, program: Program) -> None:
    source = launch.source.encode("utf-8", errors="replace")
    if (root := parse_tree(_grammar(launch.language), source)) is not None:
        _Evaluator(source, launch, program).run(root)


class _Evaluator:
    def __init__(self, source: bytes, launch: Launch, program: Program) -> None:
        self._source = source
        self._program = program
        self._variables: dict[str, Value] = {}
        if launch.path:
            self._variables = {"__file__": launch.path, "__dirname": parent_of(launch.path)}
        self._argv = {"sys.argv": [launch.path, *launch.arguments], "process.argv": ["", *launch.arguments]}
        if launch.path:
            self._argv["process.argv"].insert(1, launch.path)
        self._imports: dict[str, str] = {}
        self._functions: dict[str, Node] = {}
        self._called: set[str] = set()
        self._running: set[str] = set()
        self._depth = 0
        self._nodes = 0

    def run(self, root: Node) -> None:
        self._value(root)
        # A function that is handed on, rather than called, presumably runs too.
        if waiting := self._functions.keys() - self._called:
            mentions = Counter(re.findall(r"\w+", self._source.decode()))
            for name in sorted(waiting):
                if mentions[name] > 1 and name not in self._called:
                    self._enter(name, [])

    def _text(self, node: Node | None) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def _value(self, node: Node | None) -> Value:
        self._nodes += 1
        if node is None or self._depth > MAX_DEPTH or self._nodes > MAX_NODES:
            return None
        self._depth += 1
        value = _HANDLERS.get(node.type, _Evaluator._children)(self, node)
        self._depth -= 1
        return value

    def _field(self, node: Node, *names: str) -> Node | None:
        return next(filter(None, map(node.child_by_field_name, names)), None)

    def _children(self, node: Node) -> Value:
        for child in node.named_children:
            if child.child_count:
                self._value(child)
        return None

    def _inner(self, node: Node) -> Value:
        return self._value(node.named_children[0]) if node.named_child_count else None

    def _identifier(self, node: Node) -> Value:
        return self._variables.get(self._text(node))

    def _string(self, node: Node) -> Value:
        is_raw = "r" in self._text(node.children[0]).lower() if node.child_count else False
        parts: list[Value] = []
        for child in node.named_children:
            if child.type in ("interpolation", "template_substitution"):
                parts.append(self._inner(child))
            elif child.type not in ("string_start", "string_end"):
                text = self._text(child)
                parts.append(text if is_raw else _ESCAPE.sub(lambda m: _ESCAPES.get(m[1], m[0]), text))
        return parts[0] if len(parts) == 1 else combine(parts)

    def _concatenation(self, node: Node) -> Value:
        return combine([self._value(child) for child in node.named_children])

    def _list(self, node: Node) -> Value:
        items = [self._value(child) for child in node.named_children if child.type != "comment"]
        return [item if isinstance(item, str) else UNKNOWN for item in items]

    def _binary(self, node: Node) -> Value:
        operator = self._text(node.child_by_field_name("operator"))
        sides = [self._value(node.child_by_field_name(side)) for side in ("left", "right")]
        return combine(sides, as_path=operator == "/") if operator in ("+", "/") and any(sides) else None

    def _member(self, node: Node) -> Value:
        if self._text(node) in ("process.env.HOME", "process.env.USERPROFILE"):
            return self._program.home
        owner = self._value(node.child_by_field_name("object"))
        return attribute(owner, self._text(self._field(node, "attribute", "property")), self._program.cwd)

    def _subscript(self, node: Node) -> Value:
        owner, index = (
            self._field(node, "value", "object"),
            self._text(self._field(node, "subscript", "index")),
        )
        if self._text(owner).endswith(("environ", ".env")) and index.strip("'\"") in ("HOME", "USERPROFILE"):
            return self._program.home
        items = self._argv.get(self._text(owner)) or self._value(owner)
        if not isinstance(items, list) or not (position := re.fullmatch(r"(\d{1,3})(:?)", index, re.ASCII)):
            return None
        rest = items[int(position[1]) :]
        return rest if position[2] else next(iter(rest), None)

    def _assignment(self, node: Node) -> Value:
        name, right = self._text(self._field(node, "left", "name")), self._field(node, "right", "value")
        if required := _REQUIRE.match(self._text(right)[:200]):
            self._bind_imports(name, required[1], are_members=name.startswith("{"))
        self._variables[name] = self._value(right)
        return None

    def _alias(self, node: Node) -> Value:
        self._variables[self._text(node.child_by_field_name("alias"))] = self._inner(node)
        return None

    def _loop(self, node: Node) -> Value:
        """The body is read once, with the variable standing for every item."""
        self._variables[self._text(node.child_by_field_name("left"))] = self._value(
            self._field(node, "right")
        )
        return self._value(node.child_by_field_name("body"))

    def _comprehension(self, node: Node) -> Value:
        for clause in node.named_children[1:]:
            self._value(clause)
        return self._inner(node)

    def _import(self, node: Node) -> Value:
        text = self._text(node)
        if named := re.match(r"from\s+([\w.]+)\s+import\s(.*)", text, re.DOTALL):
            self._bind_imports(named[2], named[1], are_members=True)
        elif named := re.match(r"""import\s(.*)\sfrom\s+['"](?:node:)?([^'"]+)""", text, re.DOTALL):
            self._bind_imports(named[1], named[2], are_members="{" in named[1])
        else:
            self._imports |= {alias: module for module, alias in re.findall(r"(\w+) as (\w+)", text)}
        return None

    def _bind_imports(self, names: str, module: str, *, are_members: bool) -> None:
        for name, alias in _IMPORTED.findall(names):
            self._imports[alias or name] = f"{module}.{name}" if are_members else module

    def _define(self, node: Node) -> Value:
        self._functions[self._text(node.child_by_field_name("name"))] = node
        return None

    def _enter(self, name: str, arguments: list[Value]) -> None:
        if name in self._running:
            return
        function, outer = self._functions[name], self._variables
        parameters = self._field(function, "parameters")
        names = (
            [re.split(r"\W", self._text(part))[0] for part in parameters.named_children] if parameters else []
        )
        names = [name for name in names if name != "self"]
        self._variables = outer | dict.fromkeys(names) | dict(zip(names, arguments, strict=False))
        self._called.add(name)
        self._running.add(name)
        self._value(function.child_by_field_name("body"))
        self._running.discard(name)
        self._variables = outer

    def _call(self, node: Node) -> Value:
        function = self._field(node, "function", "constructor")
        if function is None:
            return None
        owner = function.child_by_field_name("object")
        written = _REQUIRE.sub(r"\1", self._text(function)[-200:])
        head, dot, tail = written.partition(".")
        module, _, name = (self._imports.get(head, head) + dot + tail).rpartition(".")
        call = Call(module.rpartition(".")[2], name, self._text(node)[:300], receiver=self._value(owner))
        arguments = node.child_by_field_name("arguments")
        for argument in arguments.named_children if arguments else ():
            if argument.type == "arrow_function":
                item = self._text(self._field(argument, "parameter", "parameters")).strip("()")
                self._variables[item] = call.receiver if name in ("forEach", "map") else None
            self._add_argument(call, argument)
        if name in self._functions and module in ("", "self"):
            self._enter(name, call.arguments)
        self._program.call(call)
        return result_of(call, self._program)

    def _add_argument(self, call: Call, node: Node) -> None:
        if node.type in ("keyword_argument", "pair"):
            name = self._text(self._field(node, "name", "key")).strip("'\"")
            call.keywords[name] = self._value(node.child_by_field_name("value"))
        elif node.type == "object":
            for pair in node.named_children:
                self._add_argument(call, pair)
        elif node.type != "comment":
            call.arguments.append(self._value(node))


_HANDLERS: dict[str, Callable[[_Evaluator, Node], Value]] = {
    **dict.fromkeys(("call", "call_expression", "new_expression"), _Evaluator._call),
    **dict.fromkeys(("string", "template_string"), _Evaluator._string),
    **dict.fromkeys(("list", "tuple", "array"), _Evaluator._list),
    **dict.fromkeys(("binary_operator", "binary_expression"), _Evaluator._binary),
    **dict.fromkeys(("attribute", "member_expression"), _Evaluator._member),
    **dict.fromkeys(("subscript", "subscript_expression"), _Evaluator._subscript),
    **dict.fromkeys(("assignment", "assignment_expression", "variable_declarator"), _Evaluator._assignment),
    **dict.fromkeys(("for_statement", "for_in_statement", "for_in_clause"), _Evaluator._loop),
    **dict.fromkeys(("import_statement", "import_from_statement"), _Evaluator._import),
    **dict.fromkeys(("parenthesized_expression", "await", "await_expression"), _Evaluator._inner),
    **dict.fromkeys(_FUNCTIONS, _Evaluator._define),
    "as_pattern": _Evaluator._alias,
    "concatenated_string": _Evaluator._concatenation,
    "identifier": _Evaluator._identifier,
    "list_comprehension": _Evaluator._comprehension,
}
