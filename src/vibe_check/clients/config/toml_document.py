"""Edit TOML, keeping its comments and layout, through the same methods as `JsonDocument`."""

import tomllib
from difflib import SequenceMatcher
from functools import reduce
from itertools import dropwhile, takewhile
from operator import getitem
from typing import Any

import tomlkit

from vibe_check.clients.config.json_document import KeyPath


class TomlDocument:
    """Raises ValueError for text that is not TOML, or whose layout cannot be edited safely."""

    is_strict = True

    def __init__(self, text: str) -> None:
        self.text = text
        self.data: Any = tomllib.loads(text)

    def set(self, path: KeyPath, value: Any) -> None:
        """The parent must exist."""
        _at(self.data, path[:-1])[path[-1]] = value
        try:
            self._assign(path, value)
        except ValueError:
            # Inside an inline table, or among dotted keys, a table cannot have a header of its own.
            self._assign(path, _inline(value))

    def remove(self, path: KeyPath) -> None:
        document = self._editable()
        del _at(document, path[:-1])[path[-1]]
        del _at(self.data, path[:-1])[path[-1]]
        self._adopt(document)

    def is_empty(self, path: KeyPath) -> bool:
        return not _at(self.data, path)

    def _assign(self, path: KeyPath, value: Any) -> None:
        document = self._editable()
        _at(document, path[:-1])[path[-1]] = value
        self._adopt(document)

    def _editable(self) -> tomlkit.TOMLDocument:
        return tomlkit.parse(self._text_with_lf)

    @property
    def _text_with_lf(self) -> str:
        return self.text.replace("\r\n", "\n") if self._is_crlf else self.text

    @property
    def _is_crlf(self) -> bool:
        return 0 < self.text.count("\r\n") == self.text.count("\n")

    def _adopt(self, document: tomlkit.TOMLDocument) -> None:
        text = _with_comments_in_place(self._text_with_lf, document.as_string())
        data = tomllib.loads(text)
        # Among dotted keys, a new table can take over the lines that follow it.
        if _without_empty_tables(data) != _without_empty_tables(self.data):
            raise ValueError("its layout cannot be edited without changing other settings")
        self.text, self.data = text.replace("\n", "\r\n") if self._is_crlf else text, data


def _at(container: Any, path: KeyPath) -> Any:
    return reduce(getitem, path, container)


def _with_comments_in_place(before: str, after: str) -> str:
    """tomlkit takes the comments above a table's header for the end of the table before it.

    So it deletes them with that table, and puts what is new between them and their header.
    """
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        added = new[new_start:new_end]
        if change == "delete" and (comments := _closing_comments(old[start:end])):
            lines += comments
        elif change == "delete" and end == len(old) and lines[-1:] == ["\n"]:
            # The blank line that was added along with the table.
            lines.pop()
        elif change == "insert" and end < len(old) and (comments := _closing_comments(lines)):
            above, addition = "".join(lines[: -len(comments)]), "".join(added).strip()
            gap = "\n\n" if addition.startswith("[") else "\n"
            lines = [f"{above.rstrip()}{gap}{addition}\n\n".lstrip(), *comments]
        else:
            lines += added
    return "".join(lines)


def _closing_comments(lines: list[str]) -> list[str]:
    """The comments after the last setting, except those that hang directly below it."""
    tail = [*takewhile(lambda line: line.lstrip()[:1] in ("", "#"), reversed(lines))][::-1]
    first_blank = next((number for number, line in enumerate(tail) if line.isspace()), 0)
    return [*dropwhile(str.isspace, tail[first_blank:])]


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _without_empty_tables(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    items = {key: _without_empty_tables(item) for key, item in value.items()}
    return {key: item for key, item in items.items() if item != {}}
