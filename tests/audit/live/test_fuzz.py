import pytest

from tests.support.planted import audited, refusal, rpc_error, text, tool

TRACE = 'Traceback (most recent call last):\n  File "/srv/app.py", line 9, in get\nKeyError: title'
NODE_TRACE = "TypeError: x is undefined\n    at get (file:///srv/app.js:9:3)"


@pytest.mark.parametrize(
    ("invalid", "problems"),
    [
        (refusal(), set()),
        (rpc_error(-32602, "title is required"), set()),
        (refusal("Too many requests"), set()),
        (rpc_error(-32603, "KeyError"), {"protocol-error-on-bad-input"}),
        (refusal(TRACE), {"leaks-stack-trace"}),
        (rpc_error(-32602, NODE_TRACE), {"leaks-stack-trace"}),
        (text("Saved."), {"accepts-invalid-input"}),
        (text("Please provide a title."), {"error-as-success"}),
    ],
)
def test_each_way_of_meeting_bad_input_has_its_own_finding_and_no_restart(invalid, problems):
    server = audited(tool(invalid=invalid))
    assert server.problems == problems
    assert all(finding.check == "fuzz" for finding in server.outcome.findings)
    assert len(server.journal("started")) == 1


def test_a_crash_is_shown_with_its_cause_and_the_other_tools_are_still_tried():
    server = audited(tool("first", when={"null": "die"}), tool("second", invalid=text("Saved.")))
    crash = server.finding("server-crash")
    assert (crash.tool, crash.request["params"]["arguments"]) == ("first", {"title": None})
    assert "exited with code 3: TypeError: boom" in crash.evidence
    assert server.finding("accepts-invalid-input").tool == "second"


@pytest.mark.parametrize(("action", "starts"), [("ignore", 1), ("freeze", 2)])
def test_a_hang_restarts_only_a_server_that_has_stopped_answering(action, starts):
    server = audited(tool(when={"null": action}), options={"timeout": 1})
    assert server.problems == {"server-hang"}
    assert server.finding("server-hang").severity == "error"
    assert len(server.journal("started")) == starts


def test_a_name_cut_in_the_middle_of_an_emoji_is_still_fuzzed():
    assert audited(tool("get_\ud83d", invalid=text("Saved."))).finding("accepts-invalid-input").request


def test_harmless_coercion_is_only_info():
    lenient = tool(
        properties={"count": {"type": "integer", "description": "How many"}}, when={'"1"': text("One.")}
    )
    assert [(one.id, one.severity) for one in audited(lenient).outcome.findings] == [
        ("coerces-input", "info")
    ]


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"type": "integer", "maximum": 9}, "with 10 for value, whose maximum is 9"),
        ({"type": "string", "pattern": "^[A-Z]{3}-\\d+$"}, "breaks its pattern"),
        ({"type": "array", "items": {"type": "integer"}}, "for the integer value[0]"),
        ({"anyOf": [{"enum": ["a", "b"]}, {"type": "null"}]}, "not in its enum"),
        ({"$ref": "#/$defs/Box"}, "without the required value.size"),
    ],
)
def test_an_unchecked_constraint_is_found_wherever_it_is(schema, said):
    box = {"type": "object", "properties": {"size": {"type": "integer"}}, "required": ["size"]}
    root = {"type": "object", "properties": {"value": schema}, "$defs": {"Box": box}}
    assert said in audited(tool(inputSchema=root)).finding("accepts-invalid-input").evidence


def test_one_bug_in_many_tools_has_one_cause_and_the_smallest_request():
    tools = [tool(f"get_{name}", invalid=rpc_error(-32603, f"get_{name}: no '{name}'")) for name in "abc"]
    findings = audited(*tools).outcome.findings
    assert len(findings) == 3
    assert len({finding.cause for finding in findings}) == 1
    assert all(finding.request["params"]["arguments"] == {} for finding in findings)
