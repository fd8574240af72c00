import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.isolation import NODE_BIN, NPM_ROOT
from tests.support.server import started_over_http

pytestmark = pytest.mark.real


@pytest.fixture(params=["stdio", "http"])
def target(request, executable):
    if request.param == "stdio":
        yield executable
    else:
        with started_over_http(executable) as (_, address):
            yield f"{address}/mcp"


@pytest.mark.parametrize(
    ("generation", "revision"), [("1.x", None), ("2.x-legacy", "2025-11-25"), ("2.x-modern", "2026-07-28")]
)
def test_every_tool_answers(target, generation, revision):
    done = subprocess.run(
        [NODE_BIN / "node", Path(__file__).with_name("typescript_client.cjs"), generation, target],
        env={**os.environ, "NODE_PATH": str(NPM_ROOT / "node_modules")},
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["revision"] == revision
    assert "vibe_check" in seen["instructions"]
    assert len(seen["tools"]) == 5
    assert seen["reset"]["structuredContent"]["ruleCount"] == 0
    assert seen["updated"]["content"][0]["text"].startswith("✅ Constitution updated")
    assert json.loads(seen["rules"]["content"][0]["text"])["rules"] == ["Never force-push"]
    assert seen["learned"]["structuredContent"]["categoryTally"] == 1
    assert seen["checked"]["structuredContent"]["decision"] == "block"
    assert seen["refused"]["isError"]
