import pytest

from tests.support.planted import audited, text, tool

GENERATIONS = pytest.mark.parametrize("stateless", [False, True], ids=["handshake", "stateless"])
TRANSPORTS = pytest.mark.parametrize("http", [False, True], ids=["stdio", "http"])


@GENERATIONS
@TRANSPORTS
def test_a_healthy_server_has_no_finding_and_every_page_is_read(stateless, http):
    server = audited(tool("first"), tool("second"), tool("third"), stateless=stateless, http=http)
    assert server.outcome.findings == ()
    assert [(one.name, one.answered) for one in server.outcome.tools] == [
        (name, True) for name in ("first", "second", "third")
    ]
    assert server.outcome.revision == ("2026-07-28" if stateless else "2025-06-18")
    assert server.outcome.inconclusive is None
    assert len(server.journal("started")) == 1


@pytest.mark.parametrize(("stateless", "http"), [(False, False), (True, True)])
@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("answers-notifications", "replies-to-notification"),
        ("string-ids", "wrong-reply-id"),
        ("same-id", "wrong-reply-id"),
        ("no-version", "malformed-message"),
        ("wrong-code", "wrong-error-code"),
        ("any-tool", "unknown-tool-accepted"),
        ("falsy-id", "request-ignored"),
        ("loop", "broken-list"),
        ("undeclared", "undeclared-capability"),
        ("dead-resource", "broken-resource"),
        ("lax-prompt", "broken-prompt"),
        ("bad-role", "malformed-result"),
    ],
)
def test_each_fault_is_one_finding_and_the_audit_goes_on(fault, rule, stateless, http):
    server = audited(faults=[fault], stateless=stateless, http=http)
    assert server.problems == {rule}
    assert server.outcome.tools[0].answered


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("banner", "stdout-noise"),
        ("glued", "stdout-noise"),
        ("json-log", "stdout-noise"),
        ("twice", "wrong-reply-id"),
        ("no-ping", "ping-fails"),
        ("any-method", "unknown-method-accepted"),
        ("ignores-unknown", "request-ignored"),
        ("dies-on-unknown", "server-crash"),
        ("lingers", "outlives-stdin"),
    ],
)
def test_faults_of_a_process(fault, rule):
    server = audited(faults=[fault])
    assert server.problems == {rule}
    assert server.outcome.tools[0].answered


def test_an_unchosen_check_reports_nothing_and_calls_nothing():
    failing = tool(valid=text("Error: database is locked"))
    only_protocol = audited(failing, faults=["banner"], options={"checks": ["protocol"]})
    assert (only_protocol.problems, only_protocol.called) == ({"stdout-noise"}, set())
    assert only_protocol.outcome.inconclusive is None
    assert audited(failing, faults=["banner"], options={"checks": ["reality"]}).problems == {
        "error-as-success"
    }


def test_listing_faults_are_found_in_a_running_server():
    either = {"type": "object", "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}
    server = audited(
        tool("tags", {"tags": {"type": "array"}}),
        tool("either", inputSchema=either),
        tool("dangling", {"screen": {"$ref": "#/$defs/Screen"}}),
        tool("get_the_configuration_of_an_application_service_slot"),
        tool("huge", description="word " * 390_000),
        tool("bare", annotations=None),
        options={"checks": ["protocol"]},
    )
    assert {(one.id, one.tool) for one in server.outcome.findings if one.severity != "info"} == {
        ("array-without-items", "tags"),
        ("root-combinator", "either"),
        ("dangling-reference", "dangling"),
        ("name-too-long", "get_the_configuration_of_an_application_service_slot"),
        ("costly-tool-list", None),
        ("missing-annotations", "bare"),
    }
