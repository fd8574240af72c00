"""The tables of dangerous library calls: one TOML file for each language, beside this one.

A file maps each kind of call to its rows. A row's keys are the fields of `Row`.
"""

import tomllib
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Record, Value

Kind = Literal["shell", "eval", "sql", "path", "url", "deserialise", "option", "program", "route"]
"""What a value becomes. `url` is the host of a request, and `route` is its path."""


class Sink(NamedTuple):
    kind: Kind
    value: Value
    changes: str | None = None
    """What the call changes, in words, if it is certain to change something."""
    remark: str = ""
    """Why the value is dangerous there, if the call alone does not say."""
    runs_several: bool = False
    """The database's driver runs each statement of a text that holds several."""


@dataclass(frozen=True, slots=True)
class Row:
    kind: Literal["shell", "eval", "sql", "path", "url", "deserialise", "spawn", "start"]
    """`spawn` is given a program and its words; `start` runs a command that was built before."""
    calls: str
    """Names, with spaces between; `*` is any."""
    on: str = ""
    """Globs for what stands before the name, such as `os` or `httpx.*Client()`. Empty for a built-in."""
    takes: Sequence[int | str] = (0,)
    """The dangerous arguments: positions (-1 is the last), names of options, or `receiver`."""
    changes: str | None = None
    mode: int | None = None
    """Where a file's mode, or a request's method, is given."""
    by_text: bool = False
    """The name is a common one, so the call counts only if its text reads as a query."""
    program: str | None = None
    """The program that a wrapper library runs."""
    chain: str = ""
    """The calls of a builder that each add words to a command."""
    one_line: bool = False
    """The words may be given as one string."""
    inherits_stdin: bool = False
    """Unless told otherwise, the child reads the server's own stdin."""

    def values(self, call: Invocation) -> list[Value]:
        found = []
        for place in self.takes:
            if place == "receiver":
                found.append(call.receiver)
            elif isinstance(place, str):
                named = options_of(call)
                found += [named[place]] if place in named else []
            elif -len(call.args) <= place < len(call.args):
                found.append(call.args[place])
        return found


def options_of(call: Invocation) -> Mapping[str, Value]:
    """What a call is given by name: Python's keywords, or elsewhere an object."""
    if call.frame.language == "python":
        return call.keywords
    return next((value.fields for value in call.args if isinstance(value, Record)), call.keywords)


@cache
def read_table(name: str) -> Mapping[str, Any]:
    file = files(__package__) / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


@cache
def _rows_by_name(language: str) -> Mapping[str, Sequence[Row]]:
    found = defaultdict(list)
    for kind, rows in read_table(language).items():
        for fields in rows:
            row = Row(**fields | {"kind": kind})
            for name in row.calls.split():
                found[name].append(row)
    return found


def names_in(language: str) -> Container[str]:
    return _rows_by_name(language)


@lru_cache(maxsize=8192)
def row_for(language: str, path: str) -> Row | None:
    """The first row that fits a call."""
    owner, _, name = path.rpartition(".")
    rows = _rows_by_name(language)
    for row in (*rows.get(name, ()), *rows.get("*", ())):
        if any(fnmatchcase(owner, glob) for glob in row.on.split() or [""]):
            return row
    return None
