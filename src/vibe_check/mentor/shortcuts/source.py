"""A file, or a piece of one, with its syntax.

An edit shows only a fragment, which seldom parses as a whole. So the whole is asked only whether a place
is code, a comment or a string, and each construct of interest is parsed again by itself.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from typing import Literal

from tree_sitter import Language, Node

from vibe_check.mentor.effects.parsing import parse_tree

Family = Literal["python", "javascript", "go", "rust", "other"]
Place = Literal["code", "comment", "string"]

_GRAMMARS = {
    **dict.fromkeys(("py", "pyi"), "python"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
    "tsx": "tsx",
    "go": "go",
    "rs": "rust",
    "java": "java",
    "cs": "c_sharp",
}
_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("javascript", "typescript", "tsx"), "javascript"),
    "python": "python",
    "go": "go",
    "rust": "rust",
}
_MAX_CONSTRUCT_BYTES = 1_200
_MAX_ENDINGS = 12
_MAX_MATCHES = 200
_CLOSER = re.compile(rb"[})]")
_LINE_COMMENT = re.compile(rb"\s*(?:#(?!\[)|//|/?\*)")


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")())
    return Language(import_module(f"tree_sitter_{grammar}").language())


class Source:
    """Offsets are in bytes, as tree-sitter's are."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.data = text.replace("\r\n", "\n").encode("utf-8", "replace")
        self._grammar = _GRAMMARS.get(path.rpartition(".")[2].lower())
        self.family: Family = _FAMILIES.get(self._grammar or "", "other")

    @cached_property
    def _root(self) -> Node | None:
        return self.parse(self.data)

    def parse(self, code: bytes) -> Node | None:
        return parse_tree(_language(self._grammar), code) if self._grammar else None

    def find(self, pattern: re.Pattern[bytes], place: Place = "code") -> Iterator[re.Match[bytes]]:
        matches = islice(pattern.finditer(self.data), _MAX_MATCHES)
        return (match for match in matches if self.place_of(match.start()) == place)

    def node_at(self, offset: int) -> Node | None:
        return self._root.descendant_for_byte_range(offset, offset + 1) if self._root else None

    def place_of(self, offset: int) -> Place:
        node = self.node_at(offset)
        if node is None:
            return "comment" if _LINE_COMMENT.match(self.data, self.line_start(offset)) else "code"
        for outer in islice(lineage(node), 3):
            if "comment" in outer.type:
                return "comment"
            if "string" in outer.type or outer.type in ("regex", "jsx_text"):
                return "string"
        return "code"

    def line_number(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def line_start(self, offset: int) -> int:
        return self.data.rfind(b"\n", 0, offset) + 1

    def lines_from(self, offset: int, count: int) -> list[str]:
        """The line that holds `offset`, and those after it."""
        start = self.line_start(offset)
        text = self.data[start : start + _MAX_CONSTRUCT_BYTES].decode("utf-8", "replace")
        return [line.strip() for line in text.split("\n")[:count]]

    def lines_before(self, offset: int, count: int) -> list[str]:
        """Nearest first."""
        end = self.line_start(offset)
        text = self.data[max(0, end - _MAX_CONSTRUCT_BYTES) : end].decode("utf-8", "replace")
        return [line.strip() for line in reversed(text.splitlines()[-count:])]

    def line_at(self, offset: int) -> str:
        return self.lines_from(offset, 1)[0]

    def bracketed(self, offset: int, kind: str, lead: bytes = b"", tail: bytes = b"") -> Node | None:
        """The shortest `kind` of node that starts here and ends in a bracket, if it is a short one.

        `lead` and `tail` are what the grammar needs around it.
        """
        rest = self.data[offset : offset + _MAX_CONSTRUCT_BYTES]
        for closer in islice(_CLOSER.finditer(rest), _MAX_ENDINGS):
            root = self.parse(lead + rest[: closer.end()] + tail)
            if root and not root.has_error and (node := first_of(root, kind)):
                return node
        return None

    def indented(self, offset: int, kind: str, lead: bytes = b"") -> Node | None:
        """The Python clause that starts here, with the block under it."""
        first, *later = self.data[offset : offset + _MAX_CONSTRUCT_BYTES].split(b"\n")
        depths = [len(line) - len(line.lstrip()) for line in later if line.strip()]
        # A fragment's first line has lost its indentation, so the block's is taken from the block.
        inner = depths[0] if depths and first.split(b"#")[0].rstrip().endswith(b":") else None
        block = [first]
        for line in later if inner else ():
            if line.strip() and not line.startswith((b" " * (inner or 0), b"\t" * (inner or 0))):
                break
            block.append(line)
        root = self.parse(lead + b"\n".join(block) + b"\n")
        return first_of(root, kind) if root and not root.has_error else None


def lineage(node: Node | None) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node.parent


def descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.named_children))


def first_of(root: Node, kind: str) -> Node | None:
    return next((node for node in descendants(root) if node.type == kind), None)


def text_of(node: Node | None) -> str:
    return " ".join((node.text or b"").decode("utf-8", "replace").split()) if node else ""


def statements(block: Node) -> list[Node]:
    """Without comments and docstrings."""
    inner = [
        statement
        for child in block.named_children
        for statement in (child.named_children if child.type == "statement_list" else [child])
    ]
    return [node for node in inner if "comment" not in node.type and not text_of(node).startswith('"""')]


def has_comment(node: Node) -> bool:
    return any("comment" in inner.type for inner in descendants(node))
