"""Edit TOML, keeping its comments and layout, through the same methods as `JsonDocument`."""

import tomllib
from functools import reduce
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
        return tomlkit.parse(self.text.replace("\r\n", "\n") if self._is_crlf else self.text)

    @property
    def _is_crlf(self) -> bool:
        return 0 < self.text.count("\r\n") == self.text.count("\n")

    def _adopt(self, document: tomlkit.TOMLDocument) -> None:
        text = document.as_string()
        data = tomllib.loads(text)
        # Among dotted keys, a new table can take over the lines that follow it.
        if _without_empty_tables(data) != _without_empty_tables(self.data):
            raise ValueError("its layout cannot be edited without changing other settings")
        self.text, self.data = text.replace("\n", "\r\n") if self._is_crlf else text, data


def _at(container: Any, path: KeyPath) -> Any:
    return reduce(getitem, path, container)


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
