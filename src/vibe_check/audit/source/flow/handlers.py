"""How each SDK hands a tool its arguments."""

from collections.abc import Sequence

from vibe_check.audit.source.flow.tracer import Behaviour, Tracer
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import Closure, Origin, Record, Type, Unknown, Value
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.audit.source.tools.signatures import Signatures, named_fields


def trace_tool(tool: Tool, dispatchers: Sequence[Closure], loader: Lookup) -> Behaviour:
    """`dispatchers` answer for the tools that have no handler of their own."""
    tracer = Tracer(loader)
    arguments = Unknown(origin=Origin(tracer, None))
    if tool.handler and tool.handler.place.file.language == "python" and tool.definition.style == "signature":
        tracer.trace(tool.handler, [], _by_name(tool.handler, tracer, Signatures(loader)))
    elif tool.handler:
        tracer.trace(tool.handler, _by_position(tool.handler, arguments, loader), {})
    else:
        for dispatcher in dispatchers:
            # With the name known, only this tool's branch of the dispatcher is taken.
            tracer.trace(dispatcher, _request(dispatcher, tool.record.name, arguments), {}, own_depth=2)
    return tracer.behaviour


def _by_name(handler: Closure, tracer: Tracer, signatures: Signatures) -> dict[str, Value]:
    return {
        slot.name: Unknown(
            origin=None if signatures.is_injected(slot, handler.scope) else Origin(tracer, slot.name)
        )
        for slot in handler.function.parameters
    }


def _by_position(handler: Closure, arguments: Unknown, loader: Lookup) -> list[Value]:
    slots = handler.function.parameters
    if handler.place.file.language in ("javascript", "python"):
        first = int(
            bool(slots) and slots[0].name.lstrip("_") in ("ctx", "context", "client", "server", "tab", "deps")
        )
        return [arguments if position == first else Unknown() for position in range(len(slots))]
    kinds = [Signatures(loader).value_of(slot.type, handler.scope) for slot in slots]
    given: list[Value] = [arguments if _carries_arguments(kind) else Unknown() for kind in kinds]
    for position, kind in enumerate(kinds):
        if isinstance(kind, Unknown) and kind.name == "Parameters" and kind.args:
            kind = kind.args[0]
        elif kind is not kinds[-1]:
            continue
        if isinstance(kind, Type):
            given[position] = _struct(kind, arguments)
    return given


def _struct(kind: Type, arguments: Unknown) -> Record:
    """Each field is marked under the name that clients use for it."""
    tool = arguments.origin and arguments.origin.tool
    fields: dict[str, Value] = {
        slot.name: Unknown(origin=Origin(tool, name)) for name, slot, _ in named_fields(kind)
    }
    record = Record(fields, False, kind)
    # Rust's `Parameters` wraps the struct, which `.0` takes out.
    return Record({**fields, "0": record}, False, kind)


def _carries_arguments(kind: Value) -> bool:
    return isinstance(kind, Unknown) and (
        kind.name in ("Parameters", "dict", "String") or "CallTool" in kind.name
    )


def _request(dispatcher: Closure, name: str, arguments: Unknown) -> list[Value]:
    params = Record({"name": name, "arguments": arguments}, False)
    request = Record({"params": params, **params.fields}, False)
    slots = dispatcher.function.parameters
    if dispatcher.place.file.language != "python":
        return [request, Unknown()]
    return [name, arguments] if slots and "name" in slots[0].name else [Unknown(), request]
