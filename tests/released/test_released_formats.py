"""What each release stored still opens, whole. `make_home.py` made the archives beside this file."""

import hashlib
import json
import os
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from vibe_check import Event, Mentor, Result
from vibe_check.audit import history
from vibe_check.audit.saved_reports import read_saved

RELEASES = sorted(Path(__file__).parent.glob("*.tar.gz"))
OLD_PROJECT = "/srv/shop"


@pytest.fixture(params=RELEASES, ids=lambda path: path.name, autouse=True)
def released_home(request, home, project, executable, monkeypatch):
    """The release's home, as if its project and its executable had been this test's."""
    with tarfile.open(request.param) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            name = member.name.removeprefix("home/").replace(digest(OLD_PROJECT), digest(str(project)))
            content = archive.extractfile(member).read()
            if name.endswith(".json"):
                content = content.replace(OLD_PROJECT.encode(), bytes(project))
                content = content.replace(b"/srv/bin", bytes(Path(executable).parent))
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)
    with closing(sqlite3.connect(home / ".vibe-check" / "vibe-check.db")) as store, store:
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        for table, column in store.execute(
            f"{columns} WHERE c.name IN ('project', 'body', 'state')"
        ).fetchall():
            store.execute(
                f"UPDATE {table} SET {column} = replace({column}, ?, ?)",  # noqa: S608
                (OLD_PROJECT, str(project)),
            )
    monkeypatch.setenv("VIBE_CHECK_HOME", str(home / ".vibe-check"))
    monkeypatch.setenv("VIBE_CHECK_RETENTION_DAYS", "0")


def digest(project):
    return hashlib.sha256(project.encode()).hexdigest()[:16]


@pytest.mark.sqlite_only
def test_rules_exemptions_lessons_and_events_are_all_there(cli):
    rules = json.loads(cli("rules", "list", "--json").stdout)
    assert [(rule["text"], rule["exempted"]) for rule in rules] == [
        ("Never push to main", False),
        ("Never use npm", True),
    ]
    assert "Forgot the VAT" in cli("lessons", "list").stdout
    shown = cli("sessions", "show", "s1").stdout
    for text in ("Fix the total", "make build", "git push origin main"):
        assert text in shown


@pytest.mark.sqlite_only
def test_a_session_carries_on_from_its_saved_state(project):
    (project / "made.txt").write_text("x")
    with Mentor() as mentor:
        build = Event("shell", "s1", str(project), command="make build", result=Result("error: no rule", 2))
        verdict = mentor.review(build)
        # The loop has had its note, and its risk is remembered.
        assert (verdict.decision, verdict.notice) == ("proceed", "")
        assert verdict.risk_score > 0.5


def test_a_checkpoint_restores_its_file(cli, home, project):
    (manifest,) = (home / ".vibe-check").glob("checkpoints/manifests/*/*-pause-*.json")
    done = cli("undo", json.loads(manifest.read_text())["id"], "--yes")
    assert done.returncode == 0, done.stderr
    assert (project / "notes.md").read_text() == "three days of notes\n"


def test_an_audit_report_is_read_with_its_findings(home):
    (saved,) = history.list_saved(home / ".vibe-check")
    report = read_saved(home / ".vibe-check", saved.id)
    assert report.verdict == "fail"
    assert "run" in [finding.tool for finding in report.findings]


@pytest.mark.sqlite_only
def test_an_installed_hook_line_still_guards_and_is_still_known_as_ours(cli, home, project):
    settings = home / ".claude" / "settings.json"
    line = json.loads(settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "s2",
        "cwd": str(project),
        "tool_name": "Bash",
        "tool_input": {"command": "git push origin main"},
    }
    environment = {**os.environ, "VIBE_CHECK_RESIDENT": "false"}
    done = subprocess.run(
        ["sh", "-c", line],
        input=json.dumps(payload),
        capture_output=True,
        text=True,
        env=environment,
        check=True,
    )
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    cli("uninstall", "--client", "claude-code")
    assert "vibe" not in (settings.read_text() if settings.exists() else "")
