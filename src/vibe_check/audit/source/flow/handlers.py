"""How each SDK hands a tool its arguments."""

import re
from collections.abc import Mapping, Sequence

from vibe_check.audit.source.flow.behaviour import Behaviour
from vibe_check.audit.source.flow.fields import nested_fields
from vibe_check.audit.source.flow.helpers import Helpers
from vibe_check.audit.source.flow.tracer import Tracer
from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import Closure, Origin, Place, Record, Type, Unknown, Value
from vibe_check.audit.source.syntax import CLASS_BASED
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.annotated import parameters_of
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.audit.source.tools.signatures import Signatures, named_fields

_IS_NAME = re.compile(r"_?(?:tool_?)?name|tool", re.IGNORECASE)
_IS_ARGUMENTS = re.compile(r"arg(?:ument)?s|param(?:eter)?s|input", re.IGNORECASE)
_IS_CONTEXT = re.compile(r"^(?:ct|ctx|context)$|[tT]oken$|[eE]xchange$")


def trace_tool(tool: Tool, dispatchers: Sequence[Closure], helpers: Helpers) -> Behaviour | None:
    """`dispatchers` answer for the tools that have no handler of their own. None if no body was found."""
    if tool.handler is None:
        return _through_struct(tool, helpers) or _through_dispatchers(tool, dispatchers, helpers)
    loader = helpers.loader
    tracer = Tracer(helpers, tool.definition.place, nested_fields(tool, loader))
    arguments = Unknown(origin=Origin(tracer, None))
    if tool.handler.place.file.language == "python" and tool.definition.style == "signature":
        tracer.trace(tool.handler, [], _by_name(tool.handler, tracer, Signatures(loader)))
    elif tool.handler.place.file.language in CLASS_BASED:
        tracer.trace(tool.handler, _for_method(tool, tool.handler, tracer, loader), {})
    else:
        tracer.trace(tool.handler, _by_position(tool.handler, arguments, loader), {})
    return tracer.behaviour


def trace_switches(tool: Tool, switches: Sequence[Closure], helpers: Helpers) -> Behaviour | None:
    """A function that compares with the tool's name is its dispatcher if it takes a name and arguments."""
    taken = [each for each in switches if _takes_name_and_arguments(each)]
    return _dispatch(tool, taken, helpers).behaviour if taken else None


def _takes_name_and_arguments(function: Closure) -> bool:
    names = [slot.name for slot in function.function.parameters]
    return any(map(_IS_NAME.fullmatch, names)) and any(map(_IS_ARGUMENTS.search, names))


def _through_struct(tool: Tool, helpers: Helpers) -> Behaviour | None:
    """With rust-mcp-sdk, a tool is the struct of its arguments, and one of its functions runs it."""
    kind = tool.definition.schema
    if not isinstance(kind, Type) or kind.scope.module.file.language != "rust":
        return None
    tracer, loader = Tracer(helpers, tool.definition.place, {}), helpers.loader
    arguments = _struct(kind, Unknown(origin=Origin(tracer, None)))
    methods = (loader.method([kind], name, arguments) for name in ("run_tool", "call_tool", "run", "call"))
    if (method := next(filter(None, methods), None)) is None:
        return None
    own_types = (n.Name("Self"), n.Name(kind.node.name))
    given: list[Value] = [
        arguments if slot.type in own_types else Unknown() for slot in method.function.parameters
    ]
    tracer.trace(method, given, {})
    return tracer.behaviour


class _Dispatch(Tracer):
    """A request for one tool. With the name known, only that tool's branch of a dispatcher is taken."""

    def __init__(
        self,
        name: str,
        dispatchers: Sequence[Closure],
        helpers: Helpers,
        home: Place,
        fields: Mapping[str, bool],
    ) -> None:
        super().__init__(helpers, home, fields)
        self.visited: set[int] = set()
        arguments = Unknown(origin=Origin(self, None))
        for dispatcher in dispatchers:
            self.trace(dispatcher, _request(dispatcher, name, arguments), {}, own_depth=2)

    def block(self, node: n.Block, frame: Frame) -> Value:
        self.visited.add(id(node))
        return super().block(node, frame)

    def enter(self, closure: Closure, call: Invocation) -> Value:
        self.visited.add(id(closure.function))
        return super().enter(closure, call)


