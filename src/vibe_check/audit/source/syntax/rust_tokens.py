"""The parts of Rust that its grammar leaves loose: attributes, macro arguments and format strings."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node as Syntax

from vibe_check.audit.source.syntax import nodes as n

_TEST_ATTRIBUTE = re.compile(r"#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w*)(?::[^{}]*)?\}")


def is_test_code(node: Syntax) -> bool:
    return any(_TEST_ATTRIBUTE.match((item.text or b"").decode(errors="replace")) for item in preamble(node))


def preamble(node: Syntax) -> Iterator[Syntax]:
    """The attributes and comments above an item, nearest first."""
    above = node.prev_named_sibling
    while above is not None and above.type in ("attribute_item", "line_comment", "block_comment"):
        yield above
        above = above.prev_named_sibling


def between_commas(tokens: Sequence[Syntax]) -> Iterator[list[Syntax]]:
    group: list[Syntax] = []
    for token in tokens:
        if token.type == ",":
            yield group
            group = []
        elif not token.type.endswith("comment"):
            group.append(token)
    if group:
        yield group


def named_arguments(args: Sequence[n.Node]) -> list[tuple[str | None, n.Node]]:
    found: list[tuple[str | None, n.Node]] = []
    for argument in args:
        match argument:
            case n.Assign(n.Name(name), value):
                found.append((name, value))
            case n.Call(n.Name(name), inner):
                found.append(
                    (name, n.Fields([(n.Constant(key), value) for key, value in named_arguments(inner)]))
                )
    return found


def formatted(pattern: str, values: Sequence[n.Node]) -> n.Node:
    named = dict(named_arguments([value for value in values if isinstance(value, n.Assign)]))
    remaining, position = iter(values), 0
    parts: list[n.Node] = []
    for match in _PLACEHOLDER.finditer(pattern):
        parts.append(n.Constant(pattern[position : match.start()]))
        position = match.end()
        if match[1] is None:
            parts.append(n.Constant(match[0][0]))
        else:
            parts.append(named.get(match[1], n.Name(match[1])) if match[1] else next(remaining, n.UNREADABLE))
    return n.Template([*parts, n.Constant(pattern[position:])])
