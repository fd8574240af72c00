"""What a caller depends on in a tool, kept in each report so that a later audit can name what changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.quoting import quote, quote_json

_MAX_PARAMETERS = 300
_MAX_ENUM_VALUES = 200
_MAX_DEPTH = 4
_MAX_BRANCHES = 50

Schema = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    """Nested ones are `filter.status`, and the items of an array are `tags[]`."""
    required: bool | None = None
    types: tuple[str, ...] | None = None
    enum: tuple[Any, ...] | None = None
    """Empty if any value of its types will do."""
    description: str | None = None
    complete: bool = False
    """All of the parameters directly inside it are listed."""


@dataclass(frozen=True, slots=True)
class Signature:
    """None is unknown, and is never compared."""

    name: str
    file: str | None = None
    description: str | None = None
    parameters: tuple[Parameter, ...] = ()
    complete: bool = False
    """All of the top-level parameters are listed."""


def signature_of(tool: ToolRecord, hide: Callable[[str], str] = str) -> Signature:
    """`hide` masks secrets that no pattern would know."""
    description = None if tool.description is None else quote(hide(tool.description), 1000)
    reader = _Reader(tool.input_schema or {}, hide)
    complete = tool.input_schema is not None and reader.read_members("", reader.forms(tool.input_schema), 0)
    parameters = tuple(reader.parameters[name] for name in sorted(reader.parameters))
    return Signature(quote(tool.name), tool.file, description, parameters, complete)


class _Reader:
    def __init__(self, root: Schema, hide: Callable[[str], str]) -> None:
        self._hide = hide
        self._root = root
        self._budget = _MAX_PARAMETERS
        self.parameters: dict[str, Parameter] = {}

    def forms(self, schema: Any) -> list[Schema] | None:
        """The alternatives that `schema` admits, through references and unions."""
        pending, forms = [schema], []
        for _ in range(_MAX_BRANCHES):
            if not isinstance(current := pending.pop(0), Mapping):
                return None
            branches = current.get("anyOf") or current.get("oneOf") or current.get("allOf")
            if "$ref" in current:
                pending.append(self._referent(current["$ref"]))
            elif isinstance(branches, list) and "properties" not in current:
                if "allOf" in current and len(branches) > 1:
                    return None
                pending += branches
            else:
                forms.append(current)
            if not pending:
                return forms
        return None

    def read_members(self, name: str, forms: list[Schema] | None, depth: int) -> bool:
        """Whether they are all known."""
        if forms is None or depth > _MAX_DEPTH:
            return False
        holders = [form for form in forms if "properties" in form or "items" in form]
        if len(holders) != 1:
            return not holders and not any(map(_is_partial, forms))
        holder = holders[0]
        if "properties" not in holder:
            return self._read(f"{name}[]", holder["items"], False, depth)
        if not isinstance(holder["properties"], Mapping):
            return False
        required = holder.get("required", [])
        read = [
            self._read(
                f"{name}.{key}" if name else key,
                schema,
                key in required if isinstance(required, list) else None,
                depth,
            )
            for key, schema in holder["properties"].items()
        ]
        return all(read) and not _is_partial(holder)

    def _read(self, name: str, schema: Any, required: bool | None, depth: int) -> bool:
        if self._budget == 0:
            return False
        self._budget -= 1
        forms = self.forms(schema)
        description = schema.get("description", "") if isinstance(schema, Mapping) else None
        self.parameters[name] = Parameter(
            quote(name),
            required,
            _types(forms),
            _enum(forms, self._hide),
            quote(self._hide(description)) if isinstance(description, str) else None,
            self.read_members(name, forms, depth + 1),
        )
        return True

    def _referent(self, reference: Any) -> Any:
        if not isinstance(reference, str) or not reference.startswith("#/"):
            return None
        found: Any = self._root
        for step in reference[2:].split("/"):
            found = (
                found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, Mapping) else None
            )
        return found


def _is_partial(form: Schema) -> bool:
    return bool(form.get("x-incomplete")) or any(key in form for key in ("allOf", "anyOf", "oneOf"))


def _types(forms: list[Schema] | None) -> tuple[str, ...] | None:
    names: list[Any] = []
    for form in forms or [{}]:
        declared = form.get("type")
        names += declared if isinstance(declared, list) else [declared]
    if not all(isinstance(name, str) for name in names):
        return None
    return tuple(sorted({quote(name, 20) for name in names[:_MAX_BRANCHES]}))


def _enum(forms: list[Schema] | None, hide: Callable[[str], str]) -> tuple[Any, ...] | None:
    values: list[Any] = []
    for form in forms or [{}]:
        if "const" in form:
            values.append(form["const"])
        elif isinstance(form.get("enum"), list):
            values += form["enum"]
        elif "enum" in form or form.get("type") is None:
            return None
        elif form["type"] != "null":
            return ()
    if len(values) > _MAX_ENUM_VALUES:
        return None
    return tuple(quote(hide(value)) if isinstance(value, str) else quote_json(value) for value in values)
