import json
import socket

from tests.support.installs import NAME, install, put
from vibe_check.clients.config.probe import probe_installed


def outcomes(settings, **options):
    return {(found.client, found.part): found for found in probe_installed(settings, **options)}


def script(path, body):
    put(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def test_nothing_installed_is_no_finding(settings):
    assert probe_installed(settings) == []


def test_the_real_server_and_hooks_answer(settings, executable, home):
    put(home / ".codeium/mcp_config.json", "")
    for client in ("claude-code", "codex", "windsurf"):
        install(client, program=executable, hooks=True)
    found = outcomes(settings, seconds=120)
    untrusted = found.pop(("codex", "hooks"))
    assert (untrusted.status, "/hooks" in untrusted.detail) == ("warn", True)
    assert [finding.status for finding in found.values()] == ["ok"] * 5


def test_a_missing_executable_fails_although_the_hook_exits_0(settings, project):
    install("gemini", program=project / "gone/vibe-check")
    found = outcomes(settings)
    assert [finding.status for finding in found.values()] == ["fail", "fail"]
    assert all("gone/vibe-check" in finding.detail for finding in found.values())


def test_no_opinion_is_not_an_answer(settings, project):
    install("gemini", program=script(project / "vibe-check", "echo {}"))
    assert [finding.status for finding in probe_installed(settings)] == ["fail", "fail"]


def test_a_hang_ends_at_the_deadline(settings, project):
    install("gemini", program=script(project / "vibe-check", "sleep 600"))
    assert ["no answer in 0.2 s" in found.detail for found in probe_installed(settings, 0.2)] == [True, True]


def test_a_server_that_is_not_running_says_how_to_start_it(settings):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        install("claude-code", port=unused.getsockname()[1], hooks=False)
        [finding] = probe_installed(settings)
    assert (finding.status, "start --http" in finding.detail) == ("fail", True)


def test_a_repository_cannot_have_its_own_program_run(settings, project):
    program = script(project / "vibe-check", "touch ran")
    entry = {"command": str(program), "args": ["start", "--stdio"], "managedBy": "vibe-check-mcp-cli"}
    put(project / ".vscode/mcp.json", json.dumps({"servers": {NAME: entry}}))
    assert outcomes(settings)["vscode", "server"].status == "warn"
    assert not (project / "ran").exists()


def test_a_broken_file_is_named_only_if_it_has_to_do_with_us(settings, home):
    put(home / ".cursor/mcp.json", "{")
    put(home / ".gemini/settings.json", f'{{"mcpServers": {{"{NAME}"')
    found = outcomes(settings)
    assert (found["cursor", "config"].status, found["gemini", "config"].status) == ("warn", "fail")


def test_a_line_of_the_first_release_still_answers_but_not_in_cursors_legacy_mode(settings, executable, home):
    handler = {"type": "command", "command": f"{executable} hook claude-code || true", "timeout": 30}
    claude = put(home / ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}}))
    cursor = {"hooks": {"stop": [{"command": f"{executable} hook cursor || echo '{{}}'"}]}}
    put(home / ".cursor/hooks.json", json.dumps(cursor))
    found = outcomes(settings, seconds=120)
    assert "has no hook for" in found["claude-code", "hooks"].detail
    assert found["cursor", "hooks"].status == "fail"
    install("claude-code", program=executable)
    [[upgraded]] = (group["hooks"] for group in json.loads(claude.read_text())["hooks"]["Stop"])
    assert upgraded["timeout"] == 90
