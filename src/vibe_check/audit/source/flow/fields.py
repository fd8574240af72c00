"""The fields of a parameter that is an object, each of which is followed by itself."""

from collections.abc import Iterator, Mapping
from typing import Any

from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import Closure, Type, Unknown
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.audit.source.tools.schemas import takes_free_text
from vibe_check.audit.source.tools.signatures import Signatures


def nested_fields(tool: Tool, loader: Lookup) -> dict[str, bool]:
    """For each `parameter.field`, whether it takes free text."""
    found = {
        f"{name}.{field}": takes_free_text(schema)
        for name, outer in _properties(tool.record.input_schema).items()
        for field, schema in _properties(outer).items()
    }
    if tool.handler and tool.handler.place.file.language == "python":
        found.update(_of_models(tool.handler, Signatures(loader)))
    return found


def _properties(schema: object) -> Mapping[str, Any]:
    if isinstance(schema, Mapping) and isinstance(schema.get("items"), Mapping):
        schema = schema["items"]
    properties = schema.get("properties") if isinstance(schema, Mapping) else None
    return properties if isinstance(properties, Mapping) else {}


def _of_models(handler: Closure, signatures: Signatures) -> Iterator[tuple[str, bool]]:
    for slot in handler.function.parameters:
        model = signatures.value_of(slot.type, handler.scope)
        # As in `list[Note] | None`.
        while isinstance(model, Unknown) and model.args:
            model = model.args[0]
        if isinstance(model, Type):
            validated = list(_validated(model))
            for field, schema in _properties(signatures.of_type(model)).items():
                yield f"{slot.name}.{field}", takes_free_text(schema) and n.Constant(field) not in validated


def _validated(model: Type) -> Iterator[n.Node]:
    """The fields that Pydantic hands to a validator, which is trusted."""
    for method in (method for kind in model.lineage() for method in kind.node.methods):
        for decorator in method.decorators:
            match decorator:
                case n.Call(n.Name(name) | n.Member(_, name), fields) if name.endswith("validator"):
                    yield from fields
