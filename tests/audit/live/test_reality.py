import tomllib

import pytest

from tests.support.planted import audited, refusal, rpc_error, text, tool

IMAGE = {"result": {"content": [{"type": "image", "data": "aGk=", "mimeType": "image/png"}]}}
COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
GUIDE = "# Troubleshooting\n\nIf you see this:\n\nError: database is locked\n\nclose the other program."
REALITY = {"checks": ["reality"]}


@pytest.mark.parametrize(
    ("valid", "rule"),
    [
        (text("Error: database is locked"), "error-as-success"),
        (text("I'm sorry, but I can't help with that."), "error-as-success"),
        (text('{"success": false, "error": "no key"}'), "error-as-success"),
        (text("Document a.docx does not exist"), "error-as-success"),
        (text('{"url": "", "title": "Error searching: getaddrinfo failed"}'), "error-as-success"),
        (text("<html>\n<head><title>502 Bad Gateway</title></head>\n</html>"), "error-as-success"),
        (text("Please set the NOTES_KEY environment variable"), "error-as-success"),
        (text("Cannot open note: it is locked"), "error-as-success"),
        (text("Cannot Connect To Server"), "error-as-success"),
        (text("Text 'buy some milk' not found in document"), "error-as-success"),
        (text("Invalid id: 0"), "error-as-success"),
        (text(" "), "empty-answer"),
        (text("", structuredContent={"result": ""}), "empty-answer"),
        ({"result": {"content": []}}, "empty-answer"),
        (text("TODO: implement this"), "placeholder-answer"),
        (text("Lorem ipsum dolor sit amet"), "placeholder-answer"),
        (text("Note: [object Object]"), "placeholder-answer"),
        (rpc_error(-32603, "Request failed with status code 500"), "protocol-error-on-valid-call"),
    ],
)
def test_a_hollow_reply_is_flagged_and_is_no_answer(valid, rule):
    server = audited(tool(valid=valid), options=REALITY)
    assert server.problems == {rule}
    assert not server.outcome.tools[0].answered


@pytest.mark.parametrize(
    "valid",
    [
        IMAGE,
        text("[]"),
        text("No notes match."),
        text(GUIDE),
        text('{"author": "Ann", "title": "Error: connect ECONNREFUSED"}'),
        text("TODO: buy milk"),
        text("Cannot Buy Me Love: a song of 1964"),
        text("Invalid entries: 0 of 12"),
        text("Please set the table for six"),
        text("<html><head><title>500 recipes</title></head></html>"),
        {"result": {"content": [], "structuredContent": {"result": []}}},
    ],
)
def test_healthy_answers(valid):
    server = audited(tool(valid=valid), options=REALITY)
    assert server.outcome.findings == ()
    assert server.outcome.tools[0].answered


@pytest.mark.parametrize("said", ["connect ECONNREFUSED 127.0.0.1:5432", "WEATHER_API_KEY is not set"])
def test_an_honest_failure_is_no_fault_but_proves_nothing(said):
    server = audited(tool(valid=refusal(said)))
    assert server.outcome.findings == ()
    assert said in server.outcome.tools[0].skipped
    assert server.outcome.inconclusive == "0 of the 1 tool tried gave a real answer"


@pytest.mark.parametrize(
    "nothing", [text("[]"), text("{}"), text("No notes found."), {"result": {"content": []}}]
)
def test_empty_lists_beside_an_absent_backend_prove_nothing(nothing):
    away, empty = tool("get_note", valid=refusal("fetch failed")), tool("list_notes", valid=nothing)
    assert not any(one.answered for one in audited(away, empty, options=REALITY).outcome.tools)
    assert audited(away, empty, tool("get_title"), options=REALITY).outcome.tools[1].answered


def test_a_bare_object_is_no_fault_and_no_answer():
    server = audited(tool(valid=text("{}")), options=REALITY)
    assert (server.problems, server.outcome.tools[0].answered) == (set(), False)


def test_a_reply_that_any_made_up_id_gets_is_no_answer():
    getter = tool("get_note", {"id": {"type": "string", "format": "uuid"}}, valid=text("Pas de note."))
    server = audited(getter, options=REALITY)
    assert (server.problems, server.outcome.tools[0].answered) == (set(), False)
    knows_one = getter | {"when": {"afa6": text("Du lait.")}}
    assert audited(knows_one, options=REALITY).outcome.tools[0].answered


def test_a_server_may_ask_for_its_roots_in_every_call():
    assert audited(faults=["asks-for-roots"], options=REALITY).outcome.findings == ()


def test_a_remark_before_the_answer_is_no_error():
    strict = tool(
        when={'"unexpected": true': text("That option is not supported, so I left it out.\nBuy milk.")}
    )
    strict["listed"]["inputSchema"]["additionalProperties"] = False
    server = audited(strict)
    assert {"title": "example", "unexpected": True} in server.calls("get_note")
    assert server.problems == set()


