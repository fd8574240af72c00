"""JSON Schemas in the subset that every client accepts: no `$ref`, no unions, `items` on each array."""

from typing import Any

from pydantic import BaseModel

from vibe_check.mentor.verdict import DECISIONS

Schema = dict[str, Any]
_KEPT_KEYWORDS = ("type", "description", "enum", "minimum", "maximum", "required")
# A model tends to fill arguments in the order listed, and these are seldom needed.
_LISTED_LAST = ("project", "userRequest")


def input_schema(model: type[BaseModel]) -> Schema:
    generated = model.model_json_schema()
    schema = _flattened(generated, generated.get("$defs", {}))
    # The model's docstring is the tool's description already.
    del schema["description"]
    return schema


def _flattened(node: Schema, definitions: Schema) -> Schema:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    if "anyOf" in node:
        (not_null,) = (branch for branch in node["anyOf"] if branch.get("type") != "null")
        node = not_null | node
    flat = {keyword: node[keyword] for keyword in _KEPT_KEYWORDS if keyword in node}
    if "items" in node:
        flat["items"] = _flattened(node["items"], definitions)
    if "properties" in node:
        fields = sorted(node["properties"].items(), key=lambda field: field[0] in _LISTED_LAST)
        flat["properties"] = {name: _flattened(field, definitions) for name, field in fields}
    return flat


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


_STRING = {"type": "string"}
_INTEGER = {"type": "integer"}
_OPTIONAL_STRING = {"anyOf": [_STRING, {"type": "null"}]}
_ENFORCEMENT = _array(
    _object(
        rule=_STRING,
        mode={"type": "string", "enum": ["block", "pause", "reflect", "advisory"]},
        explanation=_STRING,
        owner={"type": "string", "enum": ["user", "agent"]},
        scope={"type": "string", "enum": ["session", "project", "user", "team"]},
        expiresAt=_OPTIONAL_STRING,
    )
)

VERDICT = _object(
    decision={"type": "string", "enum": list(DECISIONS)},
    riskScore={"type": "number", "minimum": 0, "maximum": 1},
    traits=_array(_STRING),
    advice=_STRING,
    questions=_array(_STRING),
    signals=_array(_object(id=_STRING, trait=_STRING, evidence=_STRING)),
    lessons=_array(_object(mistake=_STRING, solution=_STRING)),
    mentor=_object(source=_STRING, note=_OPTIONAL_STRING),
)
LEARNED = _object(
    status=_STRING,
    repeated={"type": "boolean"},
    count=_INTEGER,
    category=_STRING,
    categoryTally=_INTEGER,
    topCategories=_array(_object(category=_STRING, count=_INTEGER, mistake=_STRING, solution=_STRING)),
)
RULES = _object(rules=_array(_STRING), enforcement=_ENFORCEMENT)
RULES_CHANGED = _object(status=_STRING, ruleCount=_INTEGER, enforcement=_ENFORCEMENT)
