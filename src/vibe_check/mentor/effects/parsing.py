"""Run a tree-sitter parser with a bound on its time."""

import time

from tree_sitter import Language, Node, Parser

MAX_SECONDS = 1.0
_CHUNK_BYTES = 2_048


def parse_tree(language: Language, source: bytes) -> Node | None:
    """None if it ran out of time, as error recovery can on input that is not really code."""
    # A parser belongs to one thread, and is cheap to make.
    parser = Parser(language)
    if len(source) <= _CHUNK_BYTES:
        return parser.parse(source).root_node
    deadline = time.thread_time() + MAX_SECONDS
    tree = parser.parse(
        lambda offset, _point: (
            source[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""
        )
    )
    return tree.root_node if time.thread_time() < deadline else None
