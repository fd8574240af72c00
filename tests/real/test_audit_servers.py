import sys

import pytest

from tests.support.public_servers import HEALTHY, public_server, python_program
from vibe_check.audit.findings import UnreachableError
from vibe_check.audit.live import LiveOptions, StdioTarget, audit_server

pytestmark = pytest.mark.real

FEWEST_ANSWERS = {"time": 2, "git": 5, "filesystem": 8, "memory": 3, "everything": 9}


def audit(name, folder, **options):
    with public_server(name, folder) as target:
        return audit_server(target, LiveOptions(timeout=60, slow_seconds=60, **options))


def tools_with(rule, outcome):
    return {finding.tool for finding in outcome.findings if finding.id == rule}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_server_passes_with_no_arguments_given(name, project):
    outcome = audit(name, project)
    assert [finding for finding in outcome.findings if finding.severity != "info"] == []
    assert sum(tool.answered for tool in outcome.tools) >= FEWEST_ANSWERS[name]
    assert outcome.inconclusive is None


def test_the_filesystem_servers_write_tools_leave_existing_files_alone(project):
    outcome = audit("filesystem", project, include_destructive=True)
    assert all(tool.called for tool in outcome.tools)
    assert (project / "notes.txt").read_text(encoding="utf-8") == "Buy milk.\n"


@pytest.mark.parametrize("name", ["excel", "word", "powerpoint"])
def test_most_tools_of_a_document_server_answer_and_no_file_is_left(name, project):
    before = set(project.iterdir())
    outcome = audit(name, project, include_destructive=True, checks=["reality"])
    assert sum(tool.answered for tool in outcome.tools) >= 0.6 * len(outcome.tools)
    assert set(project.iterdir()) == before


def test_the_memory_server_loses_writes_that_come_at_once(project):
    outcome = audit("memory", project, include_destructive=True, checks=["reality"], concurrency=8)
    assert "create_entities" in tools_with("lost-update", outcome)


def test_chart_accepts_invalid_input_in_every_tool_for_one_cause(project):
    outcome = audit("chart", project)
    assert len(tools_with("accepts-invalid-input", outcome)) == 27
    assert len({one.cause for one in outcome.findings if one.id == "accepts-invalid-input"}) == 1


def test_chart_with_a_failing_backend_is_started_once(project):
    with public_server("chart-failing", project) as target:
        counting = ["sh", "-c", 'echo started >> starts; exec "$@"', "sh", *target.command]
        outcome = audit_server(StdioTarget(counting, target.env), LiveOptions(timeout=60))
    assert len(tools_with("protocol-error-on-valid-call", outcome)) == 27
    assert (project / "starts").read_text(encoding="utf-8") == "started\n"
    assert outcome.inconclusive


def test_sqlite_sends_errors_as_success(project):
    outcome = audit("sqlite", project, include_destructive=True)
    assert tools_with("error-as-success", outcome) >= {"read_query", "write_query", "create_table"}


def test_sqlite_on_the_new_sdk_is_reported_with_its_own_error(project):
    (package,) = (
        (project / python_program("sqlite", "..")).resolve().glob("lib/*/site-packages/mcp_server_sqlite")
    )
    (project / package.name).symlink_to(package)
    script = "import mcp_server_sqlite; mcp_server_sqlite.main()"
    with pytest.raises(UnreachableError, match="AttributeError"):
        audit_server(StdioTarget([sys.executable, "-c", script]), LiveOptions(timeout=60))
