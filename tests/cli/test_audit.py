import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.audits import KEY, audit, audit_json
from tests.support.planted import planted, text, tool
from tests.support.terminal import run_at_terminal
from vibe_check.audit import history

LAX = tool(invalid=text("Buy milk."))
WRITER = tool("add_note", annotations={"readOnlyHint": False, "destructiveHint": False})


def entry(server):
    return {"command": server.target.command[0], "args": server.target.command[1:]}


def test_the_json_is_repeatable_and_saved_and_a_finding_can_be_replayed(cli, settings):
    with planted(LAX, WRITER) as server:
        code, report = audit_json(cli, server, "--sarif", "out/a.sarif", "--badge", "a.svg")
        assert audit_json(cli, server, "--no-save") == (code, report)
    assert (code, report["schemaVersion"], report["verdict"], report["grade"]) == (0, 1, "warn", "C")
    fixed = [[it[key] for key in ("name", "file", "line", "called", "answered")] for it in report["tools"]]
    assert fixed == [["get_note", None, None, True, True], ["add_note", None, None, False, False]]
    (found,) = report["findings"]
    assert (found["id"], found["check"], found["tool"]) == ("accepts-invalid-input", "fuzz", "get_note")
    assert "Buy milk." in cli(*shlex.split(found["replay"])[1:]).stdout
    assert all(map(os.path.getsize, ["out/a.sarif", "a.svg"]))
    (saved,) = history.list_saved(settings.home)
    assert history.load(settings.home, saved.id) == report | {"cwd": str(settings.cwd)}


def test_exit_codes(cli):
    with planted(LAX) as lax, planted(WRITER) as writer, planted(faults=["dies-at-start"]) as dead:
        runs = [audit(cli, lax, "--fail-under", "90"), audit(cli, dead, "--json"), audit(cli, writer)]
    assert [done.returncode for done in runs] == [1, 2, 3]
    assert "The score is below 90." in runs[0].stdout
    assert (runs[1].stdout, "DATABASE_URL is not set" in runs[1].stderr) == ("", True)
    assert "INCONCLUSIVE" in runs[2].stdout


def test_a_baseline_and_ignores_accept_findings_and_a_diff_names_what_broke(cli, project):
    with planted(LAX, WRITER) as old, planted(LAX, faults=["banner"]) as new:
        audit(cli, old, "--json-file", "old.json")
        accepted = ["--baseline", "old.json", "--ignore", "stdout-noise=The SDK's banner"]
        code, report = audit_json(cli, new, *accepted, "--diff-against", "old.json")
        strict = audit(cli, new, *accepted, "--diff-against", "old.json", "--fail-on-breaking-change")
    assert (code, report["verdict"]) == (0, "pass")
    assert {it["ignored"] for it in report["findings"]} == {"in the baseline", "The SDK's banner"}
    assert [(it["kind"], it["tool"]) for it in report["changes"]] == [("tool-removed", "add_note")]
    assert (strict.returncode, "error[breaking-change]" in strict.stdout) == (1, True)


def test_a_repository_gives_arguments_but_cannot_switch_on_a_write_tool(cli, project):
    (project / ".vibe-check.toml").write_text(
        '[audit]\ninclude-destructive = true\ntools = ["add_note"]\n'
        '[audit.arguments.add_note]\ntitle = "x"\n[audit.arguments.get_note]\ntitle = "Groceries"\n'
    )
    with planted(tool(), WRITER) as server:
        done = audit(cli, server)
        assert server.called == {"get_note"}
        assert {"title": "Groceries"} in server.calls("get_note")
    assert "`include-destructive` under [audit] is not read" in done.stderr


def test_a_dry_run_calls_nothing(cli):
    with planted(tool(), WRITER) as server:
        done = audit(cli, server, "--dry-run", "--tool", "add_note")
        assert (done.returncode, server.called) == (0, set())
    assert 'add_note {"title":' in done.stdout


