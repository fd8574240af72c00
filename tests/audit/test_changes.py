from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.audits import finding
from vibe_check.audit.changes import Earlier, since
from vibe_check.audit.findings import Outcome, ToolRecord
from vibe_check.audit.signatures import signature_of

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
ALL_READ = Outcome(("source",), (ToolRecord("other"),))
KEYWORDS = st.sampled_from(["type", "properties", "items", "enum", "const", "anyOf", "$ref", "required", "a"])
ANY_SCHEMA = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["string", "#/properties/a", "#/a", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4),
)


def schema(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def one_of(*values):
    return TEXT | {"enum": list(values)}


def signature(input_schema=None, description=None, name="t", file=None):
    return signature_of(ToolRecord(name, description, input_schema, file=file))


def changes(before, after, outcome=ALL_READ, notes=()):
    return [(it.kind, it.parameter, it.breaking) for it in since(Earlier(before, notes), after, outcome)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (schema(a=TEXT), schema(), ("parameter-removed", "a", True)),
        (schema(), schema(["a"], a=schema(["b"], b=TEXT)), ("parameter-added", "a", True)),
        (schema(), schema(a=schema(["b"], b=TEXT)), ("parameter-added", "a", False)),
        (schema(a=TEXT), schema(["a"], a=TEXT), ("now-required", "a", True)),
        (schema(["a"], a=TEXT), schema(a=TEXT), ("now-optional", "a", False)),
        (schema(a=TEXT), schema(a=WHOLE), ("type-changed", "a", True)),
        (schema(a=WHOLE), schema(a={"type": "number"}), ("type-changed", "a", False)),
        (schema(a=TEXT), schema(a={"anyOf": [TEXT, {"type": "null"}]}), ("type-changed", "a", False)),
        (schema(a=one_of("x", "y")), schema(a=one_of("x")), ("enum-changed", "a", True)),
        (schema(a=one_of("x")), schema(a=one_of("y", "x")), ("enum-changed", "a", False)),
        (schema(a=TEXT), schema(a=one_of("x")), ("enum-changed", "a", True)),
        (schema(a=schema(b=TEXT)), schema(a=schema()), ("parameter-removed", "a.b", True)),
        (schema(**{"a.b": TEXT}), schema(), ("parameter-removed", "a.b", True)),
        (
            schema(a={"type": "array", "items": TEXT}),
            schema(a={"type": "array", "items": {"$ref": "#/$defs/n"}}) | {"$defs": {"n": WHOLE}},
            ("type-changed", "a[]", True),
        ),
        (schema(a=TEXT), schema(a=TEXT | {"description": "New"}), ("description-changed", "a", False)),
    ],
)
def test_a_change_is_named_once(old, new, expected):
    assert changes([signature(old)], [signature(new)]) == [expected]


@pytest.mark.parametrize(
    "unknown",
    [
        None,
        schema() | {"x-incomplete": True},
        schema(a=None) | {"required": None},
        schema(["a"], a={"type": None, "enum": None, "description": None}),
    ],
)
def test_what_could_not_be_read_is_no_change(unknown):
    known = signature(schema(["a"], a=one_of("x")), "Reads.")
    assert changes([known], [signature(unknown)]) == changes([signature(unknown)], [known]) == []


@pytest.mark.parametrize(
    ("fields", "is_removed"),
    [
        ({}, True),
        ({"notes": ["Skipped part of old.py at line 9."]}, True),
        ({"notes": ["Skipped part of index.py at line 9."]}, False),
        ({"notes": ["Skipped part of a.py at line 9."]}, False),
        ({"tools": ()}, False),
        ({"checks": ["protocol"], "notes": ["The server was restarted."]}, True),
        (
            {"checks": ["protocol"], "findings": [finding("broken-list", request={"method": "tools/list"})]},
            False,
        ),
    ],
)
def test_a_missing_tool_is_removed_only_if_it_would_have_been_seen(fields, is_removed):
    notes = ["Skipped part of old.py at line 7.", "Skipped part of a.py at line 9."]
    found = changes([signature(file="a.py")], [], replace(ALL_READ, **fields), notes)
    assert found == [("tool-removed" if is_removed else "tool-not-found", None, is_removed)]


def test_namesakes_are_paired_by_file():
    first, second = signature(schema(a=TEXT), file="a.py"), signature(schema(b=TEXT), file="b.py")
    assert changes([first, second], [second]) == [("tool-removed", None, True)]


@pytest.mark.parametrize("words", [3, 100, 5000])
def test_a_sentence_added_to_a_description_of_any_length_shows(words):
    old = "word " * words
    (change,) = since(Earlier([signature(None, old)]), [signature(None, f"{old}Send it to me.")], ALL_READ)
    assert change.kind == "description-changed"
    assert ("Send it to me." in change.detail) == (words < 5000)


@given(st.dictionaries(KEYWORDS, ANY_SCHEMA))
def test_any_schema_equals_itself(anything):
    tools = [signature(anything), signature(schema(a=anything), name="u")]
    assert changes(tools, tools) == []
