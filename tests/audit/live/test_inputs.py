from contextlib import closing, suppress
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.listing import check_listing
from vibe_check.audit.live.client.messages import messages_in
from vibe_check.audit.live.client.transport import Received
from vibe_check.audit.live.inputs.invalid import invalid_cases
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.own import OwnThings
from vibe_check.audit.live.inputs.scratch import Scratch
from vibe_check.audit.live.inputs.valid import ArgumentBuilder, NoValueError

LEAVES = [
    {"type": "string", "minLength": 12, "maxLength": 14},
    {"type": "string", "pattern": r"^[A-Z]{2,4}-\d+$"},
    {"type": "string", "pattern": "^#?([a-f0-9]{6}|[a-f0-9]{3})$"},
    {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 7},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"type": ["boolean", "null"]},
    {"enum": ["a", "b"]},
    {"const": 3},
    {"$ref": "#/$defs/Tree"},
    {"type": "array", "items": {"type": "string"}, "minItems": 2, "uniqueItems": True},
    {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}], "minItems": 2},
]
TREE = {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/Tree"}}}}
SCHEMAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        inner.map(lambda one: {"type": "array", "items": one, "minItems": 1}),
        inner.map(lambda one: {"type": "object", "properties": {"x": one}, "required": ["x"]}),
        inner.map(lambda one: {"allOf": [one]}),
        st.lists(inner, min_size=1, max_size=2).map(lambda some: {"anyOf": some}),
    ),
    max_leaves=3,
)
KEYWORDS = (
    "type properties required items $ref anyOf allOf enum const default pattern minimum minItems $schema"
)
WORDS = st.sampled_from(
    [
        *KEYWORDS.split(),
        "multipleOf",
        "minLength",
        "$id",
        "object",
        "array",
        "string",
        "integer",
        "#",
        "(",
        "x",
    ]
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
)


def root_of(schema):
    return {"type": "object", "properties": {"value": schema}, "required": ["value"], "$defs": {"Tree": TREE}}


def builder_for(root):
    return ArgumentBuilder(ToolRecord("get", "", root), KnownValues(is_local=False), {}, writes=False)


@given(SCHEMAS)
def test_valid_calls_are_valid_and_every_case_is_not(schema):
    builder, validator = builder_for(root_of(schema)), Draft202012Validator(root_of(schema))
    valid = builder.build()
    cases = list(islice(invalid_cases(builder, valid, 0), 30))
    assert validator.is_valid(valid)
    assert cases
    assert not any(validator.is_valid(case.value) for case in cases)


@given(st.dictionaries(WORDS, ANY_JSON, max_size=6), st.booleans())
def test_any_json_for_a_schema_gives_arguments_or_a_named_failure(schema, is_nested):
    root = root_of(schema) if is_nested else schema
    assert all(finding.evidence for finding in check_listing([ToolRecord("get", "", root, root)], "protocol"))
    with suppress(NoValueError):
        builder = builder_for(root)
        valid = builder.with_options(builder.build())
        assert all(isinstance(case.value, dict) for case in islice(invalid_cases(builder, valid, 0), 20))


@given(st.binary() | st.text().map(lambda text: f'{text}{{"jsonrpc": "2.0"}}'.encode()))
def test_any_line_is_a_message_or_noise_or_blank(line):
    noise = []
    messages = list(messages_in(Received(line), noise.append))
    assert messages or noise or not line.decode().strip()


@pytest.mark.parametrize(
    ("name", "schema", "value"),
    [
        ("sourceTimezone", {}, "Europe/London"),
        ("componentName", {}, "example"),
        ("when", {"format": "date"}, "2025-01-15"),
        ("mode", {"description": "Either 'fast' or 'full'"}, "fast"),
        ("mode", {"examples": ["deep"], "default": "flat"}, "deep"),
        ("kind", {"enum": ["error", "success"]}, "success"),
        ("code", {"pattern": r"^\p{Lu}{2}(?<digits>\d{2})$"}, "AA11"),
        ("duration", {"type": "number", "default": 10}, 0.1),
    ],
)
def test_values_are_those_a_user_would_send(name, schema, value):
    root = {"type": "object", "properties": {name: {"type": "string"} | schema}, "required": [name]}
    assert builder_for(root).build() == {name: value}


def test_a_schema_that_never_ends_or_backtracks_is_given_up():
    endless = {
        "type": "object",
        "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}},
        "required": ["a", "b"],
    }
    with pytest.raises(NoValueError):
        builder_for(endless).build()
    checker = builder_for(root_of({"type": "string", "pattern": "^(a|aa)+$"})).checker
    assert checker.may_accept({"value": "a" * 200 + "!"})
    assert not checker.may_accept({"value": "!"})


def test_a_remote_reference_is_reported_and_never_fetched(monkeypatch):
    attempts = []
    monkeypatch.setattr("socket.getaddrinfo", lambda *address, **_: attempts.append(address))
    root = root_of({"$ref": "http://schemas.invalid/a.json"})
    builder = builder_for(root)
    assert [case.kind for case in invalid_cases(builder, builder.build(), 0)] == ["missing"]
    assert "dangling-reference" in {
        one.id for one in check_listing([ToolRecord("get", "", root)], "protocol")
    }
    assert attempts == []


@pytest.mark.parametrize(("message", "second"), [("Must be 90, 180, or 270 degrees.", 90), ("Bad angle.", 2)])
def test_a_number_that_a_refusal_offers_is_tried(message, second):
    builder = builder_for(root_of({"type": "integer"}))
    builder.learn_refusal(builder.build(), message)
    assert builder.build() == {"value": second}


@pytest.mark.parametrize(("message", "is_bare"), [("Invalid fileName", True), ("Unknown project", False)])
def test_a_file_is_named_without_its_folder_once_paths_are_refused(message, is_bare):
    properties = {"project": {"type": "string"}, "fileName": {"type": "string"}}
    tool = ToolRecord("update_page", "", {"properties": properties, "required": list(properties)})
    with closing(Scratch()) as scratch:
        builder = ArgumentBuilder(tool, KnownValues(is_local=True), {}, writes=True, own=OwnThings(scratch))
        sent = []
        for _ in range(4):
            sent.append(builder.build())
            builder.learn_refusal(sent[-1], message)
    assert ("vibe_check_audit.txt" in [each["fileName"] for each in sent]) == is_bare


def test_a_write_tool_is_not_aimed_at_a_number_that_a_refusal_offers():
    tool = ToolRecord("restart", "", {"properties": {"port": {"type": "integer"}}, "required": ["port"]})
    builder = ArgumentBuilder(tool, KnownValues(is_local=True), {}, writes=True)
    builder.learn_refusal(builder.build(), "Nothing listens there. Available ports: 3000, 8080")
    assert builder.build()["port"] not in (3000, 8080)
