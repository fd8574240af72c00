"""The parts of the four standard libraries that build names, descriptions, lists and paths."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    MAX_ITEMS,
    UNKNOWN,
    Closure,
    List,
    Namespace,
    Origin,
    Record,
    Text,
    Type,
    Unknown,
    Value,
    concatenate,
    derived,
    outline,
    truth,
)

_SAME_AS_ARGUMENT = re.compile(
    r"""str|String|string|list|tuple|sorted|set|Set|frozenset|Some|Ok|_|structuredClone
      | decodeURIComponent|functools\.partial|contextlib\.a?closing|os\.fspath|Request
      | url\.fileURLToPath|strings\.Trim\w*
      | Array\.from|Object\.freeze|Promise\.(?:resolve|all)|Buffer\.from|copy\.(?:deep)?copy
      | (?:.*\.)?(?:dedent|cleandoc|gettext|promisify|Ptr|RawMessage|Path|TrimSpace|ToLower|b64decode|unquote)
      | (?:.*\.)?(?:String|PathBuf|Cow|Box|Arc|Path)\.(?:new|from|Borrowed|Owned)
      | (?:.*[./])?path\.(?:abspath|realpath|normpath|expanduser|expandvars|normalize|dirname)
      | (?:.*[./])?(?:path|filepath)\.(?:Abs|Clean|Dir|EvalSymlinks)
      | fs(?:[/.]promises)?\.realpath(?:Sync)?|(?:std|tokio)\.fs\.canonicalize
      | urllib\.parse\.url(?:parse|split)|httpx\.URL|(?:\w+\.)?Url\.parse
      | io\.(?:Bytes|String)IO|URL|url\.URL|net/url\.Parse
      | sqlalchemy\.(?:sql\.)?text|urllib\.request\.Request""",
    re.VERBOSE,
)
_JOINS_PATHS = re.compile(r"(?:.*[./])?(?:path|filepath)\.(?:join|resolve|Join)|pathlib\.Path")
_DECODES = re.compile(r"loads|parse|model_validate|parse_obj|from_value|from_str|split(?:ext)?|Split|Fields")
_READS_ARGUMENT = re.compile(r"(?:Parse|Extract)(?:String|StringMap|Argument|Map)")
"""mcp-go's functions that take a request and the name of a parameter."""
_SAME_AS_RECEIVER = frozenset(
    "to_string to_owned into clone cloned copy as_str as_ref as_deref unwrap expect toString String valueOf"  # noqa: SIM905
    " encode decode resolve expanduser absolute bind filter sort toSorted slice iter into_iter collect"
    " to_vec unwrap_or unwrap_or_default unwrap_or_else ok_or ok_or_else map_err".split()
)
_ON_STRINGS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("strip", "trim"), str.strip),
    **dict.fromkeys(("lstrip", "trimStart"), str.lstrip),
    **dict.fromkeys(("rstrip", "trimEnd"), str.rstrip),
    **dict.fromkeys(("lower", "toLowerCase", "to_lowercase"), str.lower),
    **dict.fromkeys(("upper", "toUpperCase", "to_uppercase"), str.upper),
}
_NOT_THE_ARGUMENT = re.compile(
    r"len|count|find|index(?:Of)?|is_?[A-Za-z_]+|exists|read_\w+|open|stat|toFixed|hex\w*|\w*(?:Int|Float|Bool)"
    r"|as_(?:[iuf]64|bool)|file_name|match|test|(?:starts|ends)_?[wW]ith|includes"
)
_TESTS_ITEMS = frozenset({"some", "every", "any", "all"})
_ITEMS_TESTED = 20
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[-+#.\d]*[a-zA-Z]")
_BRACE_FIELD = re.compile(r"(?<!\{)\{(\w*)(?:[!:][^{}]*)?\}")
_MESSAGE_KEY = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


def result_of(call: Invocation, callee: Unknown, lookup: Lookup) -> Value:
    if (result := _method(call, lookup)) is not None or (result := _function(call, lookup)) is not None:
        return result
    if callee.name == "safeParse":
        return Record({"data": derived(*call.args[:1])}, False)
    origin = None if callee.origin and _NOT_THE_ARGUMENT.fullmatch(callee.name) else callee.origin
    if origin and origin.parameter is None and isinstance(key := call.argument(0), str):
        origin = Origin(origin.tool, key)
    elif origin and callee.name == "get" and isinstance(key := call.argument(0), str):
        origin = lookup.narrowed(origin, key)
    elif not origin and _READS_ARGUMENT.fullmatch(callee.name) and isinstance(key := call.argument(1), str):
        whole = derived(call.args[0]).origin
        origin = Origin(whole.tool, key) if whole and whole.parameter is None else None
    elif not origin and _DECODES.fullmatch(callee.name):
        origin = derived(*call.args[:1]).origin
    base = callee.base if callee.args is None else callee
    return Unknown(f"{callee.path[-300:]}()", callee.name, base, call.args, call.keywords, origin)


def first_of(first: Value, second: Value) -> Value:
    """`first or second`."""
    if isinstance(first, Unknown) and first.path.startswith(("?", "process.env", "os.")) and not first.origin:
        is_plain = isinstance(second, (Text, *CONSTANTS))
        return Unknown(fallback=first.fallback or second) if is_plain else _uncertain(second)
    return second if truth(first) is False else first


def _uncertain(value: Value) -> Value:
    if isinstance(value, Record) and value.type is None:
        return Record(value.fields, False, None, value.place) if value.fields else UNKNOWN
    return List(value.items, False) if isinstance(value, List) else value


def formatted(pattern: str, call_args: Sequence[Value], named: Record | None = None) -> Value:
    """`pattern % args` or Sprintf; with `named`, Python's `str.format`."""
    remaining, position = iter(call_args), 0
    parts: list[Value] = []
    for match in (_BRACE_FIELD if named else _PERCENT_FIELD).finditer(pattern):
        key = match[1] or ""
        value = named.fields.get(key, UNKNOWN) if named and key.isidentifier() else next(remaining, UNKNOWN)
        is_harmless = not named and match[0][-1] in "dfqt" and not isinstance(value, str | int)
        parts += [pattern[position : match.start()], UNKNOWN if is_harmless else value]
        position = match.end()
    return concatenate([*parts, pattern[position:]])


def joined(values: Value, separator: Value) -> Value:
    if not isinstance(values, List):
        return derived(values)
    parts = [part for item in values.items for part in (separator, item)][1:]
    return concatenate(parts if values.is_complete else [*parts, UNKNOWN])


def as_list(value: Value) -> List:
    if isinstance(value, List):
        return value
    if isinstance(value, Type) and value.node.is_enum:
        return List(list(value.constants.values()), False)
    item = derived(value) if isinstance(value, Unknown | Text) else UNKNOWN
    return List([] if item is UNKNOWN else [item], False)


@lru_cache(maxsize=4096)
def _joins_paths(path: str) -> bool:
    return _JOINS_PATHS.fullmatch(path) is not None


@lru_cache(maxsize=4096)
def _keeps_argument(path: str) -> bool:
    return _SAME_AS_ARGUMENT.fullmatch(path) is not None or _joins_paths(path)


def _function(call: Invocation, lookup: Lookup) -> Value:
    path, first, second = call.path, call.argument(0), call.argument(1)
    if len(call.args) > 1 and _joins_paths(path):
        return joined(List(list(call.args)), "/")
    if len(call.args) == 2 and path in ("URL", "urllib.parse.urljoin"):
        return concatenate([second, "/", first] if path == "URL" else [first, "/", second])
    if (call.args or "url" in call.keywords) and _keeps_argument(path):
        return call.argument(0, "url") if path.endswith("Request") else first
    match path:
        case "path.relative" | "path/filepath.Rel" | "os.path.relpath":
            return first if call.frame.language == "python" else second
        case "fmt.Sprintf" if isinstance(first, str):
            return formatted(first, call.args[1:])
        case "strings.Join":
            return joined(first, second)
        case "callable" | "inspect.isroutine" | "inspect.isfunction" if isinstance(
            first, Closure | str | None
        ):
            return isinstance(first, Closure)
        case "typing.cast":
            return second
        case "getattr" if isinstance(second, str):
            return lookup.member(first, second, call.frame)
        case "os.getenv" | "os.environ.get":
            return Unknown(name=outline(first), fallback=second)
        case "?" | "?()" if isinstance(second, str | Text) and _MESSAGE_KEY.fullmatch(outline(first, "X")):
            # A translation helper: a key, and the text to use if nothing overrides it.
            return second
    return _collection(call, lookup)


def _collection(call: Invocation, lookup: Lookup) -> Value:
    first = call.argument(0)
    match call.path:
        case "append":
            items = as_list(first)
            return List([*items.items, *call.args[1:]][:MAX_ITEMS], items.is_complete)
        case "enumerate" if isinstance(first, Record):
            return _view(first, "items")
        case "enumerate":
            items = as_list(first)
            return List([List([place, item]) for place, item in enumerate(items.items)], items.is_complete)
        case "Object.values" | "Object.keys" | "Object.entries":
            source = Record(lookup.exported(first.module)) if isinstance(first, Namespace) else first
            return _view(source, call.name) if isinstance(source, Record) else derived(source)
        case "Object.assign" if isinstance(first, Record):
            return merge(first, *call.args[1:])
        case "dict" | "Map" | "Object.fromEntries":
            return merge(Record(dict(call.keywords), place=call.place), *call.args)
    return None


def merge(record: Record, *sources: Value) -> Record:
    for source in sources:
        if isinstance(source, Record):
            record.fields.update(source.fields)
        elif isinstance(source, List):
            pairs = [item.items for item in source.items if isinstance(item, List) and len(item.items) == 2]
            record.fields.update({key: value for key, value in pairs if isinstance(key, str)})
        elif isinstance(source, Unknown) and source.origin:
            record.fields["**"] = source
        record.is_complete &= source is None or (isinstance(source, Record) and source.is_complete)
    return record


def _view(record: Record, name: str) -> List:
    items: list[Value] = [
        key if name == "keys" else value if name == "values" else List([key, value])
        for key, value in record.fields.items()
    ]
    return List(items, record.is_complete)


def _method(call: Invocation, lookup: Lookup) -> Value:
    receiver, name = call.receiver, call.name
    if name in _SAME_AS_RECEIVER and (
        isinstance(receiver, (str, Text, List, Closure))
        or (isinstance(receiver, Record) and not isinstance(receiver.type, Type))
        or (name == "bind" and call.frame.language == "javascript")
    ):
        return receiver
    if isinstance(receiver, (str, Text)):
        return _of_text(receiver, call)
    if isinstance(receiver, List):
        return _of_list(receiver, call, lookup)
    if isinstance(receiver, Record) and receiver.type is None:
        return _of_record(receiver, call, lookup)
    if isinstance(receiver, Record) and name == "model_dump":
        return Record(dict(receiver.fields), False)
    if name in ("join", "joinpath") and call.frame.language in ("rust", "python") and len(call.args) == 1:
        return concatenate([receiver, "/", call.args[0]])
    if name in ("map", "and_then") and isinstance(function := call.argument(0), Unknown) and function.name:
        return derived(lookup.invoke(call.of(function, derived(receiver))))
    if name in _TESTS_ITEMS and isinstance(call.argument(0), Closure):
        lookup.invoke(call.of(call.args[0], derived(receiver), UNKNOWN))
        return UNKNOWN
    if name in ("map", "forEach", "then", "flatMap", "and_then") and isinstance(call.argument(0), Closure):
        result = lookup.invoke(call.of(call.args[0], derived(receiver), UNKNOWN))
        return (
            List([result], False)
            if name.endswith("ap") and call.frame.language != "rust"
            else derived(result)
        )
    return None


def _of_text(text: str | Text, call: Invocation) -> Value:
    name, first, second = call.name, call.argument(0), call.argument(1)
    if name in _ON_STRINGS:
        return _ON_STRINGS[name](text) if isinstance(text, str) else text
    if name == "join" and call.frame.language == "python":
        return joined(first, text)
    if name in ("join", "joinpath", "concat"):
        return concatenate([text, "" if name == "concat" else "/", first])
    if isinstance(text, Text):
        return None
    if name == "format":
        return formatted(text, call.args, Record(dict(call.keywords)))
    if not isinstance(first, str):
        return None
    if name in ("replace", "replaceAll") and first:
        return joined(List(list(text.split(first))), second)
    return text.startswith(first) if name.lower() in ("startswith", "starts_with") else None


def _of_list(items: List, call: Invocation, lookup: Lookup) -> Value:
    first = call.argument(0)
    match call.name:
        case "append" | "push" | "add" | "unshift" | "extend":
            added = as_list(first) if call.name == "extend" else List(list(call.args))
            items.items += added.items[: MAX_ITEMS - len(items.items)]
            items.is_complete &= added.is_complete and not call.frame.branches
            return UNKNOWN
        case "join":
            return joined(items, call.argument(0, default=","))
        case "concat" | "flat":
            return _flat([*items.items, *call.args], items.is_complete)
        case "map" | "forEach" | "flatMap":
            results = [lookup.invoke(call.of(first, item, UNKNOWN)) for item in items.items or [UNKNOWN]]
            is_complete = items.is_complete and bool(items.items)
            return _flat(results, is_complete) if call.name == "flatMap" else List(results, is_complete)
        case "find":
            return next(
                (item for item in items.items if lookup.invoke(call.of(first, item)) is True), UNKNOWN
            )
        case "some" | "every" if isinstance(first, Closure):
            for item in items.items[:_ITEMS_TESTED] or [UNKNOWN]:
                lookup.invoke(call.of(first, item, UNKNOWN))
            return UNKNOWN
        case "includes" | "has" | "contains":
            return contains(items, first)
    return None


def _flat(values: Sequence[Value], is_complete: bool) -> List:
    items = [item for value in values for item in (value.items if isinstance(value, List) else [value])]
    return List(items[:MAX_ITEMS], is_complete)


def contains(holder: Value, item: Value) -> Value:
    if not isinstance(holder, List | Record) or not isinstance(item, str):
        return None
    held: Sequence[Value] = holder.items if isinstance(holder, List) else list(holder.fields)
    is_settled = held and holder.is_complete and all(isinstance(each, str) for each in held)
    return item in held or (False if is_settled else None)


def _of_record(record: Record, call: Invocation, lookup: Lookup) -> Value:
    first = call.argument(0)
    match call.name:
        case "get" | "pop":
            found = lookup.item(record, first, call.frame)
            return first_of(found, call.args[1]) if isinstance(found, Unknown) and call.args[1:] else found
        case "set" | "setdefault" if isinstance(first, str):
            return record.fields.setdefault(first, call.argument(1))
        case "update":
            return merge(record, *call.args, Record(dict(call.keywords)))
        case "keys" | "values" | "items" | "entries":
            return _view(record, call.name)
    return None
