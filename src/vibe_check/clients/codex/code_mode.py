"""The tool calls in a script of Codex's code mode, where the model writes JavaScript. Nothing is run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tree_sitter import Language, Node

from vibe_check.mentor.effects.parsing import parse_tree

COMPUTED = object()
"""A value that only running the script would give."""

_Names = dict[str, Any]
_MAX_CHARS = 1_000_000
_MAX_REPEATS = 50
_CODE_POINT = re.compile(r"\\[ux]\{?([0-9a-fA-F]+)\}?")


def script_calls(script: str) -> list[tuple[str, Any]]:
    """Each `tools.NAME(ARGUMENT)`, in the order written."""
    import tree_sitter_javascript

    root = parse_tree(Language(tree_sitter_javascript.language()), script.encode("utf-8", "replace"))
    return list(_calls(root, {})) if root else [("exec", COMPUTED)]


def _calls(node: Node, names: _Names) -> Iterator[tuple[str, Any]]:
    if loop := _loop(node, names):
        pattern, items, body = loop
        for item in items:
            yield from _calls(body, names | dict(_bindings(pattern, item)))
        return
    for child in node.named_children:
        yield from _calls(child, names)
    field = node.child_by_field_name
    if node.type == "variable_declarator":
        names.update(_bindings(field("name"), _value(field("value"), names)))
    elif node.type in ("assignment_expression", "augmented_assignment_expression"):
        names.update(_bindings(field("left"), COMPUTED))
    elif node.type == "call_expression" and (callee := _source(field("function"))).startswith("tools."):
        arguments = _parts(field("arguments"))
        yield callee.removeprefix("tools."), _value(arguments[0], names) if arguments else {}


def _loop(node: Node, names: _Names) -> tuple[Node | None, list[Any], Node] | None:
    """`for (const x of LIST)` or `LIST.map(x => ...)`, over a list that is written out."""
    field = node.child_by_field_name
    if node.type == "for_in_statement" and _source(field("operator")) == "of":
        pattern, items, body = field("left"), field("right"), field("body")
    elif node.type == "call_expression" and (method := field("function")) and _parts(field("arguments")):
        if _source(method.child_by_field_name("property")) not in ("map", "forEach"):
            return None
        callback = _parts(field("arguments"))[0].child_by_field_name
        pattern = callback("parameter") or next(iter(_parts(callback("parameters"))), None)
        items, body = method.child_by_field_name("object"), callback("body")
    else:
        return None
    values = _value(items, names)
    is_known = isinstance(values, list) and len(values) <= _MAX_REPEATS
    return (pattern, values, body) if body and is_known else None


def _bindings(pattern: Node | None, value: Any) -> Iterator[tuple[str, Any]]:
    kind = pattern.type if pattern else ""
    if kind == "identifier":
        yield _source(pattern), value
    elif kind == "array_pattern":
        for index, part in enumerate(_parts(pattern)):
            is_known = isinstance(value, list) and index < len(value)
            yield from _bindings(part, value[index] if is_known else COMPUTED)
    elif kind == "object_pattern":
        for name in map(_source, _parts(pattern)):
            yield name, value.get(name, COMPUTED) if isinstance(value, dict) else COMPUTED


def _value(node: Node | None, names: _Names) -> Any:
    if node is None:
        return COMPUTED
    field = node.child_by_field_name
    match node.type:
        case "identifier":
            return names.get(_source(node), COMPUTED)
        case "string" | "template_string":
            return _joined([_value(part, names) for part in _parts(node)])
        case "string_fragment":
            return _source(node)
        case "escape_sequence":
            return _unescaped(_source(node))
        case "template_substitution" | "parenthesized_expression" if _parts(node):
            return _value(_parts(node)[0], names)
        case "binary_expression" if _source(field("operator")) == "+":
            return _joined([_value(field("left"), names), _value(field("right"), names)])
        case "member_expression" if isinstance(holder := _value(field("object"), names), dict):
            return holder.get(_source(field("property")), COMPUTED)
        case "array":
            return [_value(part, names) for part in _parts(node)]
        case "object":
            fields = (_field(part, names) for part in _parts(node))
            return {name: value for name, value in fields if isinstance(name, str)}
        case "number" | "true" | "false" | "null":
            with suppress(ValueError):
                return json.loads(_source(node))
    return COMPUTED


def _field(node: Node, names: _Names) -> tuple[Any, Any]:
    if node.type == "shorthand_property_identifier":
        return _source(node), names.get(_source(node), COMPUTED)
    key = node.child_by_field_name("key")
    name = _source(key) if key and key.type == "property_identifier" else _value(key, names)
    return name, _value(node.child_by_field_name("value"), names)


def without_computed(value: Any) -> Any:
    """What is known of a value, as plain JSON."""
    if isinstance(value, dict):
        return {name: without_computed(item) for name, item in value.items() if item is not COMPUTED}
    if isinstance(value, list):
        return [without_computed(item) for item in value if item is not COMPUTED]
    return None if value is COMPUTED else value


def _joined(parts: list[Any]) -> Any:
    is_text = all(isinstance(part, str) for part in parts) and sum(map(len, parts)) <= _MAX_CHARS
    return "".join(parts) if is_text else COMPUTED


def _unescaped(escape: str) -> str:
    if code := _CODE_POINT.fullmatch(escape):
        return chr(min(int(code[1], 16), 0x10FFFF)).encode("utf-8", "replace").decode()
    return {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(escape[1:], escape[1:])


def _parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _source(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""
