"""Calls at which a value becomes a command, code, a query, a path or an address."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.library import as_list
from vibe_check.audit.source.resolver.values import (
    List,
    Record,
    Text,
    Unknown,
    Value,
    call_chain,
    entries,
    outline,
)

Kind = Literal["shell", "eval", "sql", "path", "url", "deserialise"]


class Sink(NamedTuple):
    kind: Kind
    value: Value
    changes: str | None = None
    """What the call changes, in words, if it is certain to change something."""


_SHELL = re.compile(
    r"os\.(?:system|popen)|subprocess\.get(?:status)?output|asyncio\.(?:subprocess\.)?create_subprocess_shell"
    r"|(?:child_process|shelljs)\.exec(?:Sync)?|execa\.execaCommand(?:Sync)?"
)
_SPAWN = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen)|asyncio\.create_subprocess_exec"
    r"|child_process\.(?:spawn|execFile)(?:Sync)?|execa(?:\.execa(?:Sync)?)?|os/exec\.Command(?:Context)?"
)
_INTERPRETERS: dict[str, Kind] = {
    **dict.fromkeys(("sh", "bash", "zsh", "cmd", "powershell", "pwsh"), "shell"),
    **dict.fromkeys(("python", "python3", "node", "osascript", "ruby", "perl"), "eval"),
}
_EVAL = {
    "python": re.compile(r"eval|exec"),
    "javascript": re.compile(r"eval|Function|vm\.(?:runIn\w+|Script)"),
}
_DESERIALISE = re.compile(
    r"(?:c?[pP]ickle|dill|marshal|cloudpickle|joblib)\.loads?|jsonpickle\.decode|yaml\.(?:unsafe_)?load(?:_all)?"
    r"|pandas\.read_pickle|node-serialize\.unserialize"
)
_SQL_CALL = re.compile(
    r"execute(?:many|script|_batch|_query)?|exec|query(?:_row|_as|_map)?|prepare|raw|unsafe|run|all|sql|read_sql\w*"
    r"|fetch(?:row|val|_all)?|\$(?:query|execute)RawUnsafe|(?:Query|QueryRow|Exec|Prepare)(?:Context)?"
)
_SQL_DRIVER = re.compile(
    r"sqlite|psycopg|asyncpg|mysql|duckdb|sqlalchemy|database/sql|pgx|^pg\b|sqlx|cursor\(\)|odbc"
)
_SQL_TEXT = re.compile(
    r"\s*(?:select\b.*\bfrom\b|with\b.*\bselect\b|pragma\b|describe\b|explain\b"
    r"|show\ (?:tables|columns|create)"
    r"|(?P<write>insert\s+(?:or\s+\w+\s+)?into|update\b.*\bset\b|delete\s+from|truncate\b"
    r"|(?:drop|alter|create)\s+(?:table|index|database|view|schema)\b(?!\s+if\s+not)))",
    re.IGNORECASE | re.DOTALL,
)
_FILE_CALL = re.compile(
    r"open|(?:io|aiofiles|codecs)\.open|os\.(?:remove|unlink|rmdir|rename|listdir|scandir|walk)"
    r"|shutil\.(?:rmtree|copy\w*|move)"
    r"|os\.(?:ReadFile|WriteFile|Open|OpenFile|Create|Remove|RemoveAll|ReadDir|Rename)"
    r"|io/ioutil\.(?:Read|Write)File|(?:std|tokio)\.fs\.(?:read\w*|write|remove_\w+|rename|copy|File\.(?:open|create))"
    r"|fs(?:[/.]promises|-extra)?\.(?:(?:read|write|append|copy)File|readdir|unlink|rm|rmdir|rename"
    r"|create(?:Read|Write)Stream)(?:Sync)?"
)
_PATH_METHODS = frozenset(
    {"read_text", "read_bytes", "write_text", "write_bytes", "unlink", "rmdir", "iterdir", "open"}
)
_DELETES = re.compile(r"remove|unlink|^rm", re.IGNORECASE)
_WRITES = re.compile(r"write|append|^create$|rename|move", re.IGNORECASE)
_HTTP_CLIENT = re.compile(r"(?:requests|httpx2?|aiohttp|urllib3?|axios|got|ky|undici|net/http|reqwest)\b")
_FETCHES = frozenset({"fetch", "node-fetch", "undici.fetch", "axios"})
_HTTP_VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "urlopen", "urlretrieve"})
_HAS_HOST = re.compile(r"(?:[a-z]+://[^/?#]+|…|^)[/?#]")


def sinks_of(call: Invocation) -> Iterable[Sink]:
    return _sinks_of(call) if _may_be_sink(call.path, call.name) else ()


@lru_cache(maxsize=8192)
def _may_be_sink(path: str, name: str) -> bool:
    """Most calls are ruled out by what they call, and the same few come up again and again."""
    patterns = (_SHELL, _SPAWN, *_EVAL.values(), _DESERIALISE, _FILE_CALL)
    return bool(
        any(pattern.fullmatch(path) for pattern in patterns)
        or "Command.new()" in path
        or name in _PATH_METHODS
        or path in _FETCHES
        or _HTTP_CLIENT.match(path)
        or _SQL_CALL.fullmatch(name)
    )


def _sinks_of(call: Invocation) -> Iterator[Sink]:
    path, first = call.path, call.argument(0)
    if _SHELL.fullmatch(path):
        yield Sink("shell", call.argument(0, "cmd", "command"))
    elif _SPAWN.fullmatch(path) or (call.name in ("arg", "args") and "Command.new()" in path):
        yield from _spawned(call)
    elif (evaluates := _EVAL.get(call.frame.language)) and evaluates.fullmatch(path):
        yield Sink("eval", call.argument(len(call.args) - 1) if path == "Function" else first)
    elif _DESERIALISE.fullmatch(path):
        loader = call.argument(1, "Loader")
        if not (isinstance(loader, Unknown) and re.search("Safe|Base|Full", loader.name)):
            yield Sink("deserialise", first)
    elif _FILE_CALL.fullmatch(path):
        yield Sink("path", call.argument(0, "file"), _file_change(call, call.argument(1, "mode")))
    elif call.name in _PATH_METHODS and call.frame.language == "python" and _may_be_path(call.receiver):
        yield Sink("path", call.receiver, _file_change(call, call.argument(0, "mode")))
    elif request := _request(call):
        yield request
    elif _SQL_CALL.fullmatch(call.name):
        yield from _queries(call)


def _may_be_path(value: Value) -> bool:
    return isinstance(value, str | Text) or (isinstance(value, Unknown) and value.origin is not None)


def _file_change(call: Invocation, mode: Value) -> str | None:
    if _DELETES.search(call.name):
        return "deletes a file"
    opens_to_write = call.name == "open" and isinstance(mode, str) and not {"w", "a", "x"}.isdisjoint(mode)
    return "writes a file" if opens_to_write or _WRITES.search(call.name) else None


def _spawned(call: Invocation) -> Iterator[Sink]:
    given: Sequence[Value] = call.args[1:] if call.name == "CommandContext" else call.args
    if call.frame.language == "rust":
        links = [link for link in call_chain(call.callee) if link.name in ("new", "arg", "args")]
        given = [*(value for link in links for value in link.args or ()), *given]
    given = [call.keywords["args"]] if "args" in call.keywords else given
    words = [word for value in given if not isinstance(value, Record) for word in _words(value)]
    if any(options.get("shell") is True for options in (call.keywords, *map(entries, given))):
        yield Sink("shell", List(words))
        return
    kind = _INTERPRETERS.get(outline(words[0]).rpartition("/")[2].removesuffix(".exe")) if words else None
    flags = [outline(word).lower() for word in words]
    for flag, script in zip(flags, words[1:], strict=False):
        if kind and flag in ("-c", "-lc", "/c", "-command", "-e"):
            yield Sink(kind, script)


def _words(value: Value) -> list[Value]:
    return as_list(value).items if isinstance(value, List) else [value]


def _request(call: Invocation) -> Sink | None:
    verb, is_client = call.name.lower(), _HTTP_CLIENT.match(call.path)
    if call.path in _FETCHES:
        url = entries(call.argument(0)).get("url", call.argument(0))
        verb = outline(entries(call.argument(len(call.args) - 1)).get("method")).lower()
    elif (
        is_client
        and verb in _HTTP_VERBS
        and not re.search(r"\.(?:json|headers?|params|cookies|query)\b", call.path, re.I)
    ):
        url = call.argument(0, "url")
    elif is_client and verb in ("request", "stream", "newrequest", "newrequestwithcontext"):
        shift = int(verb.endswith("context"))
        method, url = call.argument(shift, "method"), call.argument(shift + 1, "url")
        verb = (
            method.name.removeprefix("Method") if isinstance(method, Unknown) else outline(method)
        ).lower()
    else:
        return None
    # POST is left out: searches use it too.
    change = f"sends an HTTP {verb.upper()}" if verb in ("put", "patch", "delete") else None
    return Sink("url", _host_of(url), change)


def _host_of(url: Value) -> Value:
    """The part of an address that can choose the server."""
    if not isinstance(url, Text):
        return url
    for position, part in enumerate(url.parts):
        if isinstance(part, Unknown) and part.origin:
            before = outline(Text(url.parts[:position]))
            is_fixed = _HAS_HOST.search(before) or (before and "://" not in before)
            return None if is_fixed else part
    return None


def _queries(call: Invocation) -> Iterator[Sink]:
    position = int(call.name.endswith("Context") or "pgx" in call.path)
    query = call.argument(position, "sql", "query")
    statement = _SQL_TEXT.match(outline(query)[:2000]) if isinstance(query, str | Text) else None
    if statement:
        yield Sink(
            "sql", query, f"runs SQL {statement['write'].split()[0].upper()}" if statement["write"] else None
        )
    elif isinstance(query, Unknown | Text) and _SQL_DRIVER.search(call.path):
        yield Sink("sql", query)