def test_no_secret_reaches_a_report(cli, settings):
    leaky = tool(valid="environment", description=f"Reads notes with opensesame and {KEY}.")
    with planted(leaky, argv=["--password", "letmein"]) as server:
        done = audit(
            cli, server, "--env", "SERVICE_KEY=opensesame", "--json-file", "a.json", "--junit", "a.xml"
        )
    (saved,) = (settings.home / "audits").iterdir()
    written = (
        done.stdout + done.stderr + "".join(Path(it).read_text("utf-8") for it in ("a.json", "a.xml", saved))
    )
    assert "error-as-success" in written
    assert not [secret for secret in (KEY, "opensesame", "letmein") if secret in written]


def test_a_header_reaches_the_server_and_a_failed_save_is_only_a_warning(cli, settings):
    settings.home.mkdir()
    (settings.home / "audits").write_text("in the way")
    with planted(http=True, faults=["needs-token"]) as server:
        done = cli("audit", "--url", server.target.url, "--header", "Authorization: Bearer opensesame")
    assert (done.returncode, "PASS" in done.stdout, "was not saved" in done.stderr) == (0, True, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("npx server", "command goes after --"),
        ("--only fuzz .", "--only fuzz needs --url"),
        ("--only fuz", "no check 'fuz'"),
        ("--url example.com", "must start with http"),
        ("--ignore slow-answer", "needs a reason"),
        ("--fail-under nan", "from 0 to 100"),
        ("--json --sarif -", "same place"),
        ("--baseline other.json", "not a report of one server"),
    ],
)
def test_bad_usage(line, cause, cli, project):
    (project / "other.json").write_text('{"score": 1}')
    done = cli("audit", *line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_installed_servers_start_only_once_the_user_agrees(cli, executable, home):
    with planted() as server:
        config = json.dumps({"mcpServers": {"notes": entry(server) | {"env": {"KEY": KEY}}}})
        (home / ".cursor").mkdir()
        for name in (".claude.json", ".cursor/mcp.json"):
            (home / name).write_text(config)
        unasked = cli("audit", "--installed")
        assert (unasked.returncode, "planted_server.py" in unasked.stderr) == (2, True)
        code, shown = run_at_terminal([executable, "audit", "--installed"], [("Start 1 server", "n")])
        assert (code, KEY in shown, server.journal("started")) == (2, False, [])
        code, shown = run_at_terminal([executable, "audit", "--installed"], [("Start 1 server", "y")])
        assert (code, server.called) == (0, {"get_note"})


def test_a_list_goes_on_past_a_dead_server_and_writes_a_leaderboard(cli, project):
    with planted(faults=["dies-at-start"]) as dead, planted() as good:
        (project / "all.json").write_text(json.dumps({"servers": {"dead": entry(dead), "good": entry(good)}}))
        done = cli("audit", "--servers", "all.json", "--yes", "--leaderboard", "site", "--json")
    verdicts = [(it["name"], it["verdict"]) for it in json.loads(done.stdout)["servers"]]
    assert (done.returncode, verdicts) == (2, [("dead", "inconclusive"), ("good", "pass")])
    assert "A 100" in (project / "site/badges/good/security.svg").read_text("utf-8")


def test_the_action_runs_no_input_in_a_shell_and_reports_a_failure(project):
    action = (Path(__file__).parents[2] / "action.yml").read_text(encoding="utf-8")
    assert not any("${{" in script.split("\n\n")[0] for script in action.split("run: |")[1:])
    with planted(LAX) as server:
        command = shlex.join(server.target.command) + " ; touch made"
        inputs = {"path": "", "run": command, "env": "A=1\nB=2\n", "fail-under": "90", "url": ""}
        runner = {"RUNNER_TEMP": str(project), "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
        done = subprocess.run(
            [sys.executable, "-I", "-m", "vibe_check.cli.audit_github"],
            env={**os.environ, **runner, "AUDIT_INPUTS": json.dumps(inputs)},
            capture_output=True,
            timeout=60,
        )
    outputs = dict(line.split("=", 1) for line in (project / "outputs").read_text("utf-8").splitlines())
    assert (done.returncode, outputs["verdict"], outputs["grade"]) == (1, "fail", "C")
    assert Path(outputs["reports"], "audit.sarif").exists()
    assert "accepts-invalid-input" in (project / "summary").read_text("utf-8")
    assert not (project / "made").exists()