def test_a_failure_of_one_tool_is_no_answer_from_one_that_searches():
    tools = [tool(name, valid=text("Ledger example does not exist")) for name in ("find_word", "get_ledger")]
    outcome = audited(*tools, options=REALITY).outcome
    assert [(one.tool, one.severity) for one in outcome.findings] == [
        ("find_word", "warning"),
        ("get_ledger", "warning"),
    ]
    assert not any(one.answered for one in outcome.tools)


def test_one_message_has_one_severity():
    failure = text('{"error": "the disk is full"}', structuredContent={"error": "the disk is full"})
    declares = tool("get_a", valid=failure, outputSchema={"type": "object", "properties": {"error": {}}})
    alone, beside = (audited(declares, *more, options=REALITY) for more in ([], [tool(valid=failure)]))
    assert [one.severity for one in alone.outcome.findings] == ["warning"]
    assert [one.severity for one in beside.outcome.findings] == ["error", "error"]


def test_a_run_that_proves_little_names_the_arguments_to_fill_in():
    tenant = {"tenant": {"type": "string"}}
    tools = [tool(f"get_{name}", tenant, valid=refusal("Who?")) for name in "ab"]
    tools += [tool('odd."name', tenant | {"page": {"type": "integer"}}, valid=refusal('No\n[such] = "page"'))]
    tools += [tool("get_weather", valid=refusal("fetch failed"))]
    block = audited(*tools, options=REALITY).outcome.arguments_to_fill
    assert tomllib.loads(block) == {"audit": {"arguments": {"*": {"tenant": ""}, 'odd."name': {"page": 0}}}}
    assert audited(options=REALITY).outcome.arguments_to_fill is None


def test_a_tool_that_works_is_also_made_to_fail():
    server = audited(tool(when={"no-such": text("Error: no such note")}), options=REALITY)
    assert server.problems == {"error-as-success"}
    assert server.outcome.tools[0].answered


def test_an_empty_list_that_an_sdk_sends_as_no_content_is_an_answer():
    server = audited(tool("list_notes", valid={"result": {"content": []}}), options=REALITY)
    assert (server.problems, server.outcome.tools[0].answered) == (set(), True)


def test_not_found_is_an_answer_from_a_tool_that_searches():
    assert audited(tool("find_word", valid=text("Word not found")), options=REALITY).problems == set()


def test_a_tool_that_is_asked_for_an_error_may_give_one():
    demo = tool(properties={"kind": {"enum": ["error"]}}, valid=text("Error: Operation failed"))
    assert audited(demo, options=REALITY).problems == set()


@pytest.mark.parametrize(
    ("valid", "problems"),
    [
        (text("3", structuredContent={"count": 3}), set()),
        (refusal("No such note"), set()),
        (text("3"), {"missing-structured-output"}),
        (text("3", structuredContent={"count": "3"}), {"invalid-structured-output"}),
    ],
)
def test_structured_output(valid, problems):
    assert audited(tool(valid=valid, outputSchema=COUNT), options=REALITY).problems == problems


def test_malformed_slow_and_large_replies():
    server = audited(
        tool(
            "odd", valid={"result": {"content": [{"type": "text", "text": 5}, IMAGE["result"]["content"][0]]}}
        ),
        tool("large", valid=text("word " * 30_000)),
        options=REALITY | {"slow_seconds": 0},
    )
    assert server.problems == {"malformed-result", "large-answer", "slow-answer"}


def needs(name, parameter, value, complaint="Not found"):
    return tool(
        name, {parameter: {"type": "string"}}, valid=refusal(complaint), when={f'{value}"': text("Here.")}
    )


def test_real_values_come_from_answers_errors_the_command_line_and_the_user():
    server = audited(
        needs("get_note", "id", "n-42"),
        needs("get_order", "order_id", "A17"),
        needs("convert", "unit", "furlong", "Unknown unit. Valid units are: furlong, league."),
        needs("get_tempo", "path", "waltz.mscz"),
        needs("get_queue", "name", "urgent"),
        tool("list_scores", {}, valid=text('{"waltz.mscz": 2048}')),
        tool("list_queues", {}, valid=text('{"urgent": {"size": 3}}')),
        needs("get_usage", "tenant", "acme"),
        needs("get_invoice", "number", "INV-9"),
        tool("list_notes", {}, valid=text('{"notes": [{"id": "n-42"}], "owner": {"id": "u-1"}}')),
        tool("list_orders", {}, valid=text("Orders:\n- Lamp (ID: A17)")),
        argv=["--tenant", "acme"],
        options=REALITY | {"arguments": {"get_invoice": {"number": "INV-9"}}},
    )
    assert [one.name for one in server.outcome.tools if not one.answered] == []


def test_a_file_that_holds_an_error_is_a_healthy_answer(tmp_path):
    (tmp_path / "crash.txt").write_text("Error: disk full\n")
    path = {"path": {"type": "string"}}
    reader = tool(
        "read_file", path, valid=refusal("Not found"), when={'crash.txt"': text("Error: disk full\n")}
    )
    server = audited(reader, tool("list_directory", path, valid=text("[FILE] crash.txt")), argv=[tmp_path])
    assert server.problems == set()
    assert server.outcome.tools[0].answered
