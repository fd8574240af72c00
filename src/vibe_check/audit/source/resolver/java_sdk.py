"""The records of the Java SDK, which are made by a constructor or by a builder, as plain records."""

import re

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import List, Record, Unknown, Value

_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_COMPONENTS = {
    "Tool": ("name", "description", "inputSchema", "annotations"),
    "ToolAnnotations": ("title", *_HINTS),
    "JsonSchema": ("type", "properties", "required"),
    "CallToolResult": ("content", "isError"),
    "ToolSpecification": ("tool", "call", "callHandler"),
}
_TITLED_TOOL = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")
_MADE = re.compile(
    r"(?:Mcp\w+\.)?(?:(Tool|ToolAnnotations|JsonSchema|CallToolResult)|(?:Sync|Async)Tool(?:Specification|Registration))"
    r"(\.[bB]uilder)?"
)
_BUILDER = "<builder>"


def result_of(call: Invocation) -> Value:
    builder = call.receiver
    if isinstance(builder, Record) and isinstance(builder.type, Unknown) and builder.type.name == _BUILDER:
        return _step(builder, builder.type.path, call)
    match = _MADE.fullmatch(call.path)
    # The SDKs of the model providers have a `Tool` too.
    if match is None or b"modelcontextprotocol" not in call.place.file.data:
        return None
    kind = match[1] or "ToolSpecification"
    if match[2]:
        given = ("name", "inputSchema") if kind == "Tool" else ("content",)
        fields = {given[0]: call.args[0]} if call.args else {}
        fields |= {given[-1]: call.args[-1]} if call.args[1:] else {}
        return Record(fields, True, Unknown(kind, _BUILDER), call.place)
    names = _TITLED_TOOL if kind == "Tool" and len(call.args) > 4 else _COMPONENTS[kind]
    fields = {name: value for name, value in zip(names, call.args, strict=False) if value is not None}
    return Record(fields, True, Unknown(kind, kind), call.place)


def _step(builder: Record, kind: str, call: Invocation) -> Record:
    if call.name == "build":
        return Record(dict(builder.fields), True, Unknown(kind, kind), builder.place)
    if call.name in ("addTextContent", "addContent"):
        earlier = builder.fields.get("content")
        builder.fields["content"] = List([*(earlier.items if isinstance(earlier, List) else ()), *call.args])
    elif call.args and call.args[-1] is not None:
        builder.fields["content" if call.name == "textContent" else call.name] = call.args[-1]
    return builder