def _dispatch(tool: Tool, dispatchers: Sequence[Closure], helpers: Helpers) -> _Dispatch:
    fields = nested_fields(tool, helpers.loader)
    return _Dispatch(tool.record.name, dispatchers, helpers, tool.definition.place, fields)


def _through_dispatchers(tool: Tool, dispatchers: Sequence[Closure], helpers: Helpers) -> Behaviour | None:
    """A tool was reached if a dispatcher names it, or its request went where one for no tool does not."""
    name, request = tool.record.name, _dispatch(tool, dispatchers, helpers)
    nowhere = tool.definition.place._replace(line=0)
    is_named = any(name.encode() in it.place.file.data[slice(*it.function.span)] for it in dispatchers)
    is_reached = (
        is_named
        or request.behaviour.reaches
        or request.visited - _Dispatch("\0", dispatchers, helpers, nowhere, {}).visited
    )
    return request.behaviour if is_reached else None


def _by_name(handler: Closure, tracer: Tracer, signatures: Signatures) -> dict[str, Value]:
    return {
        slot.name: Unknown(
            origin=None if signatures.is_injected(slot, handler.scope) else Origin(tracer, slot.name)
        )
        for slot in handler.function.parameters
    }


def _for_method(tool: Tool, handler: Closure, tracer: Tracer, loader: Lookup) -> list[Value]:
    """Java and C#. Without an annotation, the arguments come as a whole, after any exchange."""
    slots = handler.function.parameters
    if tool.definition.style == "signature":
        names: dict[str, str | None] = {key: it[0] for key, it in parameters_of(handler, loader).items()}
    else:
        data = [slot for slot in slots if not _IS_CONTEXT.search(slot.name)]
        names = {slot.name: None for slot in data[-1:]}
    return [
        Unknown(origin=Origin(tracer, names[slot.name]))
        if slot.name in names
        else loader.blank(slot, handler.scope)
        for slot in slots
    ]


def _by_position(handler: Closure, arguments: Unknown, loader: Lookup) -> list[Value]:
    slots = handler.function.parameters
    if handler.place.file.language in ("javascript", "python"):
        first = int(
            bool(slots) and slots[0].name.lstrip("_") in ("ctx", "context", "client", "server", "tab", "deps")
        )
        return [arguments if position == first else Unknown() for position in range(len(slots))]
    kinds = [Signatures(loader).value_of(_without_self(slot.type, handler), handler.scope) for slot in slots]
    given: list[Value] = [arguments if _carries_arguments(kind) else Unknown() for kind in kinds]
    for position, kind in enumerate(kinds):
        if isinstance(kind, Unknown) and kind.name == "Parameters" and kind.args:
            kind = kind.args[0]
        elif kind is not kinds[-1]:
            continue
        if isinstance(kind, Type):
            given[position] = _struct(kind, arguments)
    return given


def _without_self(kind: n.Node | None, handler: Closure) -> n.Node | None:
    """Rust's `Self::Arguments`, under the name that it has at the top level."""
    is_associated = isinstance(kind, n.Member) and kind.base == n.Name("Self")
    return (
        n.Name(f"{handler.function.owner}.{kind.name}")
        if is_associated and isinstance(kind, n.Member)
        else kind
    )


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
        kind.name in ("Parameters", "dict", "String", "Value", "RawMessage") or "CallTool" in kind.name
    )


def _request(dispatcher: Closure, name: str, arguments: Unknown) -> list[Value]:
    params = Record({"name": name, "arguments": arguments}, False)
    request = Record({"params": params, **params.fields}, False)
    slots = dispatcher.function.parameters
    if _takes_name_and_arguments(dispatcher):
        return [
            name
            if _IS_NAME.fullmatch(slot.name)
            else arguments
            if _IS_ARGUMENTS.search(slot.name)
            else Unknown()
            for slot in slots
        ]
    if dispatcher.place.file.language == "csharp":
        return [Record({"Params": Record({"Name": name, "Arguments": arguments}, False)}, False), Unknown()]
    if dispatcher.place.file.language != "python":
        return [request, Unknown()]
    return [name, arguments] if slots and "name" in slots[0].name else [Unknown(), request]
