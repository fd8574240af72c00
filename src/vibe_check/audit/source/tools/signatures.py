"""Read a tool's parameters into JSON Schema, from declared types: a Python signature, a model, a struct."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from vibe_check.audit.source.resolver.frames import Frame
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    UNKNOWN,
    Closure,
    Scope,
    Text,
    Type,
    Unknown,
    Value,
)
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.schemas import Schema, description_of, object_schema

_TYPES = {
    "string": re.compile(r"str|String|string|bytes|Path|PathBuf"),
    "integer": re.compile(r"u?int\d*|[iu](?:\d+|size)|(?:Strict|Positive|NonNegative)Int"),
    "number": re.compile(r"float\d*|f32|f64"),
    "boolean": re.compile(r"bool"),
    "array": re.compile(r"[lL]ist|[sS]et|[tT]uple|Sequence|Vec"),
    "object": re.compile(r"[dD]ict|Mapping|HashMap|BTreeMap"),
}
_INJECTED = re.compile(r"\w*Context|ToolRuntime|Depends|Current[A-Z]\w+|Progress|Injected\w+")
_OPTIONAL = ("Optional", "Option", "NotRequired")
_MAX_DEPTH = 8


class Signatures:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup

    def value_of(self, node: n.Node | None, scope: Scope) -> Value:
        return self.lookup.evaluate(node, Frame(scope)) if node else UNKNOWN

    def is_injected(self, slot: n.Slot, scope: Scope) -> bool:
        if slot.rest or (slot.type is None and slot.name in ("ctx", "context")):
            return True
        values = [self.value_of(slot.type, scope), self.value_of(slot.default, scope)]
        for value in values[:]:
            if isinstance(value, Unknown) and value.name in ("|", "Optional", "Annotated"):
                values += value.args or ()
        names = [
            value.node.name if isinstance(value, Type) else getattr(value, "name", value) for value in values
        ]
        names[1] = names[1] if isinstance(values[1], Unknown) else ""
        return any(isinstance(name, str) and _INJECTED.fullmatch(name.partition("[")[0]) for name in names)

    def of_function(self, handler: Closure, hidden: Sequence[Value]) -> Schema:
        scope, doc = handler.scope, handler.function.doc
        slots = [slot for slot in handler.function.parameters if slot.name not in hidden]
        schema = self._of_slots(
            [(slot.name, slot, scope) for slot in slots if not self.is_injected(slot, scope)], True
        )
        for name, found in schema["properties"].items():
            if found.get("description", "") == "" and (text := _documented(name, doc)):
                found["description"] = text
        return schema

    def of_argument_type(self, handler: Closure) -> Schema | None:
        """Go and Rust handlers take their arguments as one struct."""
        kinds = [self.value_of(slot.type, handler.scope) for slot in handler.function.parameters]
        if handler.place.file.language == "go":
            return self.of_type(kinds[-1]) if kinds[1:] and isinstance(kinds[-1], Type) else None
        for kind in kinds:
            if isinstance(kind, Unknown) and kind.name == "Parameters" and kind.args:
                return self.of_type(kind.args[0]) if isinstance(kind.args[0], Type) else None
        return None if kinds else object_schema({}, [], True)

    def of_type(self, kind: Type) -> Schema:
        is_complete = all(base.name in ("BaseModel", "TypedDict") for base in kind.outside_bases())
        is_complete &= not any("flatten" in slot.tags for slot in kind.node.fields)
        return self._of_slots(list(named_fields(kind)), is_complete)

    def _of_slots(self, slots: Sequence[tuple[str, n.Slot, Scope]], is_complete: bool) -> Schema:
        properties: dict[str, Schema | None] = {}
        required = []
        for name, slot, scope in slots:
            schema, has_default = self.of_slot(slot, scope)
            properties[name] = schema
            is_optional = ",omit" in slot.tags.get("json", "") or "default" in slot.tags
            is_option = scope.module.file.language == "rust" and schema.get("nullable")
            if not (has_default or is_optional or is_option):
                required.append(name)
        return object_schema(properties, required, is_complete)

    def of_slot(self, slot: n.Slot, scope: Scope) -> tuple[Schema, bool]:
        """The schema, and whether there is a default."""
        schema = self._of_annotation(self.value_of(slot.type, scope), 0) if slot.type else {}
        written = slot.tags.get("description") or slot.tags.get("jsonschema_description") or slot.doc
        if text := written or slot.tags.get("jsonschema", "").rpartition("description=")[2]:
            schema["description"] = text
        has_default = bool(schema.pop("x-has-default", False))
        if slot.default:
            default = self.value_of(slot.default, scope)
            if isinstance(default, Unknown) and default.name == "Field":
                has_default = _read_field(default, schema)
            else:
                has_default = True
                schema |= {"default": default} if isinstance(default, CONSTANTS) else {}
        return schema, has_default

    def _of_annotation(self, kind: Value, depth: int) -> Schema:
        if isinstance(kind, Type) and kind.node.is_enum:
            values = list(kind.constants.values())
            is_known = values and all(isinstance(value, str) for value in values)
            return {"type": "string" if is_known else None, "enum": values if is_known else None}
        if isinstance(kind, Type):
            return {"type": "object" if kind.node.fields else None, "description": None}
        if not isinstance(kind, Unknown) or depth > _MAX_DEPTH:
            return {"type": None, "description": None}
        args = kind.args or ()
        if kind.name == "Annotated" and args:
            return self._of_annotated(args, depth)
        if kind.name == "Literal":
            is_known = all(isinstance(value, str) for value in args)
            return {"type": "string" if is_known else None, "enum": list(args) if is_known else None}
        if kind.name in ("|", "Union", *_OPTIONAL):
            members = [self._of_annotation(member, depth + 1) for member in args if member is not None]
            schema = members[0] if len(members) == 1 else {"type": None}
            return schema | {"nullable": True} if kind.name in _OPTIONAL or None in args else schema
        name = next((name for name, pattern in _TYPES.items() if pattern.fullmatch(kind.name)), None)
        if name == "array":
            return {"type": name, "items": self._of_annotation(args[0], depth + 1) if args else None}
        return {"type": name} if name or kind.name in ("Any", "any") else {"type": None, "description": None}

    def _of_annotated(self, args: Sequence[Value], depth: int) -> Schema:
        schema = self._of_annotation(args[0], depth + 1)
        for note in args[1:]:
            if isinstance(note, str | Text):
                schema["description"] = description_of(note)
            elif isinstance(note, Unknown) and note.name == "Field":
                schema["x-has-default"] = _read_field(note, schema) or None
            else:
                schema.setdefault("description", None)
        return {key: value for key, value in schema.items() if key != "x-has-default" or value}


def named_fields(kind: Type) -> Iterator[tuple[str, n.Slot, Scope]]:
    """The fields of a model or struct, under their names in JSON."""
    settings = [dict(call.keywords) for call in kind.node.decorators if isinstance(call, n.Call)]
    is_camel = any(each.get("rename_all") == n.Constant("camelCase") for each in settings)
    for owner in reversed(kind.lineage()):
        for slot in owner.node.fields:
            name = slot.tags.get("json", slot.tags.get("rename", "")).partition(",")[0]
            name = name or (re.sub(r"_(\w)", lambda m: m[1].upper(), slot.name) if is_camel else slot.name)
            if slot.type and name != "-" and slot.tags.keys().isdisjoint({"skip", "flatten"}):
                yield name, slot, owner.scope


def _read_field(field: Unknown, schema: Schema) -> bool:
    """Adds what Pydantic's `Field(...)` says, and tells whether it gives a default."""
    keywords = field.keywords
    if "description" in keywords or "**" in keywords:
        schema["description"] = description_of(keywords.get("description", UNKNOWN))
    if "pattern" in keywords:
        schema["pattern"] = None
    default: Any = keywords.get("default", next(iter(field.args or ()), UNKNOWN))
    if isinstance(default, CONSTANTS):
        schema["default"] = default
    return default is not UNKNOWN or "default_factory" in keywords


def _documented(name: str, doc: str) -> str | None:
    """A parameter's entry in a Google, Sphinx, NumPy or Markdown docstring."""
    label = rf"^[ \t]*(?::param\s+(?:\S+\s+)?|[-*]\s+)?[`*]*{re.escape(name)}[`*]*"
    pattern = label + r"[ \t]*(?:\([^\n]*?\))?[ \t]*(?:[:–—-]\s*|\n\s+)(\S.*)"
    match = re.search(pattern, doc, re.MULTILINE)
    return match[1] if match else None
