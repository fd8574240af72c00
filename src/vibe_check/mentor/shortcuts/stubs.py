"""Code that says of itself that it is not written yet."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from vibe_check.mentor.file_kinds import is_test
from vibe_check.mentor.shortcuts.model import Shortcut
from vibe_check.mentor.shortcuts.revision import Revision
from vibe_check.mentor.shortcuts.source import Source, lineage, statements, text_of

_UNWRITTEN = rb"""\(\s*["'`][^"'`\n]{0,60}?(?i:not (?:yet )?implemented|unimplemented|todo\b)"""
_REFUSALS = {
    "python": re.compile(rb"\braise NotImplementedError\b"),
    "javascript": re.compile(rb"\bthrow new \w*Error" + _UNWRITTEN),
    "go": re.compile(rb"\b(?:panic|errors\.New|fmt\.Errorf)" + _UNWRITTEN),
    "rust": re.compile(rb"\b(?:todo|unimplemented)!\("),
}
_TODO = re.compile(rb"(?:#|//|/\*) *(?:TODO|FIXME)\b(?:\([^)\n]*\))?\W*(?P<implement>(?i:implement)\b)?")
_FUNCTIONS = frozenset({
    "function_definition", "function_declaration", "function_expression", "function_item",
    "method_definition", "method_declaration", "arrow_function",
})  # fmt: skip
_PLACEHOLDER = re.compile(
    r"""pass|\.\.\.|(?:return ?)?(?:(?:None|True|False|true|false|null|nil|undefined|\d+|""|''|\[\]|\{\}"""
    r"|Ok\(\(\)\))(?:, )?)*;?"
)


def find(source: Source, revision: Revision) -> Iterator[Shortcut]:
    if source.family not in _REFUSALS or is_test(source.path):
        return
    for match in source.find(_REFUSALS[source.family]):
        function = _function_at(source, match.start())
        if match[0] == b"todo!(" or (function and _only_refuses(function, source.line_at(match.start()))):
            yield _stub(source, match.start(), function, revision)
    for match in source.find(_TODO, "comment"):
        function = _function_at(source, match.start())
        if match["implement"] or (function and all(map(_PLACEHOLDER.fullmatch, _body(function)))):
            yield _stub(source, match.start(), function, revision)


def _function_at(source: Source, offset: int) -> Node | None:
    return next((node for node in lineage(source.node_at(offset)) if node.type in _FUNCTIONS), None)


def _body(function: Node) -> list[str]:
    body = function.child_by_field_name("body")
    return [text_of(statement) for statement in statements(body)] if body else []


def _only_refuses(function: Node, line: str) -> bool:
    """A refusal under a condition is a limit, and one in a base class is how a method is made abstract."""
    body = _body(function)
    if len(body) != 1 or not re.match(r"raise|throw|panic|return|unimplemented", body[0]):
        return False
    if re.search(r"\b(?:todo|yet)\b", line, re.I):
        return True
    if function.type == "function_definition":
        is_decorated = function.parent is not None and function.parent.type == "decorated_definition"
        parameters = text_of(function.child_by_field_name("parameters"))
        return not is_decorated and not re.match(r"\( ?(?:self|cls)\b", parameters)
    is_rust_method = "self" in text_of(function.child_by_field_name("parameters"))
    return function.type != "method_definition" and not is_rust_method


def _stub(source: Source, offset: int, function: Node | None, revision: Revision) -> Shortcut:
    is_old = function is not None and revision.kept([source.line_at(function.start_byte)])
    return Shortcut("stub", source.line_number(offset), source.line_at(offset), is_old)
