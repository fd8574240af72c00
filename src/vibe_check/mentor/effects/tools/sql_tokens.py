"""Split SQL into statements of tokens, so that strings and comments are never read as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_GRAMMAR = r"""
      (?P<comment> --[^\n]* | /\*(?!!).*?(?:\*/|\Z) {comment} )
    | (?P<string> [eE]'(?:[^'\\]|\\.|'')*'? | {string} )
    | (?P<body> \$(?P<tag>\w*)\$ (?P<code>.*?) (?:\$(?P=tag)\$|\Z) )
    | (?P<name> "(?:[^"]|"")*"? | `[^`]*`? | \[[\w\ ]+\] )
    | (?P<end> ; | ^[ \t]*GO[ \t]*$ | ^[ \t]*[\\.][a-z][^\n;]* | \\[gG] )
    | (?P<number> \d+(?:\.\d+)?\b )
    | (?P<word> [\w$@\#{{}}]+ )
    | (?P<symbol> <> | [<>!]= | \S )
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE
_STANDARD = _GRAMMAR.format(comment="", string="'(?:[^']|'')*'?")
_MYSQL = _GRAMMAR.format(comment=r"| \#[^\n]* | /\*!\d* | \*/", string=r"'(?:[^'\\]|\\.|'')*'?")


@dataclass(frozen=True, slots=True)
class Token:
    type: str
    text: str
    """Without its quotes."""

    @property
    def key(self) -> str:
        """A keyword or symbol in upper case. What is quoted has none."""
        return self.text.upper() if self.type in ("word", "symbol") else ""


def statements(sql: str, *, mysql: bool = False) -> Iterator[list[Token]]:
    statement: list[Token] = []
    for found in re.finditer(_MYSQL if mysql else _STANDARD, sql, _FLAGS):
        kind = found.lastgroup or ""
        if kind == "end":
            if statement:
                yield statement
            statement = []
        elif kind == "body":
            statement.append(Token(kind, found["code"]))
        elif kind != "comment":
            statement.append(Token(kind, found[0][1:-1] if kind in ("string", "name") else found[0]))
    if statement:
        yield statement


def split_outside_brackets(tokens: list[Token], *keys: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.key == "(") - (token.key == ")")
        if depth == 0 and token.key in keys:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def bracketed(tokens: list[Token]) -> Iterator[list[Token]]:
    """The content of each outermost pair of brackets."""
    depth = start = 0
    for position, token in enumerate(tokens):
        if token.key == "(":
            depth += 1
            start = position + 1 if depth == 1 else start
        elif token.key == ")" and depth:
            depth -= 1
            if depth == 0:
                yield tokens[start:position]
