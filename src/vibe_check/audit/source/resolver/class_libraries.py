"""The parts of the Java and .NET libraries that build names, lists and paths, told in terms of `library`."""

import re

from vibe_check.audit.source.resolver import java_sdk, library
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.operators import operate
from vibe_check.audit.source.resolver.values import (
    EXCEPTION,
    UNKNOWN,
    Closure,
    List,
    Record,
    Text,
    Type,
    Unknown,
    Value,
    concatenate,
    derived,
    is_tainted,
)

MEASURES = frozenset(
    {"length", "Length", "size", "Count", "hashCode", "getFileName", "intValue", "longValue", "doubleValue"}
    | {"asInt", "asLong", "asBoolean", "GetInt32", "GetInt64", "GetBoolean", "GetDouble"}
)
"""Members that give nothing of the text that they are asked of."""

_SAME_AS_ARGUMENT = re.compile(
    r"""String(?:\.valueOf)?|Objects\.(?:requireNonNull\w*|toString)|Optional\.of(?:Nullable)?|Convert\.ToString
      | (?:List|Set|Map)\.copyOf|Collections\.unmodifiable\w+|Arrays\.stream
      | URLDecoder\.decode|Uri\.UnescapeDataString|CompletableFuture\.completedFuture
      | URI(?:\.create)?|URL|Uri(?:\.TryCreate)?|Path\.(?:GetFullPath|GetDirectoryName)
      | Environment\.ExpandEnvironmentVariables|(?:Value)?Task\.FromResult|Mono\.just
      | Json(?:Document|Node)\.Parse|JsonSerializer\.(?:Deserialize|SerializeToElement)""",
    re.VERBOSE,
)
_RUNS_ARGUMENT = re.compile(
    r"Task\.Run|Mono\.(?:fromCallable|fromSupplier|defer)|CompletableFuture\.supplyAsync"
)
_JOINS_PATHS = frozenset(
    {"Path.Combine", "Path.Join", "Path.of", "Paths.get", "File", "FileInfo", "DirectoryInfo"}
)
_LISTS_ARGUMENTS = frozenset({"List.of", "Set.of", "Stream.of", "Arrays.asList", "Collections.singletonList"})
_NEW_LIST = re.compile(r"(?:Array|Linked|CopyOnWriteArray)?List|(?:Linked)?HashSet|Collections\.emptyList")
_NEW_MAP = re.compile(
    r"(?:Linked|Concurrent)?HashMap|TreeMap|(?:Concurrent)?Dictionary|JsonObject|JSONObject|object"
)
_SETTABLE = frozenset({"ProcessStartInfo", "Process", "Tool", "CallToolResult", "TextContentBlock"})
"""Objects of .NET and its SDK whose properties are read later."""
_PARSES_STRICTLY = re.compile(
    r"(?:Guid|u?int|u?long|double|decimal|DateTime\w*|Enum)\.(?:Try)?Parse\w*"
    r"|UUID\.fromString|(?:Integer|Long|Double)\.(?:parse\w+|valueOf)"
)
_TESTS_ITEMS = frozenset({"Any", "All", "anyMatch", "allMatch", "noneMatch"})
_ITEMS_TESTED = 20
_BUILDS_TEXT = frozenset({"append", "Append", "AppendLine"})
_SAME_AS_RECEIVER = frozenset(
    {
        "toString",
        "ToString",
        "name",
        "stripIndent",
        "toFile",
        "toPath",
        "toURL",
        "toUri",
        "getPath",
        "normalize",
    }
    | {"toAbsolutePath", "toRealPath", "getAbsolutePath", "getCanonicalPath", "getCanonicalFile", "orElse"}
    | {"stream", "toList", "toArray", "ToList", "ToArray", "Where", "ConfigureAwait", "subscribeOn"}
)
_KNOWN_AS = {
    **dict.fromkeys(("ToLower", "ToLowerInvariant"), "lower"),
    **dict.fromkeys(("ToUpper", "ToUpperInvariant"), "upper"),
    **dict.fromkeys(("Trim", "TrimStart", "TrimEnd"), "trim"),
    **dict.fromkeys(("addAll", "AddRange"), "extend"),
    **dict.fromkeys(("getOrDefault", "GetValueOrDefault", "TryGetValue"), "get"),
    **dict.fromkeys(("Select", "ForEach", "ifPresent"), "map"),
    "Add": "add",
    "Replace": "replace",
    "putAll": "update",
    "keySet": "keys",
    "Contains": "contains",
}


def result_of(call: Invocation, lookup: Lookup) -> Value:
    """None for a call that is not known here."""
    for reader in (_of_text_builder, _of_map, _check, _method, _function):
        if (result := reader(call, lookup)) is not None:
            return result
    return java_sdk.result_of(call) if call.frame.language == "java" else None


def _function(call: Invocation, lookup: Lookup) -> Value:
    path, first, rest = call.path, call.argument(0), call.args[1:]
    if call.args and _SAME_AS_ARGUMENT.fullmatch(path):
        is_relative = path == "Uri" and isinstance(call.argument(1), str | Text | Unknown) and call.args[1:]
        return concatenate([first, "/", rest[0]]) if is_relative and is_tainted(rest[0]) else first
    if isinstance(first, Closure) and _RUNS_ARGUMENT.fullmatch(path):
        return lookup.invoke(call.of(first))
    if path in _JOINS_PATHS:
        return library.joined(List(list(call.args)), "/")
    match path.replace("string.", "String."):
        case "String.format" if isinstance(first, str):
            return library.formatted(first.replace("%n", "\n"), rest)
        case "String.Format" if isinstance(first, str):
            return _numbered(first, list(rest))
        case "String.join" | "String.Join":
            return library.joined(List(list(rest)) if rest[1:] else call.argument(1), first)
        case "String.Concat":
            return concatenate(call.args)
        case "StringBuilder" | "StringBuffer":
            return Record(
                {"text": first if isinstance(first, str | Text) else ""}, False, Unknown(path, path)
            )
    return _collection(call)


