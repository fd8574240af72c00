import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check.errors import InputError
from vibe_check.mentor.events import Event, Result
from vibe_check.mentor.sessions.event_log import event_from_dict, event_to_dict

TEXT = st.text(max_size=20)
RESULTS = st.none() | st.builds(Result, TEXT, st.none() | st.integers(-9, 255), st.none() | st.booleans())


def events(kind, **fields):
    return st.builds(Event, st.just(kind), session=TEXT, cwd=st.none() | TEXT, **fields)


@given(
    events("prompt", text=TEXT)
    | events("stop", text=TEXT)
    | events("start")
    | events("shell", command=TEXT, result=RESULTS)
    | events("read", path=TEXT, range=st.none() | st.tuples(st.integers(0, 99), st.integers(-1, 99)))
    | events("edit", path=TEXT, old=TEXT, new=TEXT, result=RESULTS)
    | events("write", path=TEXT, content=TEXT, result=RESULTS)
    | events("tool", name=TEXT, input=st.dictionaries(TEXT, TEXT, max_size=2), result=RESULTS)
)
def test_round_trip(event):
    assert event_from_dict(json.loads(json.dumps(event_to_dict(event)))) == event


@pytest.mark.parametrize("written", [[10, 20], "[10, 20]", "10-20", {"start": 10, "end": 20}])
def test_a_range_in_any_usual_form(written):
    assert event_from_dict({"session": "s", "type": "read", "path": "a", "range": written}).range == (10, 20)


@pytest.mark.parametrize("written", [1, 1.0, "1"])
def test_an_exit_code_in_any_usual_form(written):
    record = {"session": "s", "type": "Shell ", "command": "ls", "exit_code": written}
    assert event_from_dict(record).result == Result("", 1, None)


def test_unknown_keys_are_ignored_and_null_is_absent():
    record = {"session": 7, "type": "shell", "command": "ls", "exit_code": None, "resolved": True}
    assert event_from_dict(record) == Event("shell", session="7", command="ls")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ([], "not a JSON object"),
        ({"type": "shell", "command": "ls"}, "session is missing"),
        ({"session": "s", "type": "bash"}, "type is 'bash'; use one of prompt"),
        ({"session": "s", "type": "shell"}, "command is missing"),
        ({"session": "s", "type": "shell", "command": 3}, "command must be text, not 3"),
        ({"session": "s", "type": "shell", "command": "", "exit_code": "x"}, "exit_code must be a whole"),
    ],
)
def test_a_bad_record_names_its_cause(record, cause):
    with pytest.raises(InputError, match=cause):
        event_from_dict(record)
