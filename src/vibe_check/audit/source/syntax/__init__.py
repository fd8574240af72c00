"""Parse a source file, and lower it to the one small language that the resolver reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node as Syntax
from tree_sitter import Tree

from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.syntax.csharp_types import CSharpLowering
from vibe_check.audit.source.syntax.go import GoLowering
from vibe_check.audit.source.syntax.grammars import is_known_gap, parse
from vibe_check.audit.source.syntax.java import JavaLowering
from vibe_check.audit.source.syntax.javascript import JavaScriptLowering
from vibe_check.audit.source.syntax.lowering import Lowering, children
from vibe_check.audit.source.syntax.python import PythonLowering
from vibe_check.audit.source.syntax.rust import RustLowering

Language = Literal["python", "javascript", "go", "rust", "java", "csharp"]

CLASS_BASED = ("java", "csharp")
_LANGUAGES: dict[str, Language] = {
    "python": "python",
    "go": "go",
    "rust": "rust",
    "java": "java",
    "c_sharp": "csharp",
}
_LOWERINGS: dict[Language, type[Lowering]] = {
    "python": PythonLowering,
    "javascript": JavaScriptLowering,
    "go": GoLowering,
    "rust": RustLowering,
    "java": JavaLowering,
    "csharp": CSharpLowering,
}


@dataclass(eq=False, slots=True)
class SourceFile:
    path: str
    """With forward slashes, from the audited folder."""
    data: bytes
    grammar: str
    language: Language = field(init=False)
    _tree: Tree | None = None

    def __post_init__(self) -> None:
        self.language = _LANGUAGES.get(self.grammar, "javascript")

    @property
    def root(self) -> Syntax:
        if self._tree is None:
            self._tree = parse(self.grammar, self.data)
        return self._tree.root_node

    def forget_tree(self) -> None:
        """A tree takes some thirty times the memory of its text, and most are not needed again."""
        self._tree = None

    def errors(self) -> Iterator[Syntax]:
        """The places that could not be parsed, first to last."""
        pending = [self.root] if self.root.has_error else []
        while pending:
            node = pending.pop()
            inner = [] if node.is_error else [item for item in node.children if item.has_error]
            pending += reversed(inner)
            if not inner and not is_known_gap(self.grammar, node):
                yield node

    def first_error_line(self) -> int | None:
        return next((node.start_point[0] + 1 for node in self.errors()), None)

    def statements(self) -> Iterator[tuple[n.Span, n.Node]]:
        lowering = _LOWERINGS[self.language](self.data)
        start = 0
        for node in children(self.root):
            # Rust's attributes stand before their item, and count as part of it.
            if node.type != "attribute_item":
                if not node.is_error:
                    yield (start, node.end_byte), lowering.lower(node)
                start = node.end_byte
