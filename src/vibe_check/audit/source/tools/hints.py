"""A quick search of the text for the places that are worth lowering and going through."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.syntax.nodes import Span

# Each pattern starts with a literal, which `re` finds many times faster than an alternation.
_MENTIONS = {
    "python": (
        rb"tool(?:(?<=[@.]tool)\b|s\b(?<=list_tools)|s/list|\((?<=add_tool\()|=(?<=on_call_tool=)|\(\)(?<=call_tool\(\)))",
        rb"@[\w.]*_tool\b",
        rb"Tool(?:\(|\.from_|(?:Base|Handler|Definition)?(?:\):|\[|:\s*\n))",
        rb"inputSchema[\"']?\s*[:=]",
        rb"\.(?:mount|import_server)\((?![^\n]*(?:dapter|://))",
    ),
    "javascript": (
        rb"\.tool\b",
        rb"Tool(?:(?<=registerTool)|(?<=addTool)|(?<=AppTool)|s?RequestSchema"
        rb"|(?:Base|Handler|Definition)?(?: extends|<| \{|\())",
        rb"inputSchema",
        rb"description\s*[:,]",
        rb"tools/(?:list|call)",
    ),
    "go": (rb"Tool\{", rb"New(?:Server)?Tool[(\[W]", rb"AddTool\(", rb"Tool struct", rb'nputSchema"?:'),
    "rust": (rb"tool[(\]]", rb"Tool(?:::new| \{|;)", rb"inputSchema", rb"input_schema:"),
    "java": (
        rb"Tool(?:(?<=@Tool)\b|(?<=@M[cC][pP]Tool)\b|\.builder|\((?<=[ .]Tool\()|Specification|Registration)",
        rb"Tool(?:Base|Handler|Definition)?(?:<.*>)?(?: extends| implements| \{)",
        rb"\.tool(?:Call)?\(",
        rb'"inputSchema"',
    ),
    "csharp": (
        rb"McpServerTool",
        rb"\[(?:Mcp|MCP)\w*Tool\b",
        rb"Tool(?:(?<=new Tool)\b|(?:Base|Handler|Definition)?(?:<.*>)?(?: :|\r?\n| \{)|s?Handler\b)",
        rb"nputSchema",
    ),
}


class Hints:
    """Where tools are mentioned; or, given names, where those are."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = frozenset(name.encode() for name in names)
        self._positions: dict[SourceFile, list[int]] = {}

    def in_file(self, file: SourceFile) -> list[int]:
        if file not in self._positions:
            patterns = [re.escape(name) + rb"\b" for name in self._names if name in file.data]
            self._positions[file] = sorted(
                match.start()
                for pattern in (patterns if self._names else _MENTIONS[file.language])
                for match in re.finditer(pattern, file.data)
            )
        return self._positions[file]

    def in_span(self, file: SourceFile, span: Span) -> bool:
        positions = self.in_file(file)
        return bisect_left(positions, span[0]) < bisect_left(positions, span[1])
