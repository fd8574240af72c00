"""The scenarios of the official conformance suite that need no fixture tools, prompts or resources."""

import json
import subprocess

import pytest

from tests.support.isolation import NODE_BIN, NPM_ROOT
from tests.support.server import started_over_http

pytestmark = pytest.mark.real
SUITE = NPM_ROOT / "node_modules" / "@modelcontextprotocol" / "conformance" / "dist" / "index.js"
NEED_FIXTURE_TOOLS = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}
NEED_PROMPTS_OR_RESOURCES = {
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
}


@pytest.mark.parametrize(
    ("scenario", "revision", "inapplicable"),
    [
        ("server-initialize", "2025-06-18", set()),
        ("server-initialize", "2025-11-25", set()),
        ("ping", "2025-11-25", set()),
        ("tools-list", "2025-11-25", set()),
        ("dns-rebinding-protection", "2025-11-25", set()),
        ("tools-list", "2026-07-28", set()),
        ("dns-rebinding-protection", "2026-07-28", set()),
        ("http-header-validation", "2026-07-28", set()),
        ("server-stateless", "2026-07-28", NEED_FIXTURE_TOOLS),
        ("caching", "2026-07-28", NEED_PROMPTS_OR_RESOURCES),
    ],
)
def test_scenario(executable, tmp_path, scenario, revision, inapplicable):
    with started_over_http(executable) as (_, address):
        options = ["--url", f"{address}/mcp", "--scenario", scenario, "--spec-version", revision]
        command = [NODE_BIN / "node", SUITE, "server", *options, "--output-dir", tmp_path]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180)
    (report,) = tmp_path.glob("*/checks.json")
    checks = json.loads(report.read_text(encoding="utf-8"))
    assert {check["id"] for check in checks if check["status"] == "FAILURE"} == inapplicable, done.stdout
    assert any(check["status"] == "SUCCESS" for check in checks)
