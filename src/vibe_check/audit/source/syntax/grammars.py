"""The tree-sitter grammars, each loaded on first use."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Tree

GRAMMAR_BY_SUFFIX = {
    ".py": "python",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".jsx": "javascript",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
    ".cs": "c_sharp",
}


def parse(grammar: str, data: bytes) -> Tree:
    return Parser(_language(grammar)).parse(data)


def is_known_gap(grammar: str, error: Node) -> bool:
    """TypeScript's `export type * from` is newer than its grammar, which reads all of it but `type`."""
    statement = error.parent
    is_export = grammar in ("typescript", "tsx") and statement and statement.type == "export_statement"
    return bool(is_export) and error.text == b"type"


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")())
    return Language(import_module(f"tree_sitter_{grammar}").language())
