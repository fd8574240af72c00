import json
import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check.clients.config.json_document import JsonDocument
from vibe_check.clients.config.toml_document import TomlDocument

AWKWARD_TEXT = st.text(st.sampled_from('a/*,"\\]} é\n\u2028'), max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | AWKWARD_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD_TEXT, inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(AWKWARD_TEXT, VALUES, min_size=1, max_size=4)
GAPS = st.sampled_from(["", " ", "\n\t", "\r\n  ", ' // NOTE, "}\n', "/* NOTE ,] */", "// NOTE\r\n"])


def written(value, draw):
    """JSON with comments in every gap, and some trailing commas."""
    if isinstance(value, dict):
        items = [f"{written(key, draw)}:{written(item, draw)}" for key, item in value.items()]
    elif isinstance(value, list):
        items = [written(item, draw) for item in value]
    else:
        return draw(GAPS) + json.dumps(value, ensure_ascii=False) + draw(GAPS)
    comma = "," if items and draw(st.booleans()) else ""
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{draw(GAPS)}{opening}{','.join(items)}{comma}{draw(GAPS)}{closing}{draw(GAPS)}"


@given(OBJECTS, VALUES, st.data())
def test_adding_a_key_only_inserts_and_removing_it_gives_the_text_back(value, added, data):
    text = written(value, data.draw)
    document = JsonDocument(text)
    document.set(["new"], added)
    assert document.data == {**value, "new": added}
    remaining = iter(document.text)
    assert all(character in remaining for character in text)
    document.remove(["new"])
    assert re.sub(r"\s", "", document.text) == re.sub(r"\s", "", text)


@given(OBJECTS, st.data())
def test_removing_any_key_leaves_the_others(value, data):
    document = JsonDocument(written(value, data.draw))
    key = data.draw(st.sampled_from(sorted(value)))
    document.remove([key])
    assert JsonDocument(document.text).data == {name: item for name, item in value.items() if name != key}


@given(OBJECTS, st.sampled_from([None, 2, 4, "\t"]), st.data())
def test_strict_json_stays_strict(value, indent, data):
    text = json.dumps(value, indent=indent)
    document = JsonDocument(text)
    document.set(["new"], {"list": [1]})
    document.set(["new", "list", 1], 2)
    assert json.loads(document.text) == {**value, "new": {"list": [1, 2]}}
    document.remove(["new"])
    assert document.text == text
    document.remove([data.draw(st.sampled_from(sorted(value)))])
    assert len(json.loads(document.text)) == len(value) - 1


def test_a_comment_stays_beside_its_line_and_the_indentation_is_followed():
    document = JsonDocument('{\r\n\t"a": 1 // why\r\n}')
    document.set(["b"], {"c": 2})
    assert document.text == '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}'


def test_of_duplicate_keys_the_one_that_counts_is_edited():
    document = JsonDocument('{"a": {}, "a": {"x": 1}}')
    document.set(["a", "y"], 2)
    assert json.loads(document.text) == {"a": {"x": 1, "y": 2}}


@pytest.mark.parametrize("text", ['{"a": 1', "{,}", "[1,,]", "{'a': 1}", '{"a": 1} x', "{} /* open"])
def test_what_is_not_json_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        JsonDocument(text)


@pytest.mark.parametrize(
    "text",
    [
        '# mine\n[servers.a]\ncommand = "a" # why\n\n[other]\nx = 1\n',
        '[servers.a]\r\ncommand = "a"\r\n',
        '[servers.a]\ncommand = "a"',
        '[servers.a]\ncommand = "a"\n[other]\nx = 1\n[servers.b]\ncommand = "b"\n',
        'servers = { a = { command = "a" } }\nx = 1\n',
        'servers.a.command = "a"\nx = 1\n',
        '[servers]\na = { command = "a" }\n',
    ],
)
def test_every_layout_of_toml_gains_the_entry_and_nothing_else(text):
    expected = tomllib.loads(text)
    expected["servers"]["new"] = {"command": "new", "env": {"A": "1"}}
    document = TomlDocument(text)
    document.set(["servers", "new"], {"command": "new", "env": {"A": "1"}})
    assert tomllib.loads(document.text) == expected
    assert ("\r" in document.text) == ("\r" in text)
    document.remove(["servers", "new"])
    assert document.text.split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        '[servers.a]\ncommand = "a"\n',
        '[servers.a]\ncommand = "a"\n\n[other]\nx = 1\n',
        '[servers.a]\ncommand = "a"\n\n# About other\n[other]\nx = 1\n',
        '[servers.a]\r\ncommand = "a"\r\n\r\n# [servers.off]\r\n\r\n# About other\r\n[other]\r\n',
    ],
)
def test_toml_comments_stay_with_their_tables_and_removal_gives_the_text_back(text):
    document = TomlDocument(text)
    document.set(["servers", "new"], {"command": "new", "env": {"A": "1"}})
    assert text.partition("#")[2] in document.text
    document.remove(["servers", "new"])
    assert document.text == text


def test_a_comment_written_below_our_toml_table_outlives_it():
    document = TomlDocument('x = 1\n\n[servers.new]\ncommand = "new"\n\n# About other\n[other]\ny = 2\n')
    document.set(["servers", "new", "args"], ["start"])
    document.set(["servers", "new", "env"], {"A": "1"})
    document.remove(["servers", "new"])
    assert document.text == "x = 1\n\n# About other\n[other]\ny = 2\n"
