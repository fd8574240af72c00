"""Parse shell with tree-sitter, after rewriting the few forms that its grammar gets wrong.

The grammar misreads a heredoc that shares its line with `;` or another heredoc, and then takes the body
for commands. So bodies are lifted out first, and the operator becomes a redirection from a marker.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_bash
from tree_sitter import Language, Node

from vibe_check.mentor.effects.parsing import parse_tree

MAX_STAGES = 300
HEREDOC = "\ue000"
HERE_STRING = "\ue001"
_LANGUAGE = Language(tree_sitter_bash.language())
_TOKEN = re.compile(
    r"""\\. | \$'(?:[^'\\]|\\.){0,10000}' | ["'`()\n] | \$\( | (?<![^\s;&|(])\# | <<<[ \t]*
      | <<(?P<dash>-?)[ \t]*(?P<word>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()`'"])+)""",
    re.VERBOSE | re.DOTALL,
)
_NOT_A_SEPARATOR = re.compile(r"'[^']*'|\"[^\"]*\"|(?<=\|)\s+")
_MARKER = re.compile(f"<{HEREDOC}(\\d+)|<{HERE_STRING}")


@dataclass(frozen=True, slots=True)
class Heredoc:
    opener: str
    body: str
    expands: bool


@dataclass(frozen=True, slots=True)
class Script:
    root: Node | None
    """None if the parser ran out of time."""
    source: bytes
    heredocs: tuple[Heredoc, ...]

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode("utf-8", errors="replace")

    def as_written(self, start: int, end: int) -> str:
        text = self.between(start, end)
        return _MARKER.sub(lambda mark: self.heredocs[int(mark[1])].opener if mark[1] else "<<< ", text)


@lru_cache(maxsize=64)
def parse(text: str) -> Script:
    text = re.sub(f"[\0{HEREDOC}{HERE_STRING}]", "", text).replace("\r\n", "\n")
    heredocs: tuple[Heredoc, ...] = ()
    if "<<" in text or "`" in text or "\\\n" in text:
        text, heredocs = _Rewriter(text).run()
    source = text.encode("utf-8", errors="replace")
    return Script(None if _has_endless_pipeline(text) else parse_tree(_LANGUAGE, source), source, heredocs)


def _has_endless_pipeline(text: str) -> bool:
    """The grammar spends minutes on thousands of stages, after the last point at which it can be stopped."""
    if text.count("|") <= MAX_STAGES:
        return False
    statements = re.split(r"[;\n]|&&|\|\|", _NOT_A_SEPARATOR.sub("", text))
    return any(statement.count("|") > MAX_STAGES for statement in statements)


class _Rewriter:
    """Lifts heredocs, joins continued lines, and spells backticks as `$( )`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._open: list[str] = []
        self._waiting: list[re.Match[str]] = []
        self._heredocs: list[Heredoc] = []

    def run(self) -> tuple[str, tuple[Heredoc, ...]]:
        parts = []
        while token := _TOKEN.search(self._text, self._position):
            parts.append(self._text[self._position : token.start()])
            self._position = token.end()
            parts.append(self._rewrite(token))
        parts.append(self._text[self._position :])
        self._position = len(self._text)
        self._lift_bodies()
        return "".join(parts), tuple(self._heredocs)

    def _rewrite(self, token: re.Match[str]) -> str:
        text, inside = token[0], self._open[-1] if self._open else ""
        if text[0] == "\\":
            return "" if text == "\\\n" else text
        if text in ('"', "`"):
            closes = inside == text
            self._open[len(self._open) - closes :] = [] if closes else [text]
            return text if text == '"' else ")" if closes else "$( "
        if text == "$(":
            self._open.append("(")
        elif inside != '"':
            return self._rewrite_unquoted(token, inside)
        else:
            self._position = token.start() + 1
            return text[0]
        return text

    def _rewrite_unquoted(self, token: re.Match[str], inside: str) -> str:
        text = token[0]
        if text == "'":
            return text + self._take_through("'")
        if text == "#":
            comment = self._take_through("\n")
            self._position -= comment.endswith("\n")
            return text + comment.removesuffix("\n")
        if text.startswith("<<<"):
            return f"<{HERE_STRING}"
        if token["word"] and not token["word"].isdigit():  # `1 << 4` is a shift.
            self._waiting.append(token)
            return f"<{HEREDOC}{len(self._heredocs) + len(self._waiting) - 1}"
        if text == "\n":
            self._lift_bodies()
        elif text == "(":
            self._open.append("(")
        elif text == ")" and inside == "(":
            self._open.pop()
        return text

    def _take_through(self, closer: str) -> str:
        start = self._position
        self._position = self._text.find(closer, start) + 1 or len(self._text)
        return self._text[start : self._position]

    def _lift_bodies(self) -> None:
        for token in self._waiting:
            delimiter = re.sub(r"""['"\\]""", "", token["word"])
            indent = r"\t*" if token["dash"] else ""
            closer = re.compile(rf"^{indent}{re.escape(delimiter)}(?:$\n?|(?=\)))", re.MULTILINE)
            end = closer.search(self._text, self._position)
            body = self._text[self._position : end.start() if end else None]
            self._position = end.end() if end else len(self._text)
            body = re.sub(r"(?m)^\t+", "", body) if token["dash"] else body
            self._heredocs.append(Heredoc(token[0], body, expands=delimiter == token["word"]))
        self._waiting.clear()
