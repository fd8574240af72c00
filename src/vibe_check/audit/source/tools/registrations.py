"""The calls by which each SDK is told of a tool."""

import re
from collections.abc import Mapping, Sequence

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import (
    UNKNOWN,
    Closure,
    List,
    Record,
    Text,
    Type,
    Unknown,
    Value,
    entries,
)
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.model import Definition, closure_in
from vibe_check.audit.source.tools.shapes import from_fields, is_foreign, is_from_mcp

SDK_METHODS = frozenset({"tool", "add_tool", "registerTool", "addTool", "AddTool"})

_GO_HINT = re.compile(r"With(\w+Hint)Annotation")
_ANNOTATION_KEYS = frozenset({"title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"})


def read_registration(call: Invocation) -> Definition | None:
    if not isinstance(call.callee, Unknown) or call.frame.language not in _READERS:
        return None
    return _READERS[call.frame.language](call, call.callee)


def _python(call: Invocation, callee: Unknown) -> Definition | None:
    if call.name not in ("tool", "add_tool", "from_function", "Tool") or is_foreign(callee):
        return None
    is_method = call.name in ("tool", "add_tool") and callee.base is not None
    if not is_method and not is_from_mcp(callee) and callee.path != "Tool":
        return None
    if call.name == "Tool":
        return from_fields(Record(dict(call.keywords), "**" not in call.keywords), call.place)
    if call.name == "from_function" and "Tool" not in callee.path:
        return None
    function = call.argument(0, "fn", "name_or_fn")
    if callee.args is not None:
        return from_function(function, call, callee.keywords, callee.args[:1], callee.base)
    if call.name == "tool" and not closure_in(function):
        return None
    if isinstance(function, Unknown) and function.name in ("from_function", "Tool"):
        return None
    return from_function(function, call, call.keywords, call.args[1:2], callee.base)


def from_function(
    function: Value, call: Invocation, options: Mapping[str, Value], named: Sequence[Value], server: Value
) -> Definition:
    handler = closure_in(function)
    unread: Value = UNKNOWN if "**" in options else None
    name = options.get("name") or next(iter(named), None)
    description = options.get("description") or unread
    if handler:
        # Where only a decorator's options are unread, the function's name is still the likeliest.
        name = name or (
            Unknown(fallback=handler.special("__name__")) if unread else handler.special("__name__")
        )
        description = description or handler.special("__doc__")
        while handler.wraps:
            handler = handler.wraps
    return Definition(
        name or UNKNOWN,
        handler.place if handler else call.place,
        description if handler else description or UNKNOWN,
        annotations=options.get("annotations", unread),
        handler=handler,
        server=server,
        style="signature",
        hidden=options.get("exclude_args"),
    )


def _javascript(call: Invocation, callee: Unknown) -> Definition | None:
    if call.name not in ("tool", "registerTool", "registerToolTask", "registerAppTool", "addTool"):
        return None
    args, server = list(call.args), callee.base
    if call.name == "registerAppTool":
        server, args = call.argument(0), args[1:]
    if not args or is_foreign(callee):
        return None
    if len(args) == 1:
        is_fastmcp = call.name == "addTool"
        found = from_fields(args[0], call.place) if is_fastmcp and isinstance(args[0], Record) else None
        definition = found or (Definition(UNKNOWN, call.place) if is_fastmcp else None)
    elif isinstance(args[0], Record | Closure | List):
        return None
    elif call.name == "tool":
        definition = _from_positions(args, call)
    else:
        config = args[1] if isinstance(args[1], Record) else Record({}, False)
        definition = from_fields(Record(config.fields | {"name": args[0]}, config.is_complete), call.place)
        definition.handler = args[-1]
    if definition:
        definition.server = server
    return definition


def _from_positions(args: list[Value], call: Invocation) -> Definition:
    """`tool(name, description?, schema?, annotations?, handler)`. The SDK ignores what follows."""
    if len(args) > 2 and isinstance(args[-1], Record) and isinstance(args[-2], Closure):
        args = args[:-1]
    definition = Definition(args[0], call.place, handler=args[-1])
    middle = args[1:-1]
    if middle and isinstance(middle[0], str | Text | Unknown):
        definition.description = middle.pop(0)
        if isinstance(definition.description, Unknown) and not middle:
            definition.schema = UNKNOWN
    for value in middle:
        fields = entries(value)
        is_annotations = bool(fields) and all(
            key in _ANNOTATION_KEYS and isinstance(item, str | bool) for key, item in fields.items()
        )
        if is_annotations or definition.schema is not None:
            definition.annotations = value
        else:
            definition.schema = value
    return definition


def _go(call: Invocation, callee: Unknown) -> Definition | None:
    if "mcp" not in callee.path or not call.args:
        return None
    if call.name == "NewToolWithRawSchema":
        return Definition(call.args[0], call.place, call.argument(1), call.argument(2), UNKNOWN)
    if call.name == "NewServerTool":
        return Definition(call.args[0], call.place, call.argument(1), UNKNOWN, UNKNOWN, call.argument(2))
    if call.name != "NewTool":
        return None
    annotations, schema = Record({}), List([])
    definition = Definition(call.args[0], call.place, None, schema, annotations)
    for option in call.args[1:]:
        if not isinstance(option, Unknown) or not option.args or "mcp" not in option.path:
            definition.description = definition.description or UNKNOWN
            annotations.is_complete = schema.is_complete = False
        elif option.name == "WithDescription":
            definition.description = option.args[0]
        elif hint := _GO_HINT.fullmatch(option.name):
            annotations.fields[hint[1]] = option.args[0]
        elif option.name == "WithToolAnnotation":
            definition.annotations = option.args[0]
        else:
            schema.items.append(option)
    return definition


def _rust(call: Invocation, callee: Unknown) -> Definition | None:
    if call.name in ("#tool", "#mcp_tool") and callee.args is not None:
        return _from_attribute(call.args[0], callee.keywords, call)
    if re.search(r"(?:^|\.)Tool\.new$", callee.path) and len(call.args) == 3:
        return Definition(call.args[0], call.place, call.args[1], call.args[2], UNKNOWN)
    return None


def _from_attribute(target: Value, options: Mapping[str, Value], call: Invocation) -> Definition | None:
    if not isinstance(target, Closure | Type):
        return None
    node = target.function if isinstance(target, Closure) else target.node
    hints = {key: value for key, value in options.items() if key.endswith("_hint")}
    return Definition(
        options.get("name", node.name),
        call.frame.place(node.line),
        options.get("description", node.doc or (UNKNOWN if _has_doc_attribute(node) else "")),
        target if isinstance(target, Type) else options.get("input_schema"),
        options.get("annotations", Record(hints)),
        target if isinstance(target, Closure) else None,
        server=node.owner if isinstance(node, n.Function) else None,
    )


def _has_doc_attribute(node: n.Function | n.Class) -> bool:
    """`#[doc = include_str!("search.md")]` is a doc comment that is kept elsewhere."""
    calls = (each for each in node.decorators if isinstance(each, n.Call))
    return any(each.callee == n.Name("#doc") and "value" in dict(each.keywords) for each in calls)


_READERS = {"python": _python, "javascript": _javascript, "go": _go, "rust": _rust}
