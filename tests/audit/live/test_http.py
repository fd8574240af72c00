import pytest

from tests.support.planted import audited, tool
from vibe_check.audit.findings import UnreachableError

PROTOCOL = {"checks": ["protocol"]}


@pytest.mark.parametrize("faults", [["sse"], ["breaks-off"]])
def test_the_older_transport_and_a_resumed_stream_are_healthy(faults):
    server = audited(http=True, faults=faults)
    assert (server.outcome.findings, server.outcome.tools[0].answered) == ((), True)


def test_a_stream_that_cannot_be_resumed_is_a_fault():
    server = audited(http=True, faults=["breaks-off", "no-resuming"], options={"checks": ["reality"]})
    assert "resuming it got 405" in server.finding("protocol-error-on-valid-call").evidence


def test_an_endpoint_of_another_origin_is_not_posted_to():
    with pytest.raises(UnreachableError):
        audited(http=True, faults=["sse"], redirect="http://127.0.0.1:1/post")


@pytest.mark.parametrize(
    ("faults", "severity", "names_host"),
    [
        (["any-origin", "any-host"], "warning", True),
        (["any-origin", "any-host", "sse"], "warning", True),
        (["origin-equals-host"], "warning", True),
        (["any-origin"], "warning", False),
        (["any-host"], "info", True),
    ],
)
def test_a_local_server_must_refuse_web_pages(faults, severity, names_host):
    found = audited(http=True, faults=faults, options=PROTOCOL).finding("accepts-any-origin")
    assert (found.severity, "Host:" in found.evidence) == (severity, names_host)


@pytest.mark.parametrize("field", ["ttlMs", "cacheScope", "resultType"])
def test_the_fields_that_the_stateless_revision_requires(field):
    findings = audited(stateless=True, faults=[field]).outcome.findings
    assert all(one.id == "malformed-result" and field in one.evidence for one in findings)
    assert {one.tool for one in findings} == ({None, "get_note"} if field == "resultType" else {None})


def test_a_stateless_call_is_cancelled_by_closing_its_stream():
    server = audited(tool(when={"no-such": "ignore"}), http=True, stateless=True, options={"timeout": 0.5})
    assert server.journal("closed")
    assert {"method": "notifications/cancelled"} not in server.journal("method")


@pytest.mark.parametrize(
    ("properties", "is_valid"),
    [
        ({"a": {"type": "string", "x-mcp-header": "Region"}}, True),
        ({"a": {"type": "number", "x-mcp-header": "Region"}}, False),
        ({"a": {"type": "string", "x-mcp-header": "My: Region"}}, False),
        ({"a": {"type": "array", "items": {"type": "string", "x-mcp-header": "Region"}}}, False),
        ({name: {"type": "string", "x-mcp-header": name} for name in "aA"}, False),
    ],
)
def test_a_tool_with_an_invalid_header_annotation_is_left_out(properties, is_valid):
    server = audited(tool(properties=properties), http=True, stateless=True)
    assert server.problems == (set() if is_valid else {"invalid-header-annotation"})
    assert bool(server.called) == is_valid
