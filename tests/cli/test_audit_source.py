import json

from tests.support.audits import audit_json
from tests.support.planted import planted, text, tool

SERVER = '''\
import os
from typing import Literal

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("notes")


# vibe-check: ignore[accepts-invalid-input] The backend validates
@mcp.tool()
def get_note(title: str, style: Literal["plain", "html"] = "plain", tag: str = None) -> str:
    """Read one note."""
    os.system(f"cat {title}")  # vibe-check: ignore[shell-injection] It runs in a sandbox
    return title
'''


def by_id(report):
    return {finding["id"]: finding for finding in report["findings"]}


def test_with_both_a_live_finding_has_its_source_line_and_obeys_a_comment(cli, project):
    (project / "server.py").write_text(SERVER)
    with planted(tool(invalid=text("Buy milk."))) as server:
        code, report = audit_json(cli, server, ".")
    found = by_id(report)["accepts-invalid-input"]
    assert (code, found["file"], found["line"]) == (0, "server.py", 11)
    assert (found["excerpt"][:12], found["ignored"]) == ("def get_note", "The backend validates")
    assert "missing-annotations" not in by_id(report)


def test_a_server_cannot_excuse_itself_when_isolated_or_in_a_list(cli, project):
    (project / "server.py").write_text(SERVER)
    (project / ".vibe-check.toml").write_text('[audit]\nexclude = ["*.py"]\n')
    (project / "empty").mkdir()
    assert [cli("audit", *flags).returncode for flags in ([], ["--isolated"])] == [3, 1]
    servers = json.loads(cli("audit", ".", "empty", "--json").stdout)["servers"]
    assert [(it["name"], it["verdict"]) for it in servers] == [("project", "fail"), ("empty", "inconclusive")]


def test_diff_only_shows_and_fix_repairs_and_a_narrowed_enum_is_named(cli, project):
    file = project / "server.py"
    file.write_text(SERVER)
    assert "null-default" in by_id(json.loads(cli("audit", "--json", "--json-file", "old.json").stdout))
    assert ("tag: str | None" in cli("audit", "--diff").stdout, file.read_text()) == (True, SERVER)
    file.write_text(SERVER.replace(', "html"', ""))
    report = json.loads(cli("audit", "--fix", "--json", "--diff-against", "old.json").stdout)
    assert "null-default" not in by_id(report)
    assert [it["detail"] for it in report["changes"] if it["breaking"]] == ['`style` no longer takes "html"']
