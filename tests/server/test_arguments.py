import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.support.server import LESSON, SOUND_PLAN, text_of
from vibe_check import limits
from vibe_check.server.arguments import VibeCheck
from vibe_check.server.tools import TOOLS

VERDICT = {"decision": "pause", "advice": "Back up first.", "questions": ["Is there a copy?"]}
KEY = "sk-ant-" + "a1" * 20


@pytest.mark.parametrize(
    ("given", "field", "expected"),
    [
        ({"confidence": "0.5"}, "confidence", 0.5),
        ({"confidence": "80%"}, "confidence", 0.8),
        ({"confidence": 80}, "confidence", 0.8),
        ({"confidence": 1}, "confidence", 1),
        ({"confidence": 0}, "confidence", 0),
        ({"confidence": None}, "confidence", None),
        ({"uncertainties": "Is it cached, or not?"}, "uncertainties", ("Is it cached, or not?",)),
        ({"uncertainties": '["a", "b"]'}, "uncertainties", ("a", "b")),
        ({"uncertainties": "[sic] is it?"}, "uncertainties", ("[sic] is it?",)),
        ({"uncertainties": ["a", " ", None]}, "uncertainties", ("a",)),
        ({"plan": ["Read it", "Fix it"]}, "text", "1. Read it\n2. Fix it"),
        ({"plan": '["1. Read it", "2. Fix it"]'}, "text", "1. Read it\n2. Fix it"),
        ({"phase": " Review "}, "phase", "review"),
        ({"phase": ""}, "phase", None),
        ({"progress": ["Tried A", "Tried B"]}, "progress", "Tried A\nTried B"),
        ({"previousAdvice": "Slow down."}, "previous_advice", "Slow down."),
        ({"previousAdvice": VERDICT}, "previous_advice", "Back up first.\nIs there a copy?"),
        ({"previousAdvice": json.dumps(VERDICT)}, "previous_advice", "Back up first.\nIs there a copy?"),
        ({"modelOverride": {"provider": "OpenAI", "model": None}}, "provider", "openai"),
        ({"modelOverride": '{"model": "any/id"}'}, "model", "any/id"),
        ({"modelOverride": "local"}, "provider", "local"),
        ({"goal": None, "userRequest": "Fix it"}, "goal", "Fix it"),
        ({"userRequest": "Fix it"}, "user_prompt", "Fix it"),
        ({"wait_for_previous": True}, "goal", SOUND_PLAN["goal"]),
    ],
)
def test_what_has_one_reading_is_accepted(given, field, expected):
    assert getattr(VibeCheck.model_validate(SOUND_PLAN | given).to_plan(), field) == expected


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("vibe_check", {}, "goal: is missing"),
        ("vibe_check", {}, "plan: is missing"),
        ("vibe_check", SOUND_PLAN | {"plan": " \n"}, "plan: must not be blank"),
        ("vibe_check", SOUND_PLAN | {"goal": {"key": KEY}}, "goal: must be a string, not an object"),
        ("vibe_check", SOUND_PLAN | {"plan": KEY * 100_000}, "over the limit of 1,048,576"),
        ("vibe_check", SOUND_PLAN | {"confidence": 7}, "confidence: is out of range"),
        ("vibe_check", SOUND_PLAN | {"confidence": 101}, "confidence: is out of range"),
        ("vibe_check", SOUND_PLAN | {"confidence": "nan"}, "confidence: is out of range"),
        ("vibe_check", SOUND_PLAN | {"confidence": True}, "confidence: must be a number"),
        ("vibe_check", SOUND_PLAN | {"phase": KEY}, "phase: must be one of planning, implementation, review"),
        ("vibe_check", SOUND_PLAN | {"uncertainties": ["a"] * 201}, "uncertainties: 201 items"),
        ("vibe_check", SOUND_PLAN | {"modelOverride": {"provider": "x"}}, "modelOverride.provider: must be"),
        ("vibe_check", SOUND_PLAN | {"modelOverride": 3}, "modelOverride: must be an object"),
        ("vibe_learn", LESSON | {"solution": ""}, "❌ Failed to log pattern\nsolution: is missing"),
        ("vibe_learn", LESSON | {"type": "oops"}, "type: must be one of"),
        ("update_constitution", {"sessionId": "s"}, "rule: is missing"),
        ("update_constitution", {"sessionId": "", "rule": "No network"}, "sessionId: must not be blank"),
        ("reset_constitution", {"sessionId": "s", "rules": ["ok", 3]}, "rules: item 2: must be a string"),
        ("reset_constitution", {"sessionId": "s", "rules": ["r"] * (limits.MAX_RULES + 1)}, "rules: 1,001"),
        ("check_constitution", {}, "sessionId: is missing"),
    ],
)
async def test_a_refusal_names_field_cause_and_example_but_not_the_value(client, tool, arguments, message):
    result = await client.call_tool(tool, arguments)
    text = text_of(result)
    assert result.is_error
    assert message in text
    assert KEY not in text
    assert len(text) < 600
    assert not (await client.call_tool(tool, json.loads(text.partition("Example: ")[2]))).is_error


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["advice", "model"]), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("model", [tool.arguments for tool in TOOLS.values()])
@given(data=st.data())
def test_any_json_is_accepted_or_refused_with_our_own_words(model, data):
    name = data.draw(st.sampled_from([field.alias for field in model.model_fields.values()]))
    value = data.draw(json_values | json_values.map(json.dumps))
    try:
        model.model_validate(model.example | {name: value})
    except ValidationError as refused:
        assert {problem["type"] for problem in refused.errors()} <= {"value_error", "missing"}