def _collection(call: Invocation) -> Value:
    path, args = call.path, list(call.args)
    if path in _LISTS_ARGUMENTS or path == "Map.entry":
        is_array = path == "Arrays.asList" and len(args) == 1 and not isinstance(args[0], str | Text)
        return library.as_list(args[0]) if is_array else List(args)
    if _NEW_LIST.fullmatch(path):
        given = library.as_list(args[0]) if args else List([])
        return List(list(given.items), given.is_complete)
    if path in ("Map.of", "Map.ofEntries"):
        pairs = [List(args[at : at + 2]) for at in range(0, len(args), 2)] if path == "Map.of" else args
        record = library.merge(Record({}, place=call.place), List(list(pairs)))
        record.is_complete = len(record.fields) == len(pairs)
        return record
    if call.name in ("createObjectNode", "createArrayNode"):
        return Record({}, place=call.place) if call.name == "createObjectNode" else List([])
    if _NEW_MAP.fullmatch(path):
        return library.merge(Record(dict(call.keywords), place=call.place), *args)
    if path in _SETTABLE and call.frame.language == "csharp":
        return _settable(call)
    return None


def _settable(call: Invocation) -> Record:
    fields = dict(call.keywords)
    if call.path == "ProcessStartInfo":
        fields = {
            "ArgumentList": List([]),
            **dict(zip(("FileName", "Arguments"), call.args, strict=False)),
            **fields,
        }
    elif call.path == "Process":
        fields.setdefault("StartInfo", Record({"ArgumentList": List([])}))
    return Record(fields, True, Unknown(call.path, call.path), call.place)


def _numbered(pattern: str, values: list[Value]) -> Value:
    """`{0}` and `{1:N}`."""
    pieces = re.split(r"\{(\d{1,2})(?:[,:][^{}]*)?\}", pattern)
    filled = [[*values, *[UNKNOWN] * 100][int(it)] if at % 2 else it for at, it in enumerate(pieces)]
    return concatenate(filled)


def _of_map(call: Invocation, lookup: Lookup) -> Value:
    """A map, or one of Jackson's objects, is filled a key at a time."""
    record, key = call.receiver, call.argument(0)
    if not isinstance(record, Record) or record.type is not None:
        return None
    if call.name in ("putObject", "putArray"):
        result: Value = Record({}, place=call.place) if call.name == "putObject" else List([])
        value = result
    elif call.name in ("put", "set", "Add", "TryAdd") and call.args[1:]:
        value, result = call.args[1], record
    else:
        return None
    if isinstance(key, str):
        record.fields[key] = value
    record.is_complete &= isinstance(key, str)
    return result


def _check(call: Invocation, lookup: Lookup) -> Value:
    """A check of an argument is made again under the name that it has in Python, where it is known."""
    first = call.argument(0)
    if _PARSES_STRICTLY.fullmatch(call.path):
        name = "isalnum" if "Try" in call.name else "int"
        lookup.invoke(call.of(Unknown(name, name), first))
        return UNKNOWN
    if call.name in _TESTS_ITEMS and call.args:
        for item in library.as_list(call.receiver).items[:_ITEMS_TESTED] or [Unknown()]:
            lookup.invoke(call.of(first, item))
        return UNKNOWN
    return derived(*call.args[-1:]) if call.name in ("GetRelativePath", "relativize") else None


def _of_text_builder(call: Invocation, lookup: Lookup) -> Value:
    builder = call.receiver
    if not isinstance(builder, Record) or not call.path.startswith(("StringBuilder()", "StringBuffer()")):
        return None
    if call.name in _BUILDS_TEXT:
        ending = "\n" if call.name == "AppendLine" else ""
        builder.fields["text"] = concatenate([builder.fields.get("text"), *call.args[:1], ending])
        return builder
    return builder.fields.get("text") if call.name in ("toString", "ToString") else UNKNOWN


def _method(call: Invocation, lookup: Lookup) -> Value:
    receiver, name, first = call.receiver, call.name, call.argument(0)
    if name in ("equals", "Equals") and len(call.args) == 1:
        return operate("==", [receiver, first])
    if name == "getMessage" and call.path.startswith(EXCEPTION):
        return lookup.member(receiver, "message", call.frame)
    if name == "resolve" and call.args:
        return concatenate([receiver, "/", first])
    if name == "formatted" and isinstance(receiver, str):
        return library.formatted(receiver.replace("%n", "\n"), call.args)
    if name == "values" and isinstance(receiver, Type):
        return List(
            [
                lookup.member(receiver, it.name, call.frame)
                for it in receiver.node.fields
                if "constant" in it.tags
            ]
        )
    if name in ("convertValue", "readValue", "readTree", "valueToTree", "fromJson"):
        return first if isinstance(first, str) else derived(first)
    if name in _SAME_AS_RECEIVER and isinstance(receiver, str | Text | List):
        return receiver
    if name in _KNOWN_AS and isinstance(call.callee, Unknown):
        known = Unknown(call.path, _KNOWN_AS[name], receiver, origin=call.callee.origin)
        return library.result_of(call.of(known, *call.args), known, lookup)
    return None
