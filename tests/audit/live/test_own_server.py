import os

from tests.support.server import started_over_http
from vibe_check.audit.live import HttpTarget, LiveOptions, StdioTarget, audit_server


def assert_passes(target):
    # The rule tools answer alike for any session, which counts only if the id is not a guess.
    given = {"*": {"sessionId": "task"}}
    options = LiveOptions(include_destructive=True, timeout=60, slow_seconds=60, arguments=given)
    outcome = audit_server(target, options)
    assert [finding for finding in outcome.findings if finding.severity != "info"] == []
    assert len(outcome.tools) >= 5
    assert {tool.name: tool.skipped for tool in outcome.tools if not tool.answered} == {}
    assert outcome.inconclusive is None


def test_our_server_passes_its_audit_with_its_write_tools(executable):
    assert_passes(
        StdioTarget([executable, "start", "--stdio"], {"VIBE_CHECK_HOME": os.environ["VIBE_CHECK_HOME"]})
    )


def test_and_over_http(executable):
    with started_over_http(executable) as (_, address):
        assert_passes(HttpTarget(f"{address}/mcp"))
