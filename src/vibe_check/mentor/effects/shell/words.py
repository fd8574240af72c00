"""Expand words as a shell does: quotes, escapes, braces, `~`, variables and substitutions.

What cannot be known stays as written, such as `$NAME`. Globs are left for whoever takes the word as a path.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from tree_sitter import Node

from vibe_check.mentor.effects.shell.state import UNKNOWN, Shell, Stream
from vibe_check.mentor.effects.shell.syntax import Script

MAX_WORDS = 2_000
MAX_VALUE_CHARS = 200_000
# Stand-ins for unquoted syntax, so that quoted text is never split or brace-expanded.
_BREAK, _OPEN, _COMMA, _CLOSE = "\ue002", "\ue003", "\ue004", "\ue005"
_BRACE_MARKS = {"{": _OPEN, ",": _COMMA, "}": _CLOSE}
_UNMARK = str.maketrans({_BREAK: " ", _OPEN: "{", _COMMA: ",", _CLOSE: "}"})
_BRACE_GROUP = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_SPECIAL = re.compile(r"""[\\{},~$]""")
_UNQUOTED = re.compile(r"\\(.)|([{},])", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r"""\\([$`"\\])""")
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.DOTALL)
_C_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_PARAMETER = re.compile(r"\$\{?(\w+|[@*#])(\[[@*\d]\])?(:?[-=+?]|%%?|##?)?(.*?)\}?", re.DOTALL)
_IN_TEXT = re.compile(r"\\([$`\\])|(\$\w+|\$\{[^{}]{1,200}\})|\$\(([^()]{1,2000})\)|`([^`]{1,2000})`")
_TILDE = re.compile(r"(\w+=)?~([a-z_][\w-]*)?(?=/|$)")
_DRIVE_PATH = re.compile(r"[A-Za-z]:\\")


def unescape(text: str) -> str:
    """Resolves the escapes of `$'…'`, `printf` and `echo -e`."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "01234567" or (code[0] == "x" and code != "x"):
            return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
        return _C_LETTERS.get(code, escape[0])

    return _C_ESCAPE.sub(character, text)


class Expander:
    """Expands the words of one command. `sources` gathers the substitutions that fed them."""

    def __init__(self, script: Script, shell: Shell, substitute: Callable[[Node | str], Stream]) -> None:
        self._script = script
        self._shell = shell
        self._substitute = substitute
        self.sources: list[Stream] = []

    def words(self, nodes: Iterable[Node]) -> list[str]:
        words: list[str] = []
        for pieces in adjacent(nodes):
            text = self._script.between(pieces[0].start_byte, pieces[-1].end_byte)
            if (
                len(pieces) == 1 and pieces[0].type == "word" and not _SPECIAL.search(text)
            ) or _DRIVE_PATH.match(text):
                words.append(text)
            elif len(words) < MAX_WORDS:
                marked = self._join(pieces)
                fields = [field for field in marked.split(_BREAK) if field]
                fields = fields or ([""] if text[:1] in "\"'" and "@" not in text else [])
                words += [word for field in fields[:MAX_WORDS] for word in _expand_braces(field)]
        return words

    def value(self, nodes: Iterable[Node]) -> str:
        """One string, unsplit, as on the right of an assignment."""
        return self._join(list(nodes)).strip(_BREAK).translate(_UNMARK)

    def text(self, body: str) -> str:
        """Expands an unquoted heredoc, in which quotes mean nothing."""

        def expand(part: re.Match[str]) -> str:
            if part[1] or part[2]:
                return part[1] or self._parameter(part[2], quoted=True)
            return self._output(self._substitute(part[3] or part[4]), part[0], quoted=True)

        return _IN_TEXT.sub(expand, body).translate(_UNMARK)

    def _join(self, nodes: list[Node]) -> str:
        pieces = list(_flatten(nodes))
        parts, after_dollar = [], False
        for node in pieces:
            text = self._script.text(node)
            if after_dollar and node.type != "string":
                # The grammar splits `$a/$b.txt` after the second `$`.
                name = re.match(r"\w*", text)
                parts.append(self._parameter("$" + name[0], quoted=False) if name and name[0] else "$")
                parts.append(text[name.end() :] if name and name[0] else self._piece(node, text))
            elif node.type != "$" or node is pieces[-1]:
                parts.append(self._piece(node, text))
            after_dollar = node.type == "$"
        joined = "".join(parts)[:MAX_VALUE_CHARS]
        return self._with_home(joined) if pieces and pieces[0].type == "word" else joined

    def _with_home(self, word: str) -> str:
        tilde = _TILDE.match(word)
        if tilde is None:
            return word.replace("\ue006", "~")
        home = self._shell.variables.get("HOME", "")
        folder = home if not tilde[2] else "/root" if tilde[2] == "root" else f"{home}/../{tilde[2]}"
        return (tilde[1] or "") + folder + word[tilde.end() :]

    def _piece(self, node: Node, text: str) -> str:
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return unescape(text[2:-1])
            case "string":
                return self._double_quoted(node)
            case "word" | "brace_expression":
                return _UNQUOTED.sub(_unquoted_character, text)
        return self._dynamic(node, text, quoted=False)

    def _double_quoted(self, node: Node) -> str:
        parts, position = [], node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar counts the blanks before a `$` as part of the expansion.
                text = self._script.text(child).lstrip()
                start = child.end_byte - len(text.encode())
                parts.append(_QUOTED_ESCAPE.sub(r"\1", self._script.between(position, start)))
                parts.append(self._dynamic(child, text, quoted=True))
                position = child.end_byte
        parts.append(_QUOTED_ESCAPE.sub(r"\1", self._script.between(position, node.end_byte - 1)))
        return "".join(parts)

    def _dynamic(self, node: Node, text: str, *, quoted: bool) -> str:
        if node.type in ("simple_expansion", "expansion"):
            return self._parameter(text, quoted=quoted)
        if node.type == "command_substitution":
            return self._output(self._substitute(node), text, quoted=quoted)
        if node.type == "process_substitution":
            self.sources.append(self._substitute(node))
            return "/dev/fd/63"
        if node.type == "arithmetic_expansion" and "$(" in text[3:]:
            self._substitute(node)
        return text

    def _output(self, stream: Stream, written: str, *, quoted: bool) -> str:
        self.sources.append(stream)
        if stream.text is not None:
            return _split(stream.text.rstrip("\n"), quoted=quoted)
        return written if stream.names is None else _BREAK.join(stream.names)

    def _parameter(self, written: str, *, quoted: bool) -> str:
        parameter = _PARAMETER.fullmatch(written)
        if parameter is None:
            return written
        name, index, operator, operand = parameter.groups()
        items = self._shell.arrays.get("@" if name == "*" else name)
        if items is not None and not operator:
            return "".join(items[int(index[1]) :][:1]) if index and index[1].isdigit() else _BREAK.join(items)
        if name in self._shell.origins:
            self.sources.append(self._shell.origins[name])
        value = self._shell.lookup(name)
        if operator:
            value = _apply(operator, value, self.text(operand).strip("\"'"))
        elif operand:
            value = None
        if value is None:
            return UNKNOWN if self._shell.strict else written
        return _split(value, quoted=quoted)


def adjacent(nodes: Iterable[Node]) -> Iterator[list[Node]]:
    """Groups nodes that touch, and so are one word."""
    group: list[Node] = []
    for node in nodes:
        if group and node.start_byte != group[-1].end_byte:
            yield group
            group = []
        group.append(node)
    if group:
        yield group


def _flatten(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.type in ("concatenation", "command_name", "translated_string"):
            yield from _flatten(node.children)
        else:
            yield node


def _unquoted_character(match: re.Match[str]) -> str:
    # An escaped `~` is disguised until the place for the home folder has passed.
    return match[1].replace("~", "\ue006") if match[1] else _BRACE_MARKS[match[2]]


def _split(value: str, *, quoted: bool) -> str:
    return value if quoted or "$(" in value else re.sub(r"\s+", _BREAK, value)


def _apply(operator: str, value: str | None, operand: str) -> str | None:
    if operator[-1] in "-=":
        return value or operand
    if value is None or operator[-1] == "?":
        return value or None
    if operator[-1] == "+":
        return operand if value else ""
    if len(value) > 500 or "$" in value:
        return None
    lengths = range(len(value), -1, -1) if len(operator) == 2 else range(len(value) + 1)
    for length in lengths:
        cut = length if operator[0] == "#" else len(value) - length
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(removed, operand):
            return kept
    return value


def _expand_braces(word: str) -> list[str]:
    if _OPEN not in word or word.count(_OPEN) > 20:
        return [word.translate(_UNMARK)]
    done: dict[str, None] = {}
    waiting = [word]
    for _ in range(MAX_WORDS):
        if not waiting:
            break
        word = waiting.pop()
        if (group := _BRACE_GROUP.search(word)) is None:
            done[word.translate(_UNMARK)] = None
        else:
            waiting += [
                word[: group.start()] + part + word[group.end() :] for part in _choices(group[1])[::-1]
            ]
    return list(done)


def _choices(group: str) -> list[str]:
    if numbers := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", group):
        return [str(number) for number in range(int(numbers[1]), int(numbers[2]) + 1)[:100]]
    return group.split(_COMMA)[:100] if _COMMA in group else ["{" + group + "}"]
