"""The executable with no resident: whatever goes wrong, the work goes on and the fault is recorded."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.hooks import permission, residents, shell_call
from vibe_check.errors import InputError
from vibe_check.hook.faults import report_fault
from vibe_check.hook.health import clear_faults, recent_faults

FORCE_PUSH = "git push --force origin main"


def let_through(done):
    return (done.returncode, done.stdout) == (0, "{}\n")


def test_it_reviews_by_itself_and_remembers_between_processes(cli, project, settings):
    tries = [cli("hook", "claude-code", stdin=json.dumps(shell_call(FORCE_PUSH, project))) for _ in range(2)]
    assert [(done.returncode, permission(done.stdout), done.stderr) for done in tries] == [
        (0, "deny", ""),
        (0, "ask", ""),
    ]
    assert residents(settings.home) == []
    assert recent_faults(settings) == []


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["codex"], "", "not JSON"),
        (["gemini"], "[]", "not a JSON object"),
        (["codex"], '{"hook_event_name": "PreToolUse", "tool_name": "Bash"}', "no text under command"),
        (["emacs"], "{}", "unknown client 'emacs'"),
        (["--loud", "codex", "twice"], "{}", "no text under hook_event_name"),
    ],
)
def test_bad_input(arguments, stdin, cause, cli, settings):
    done = cli("hook", *arguments, stdin=stdin)
    assert let_through(done)
    assert cause in done.stderr
    [fault] = recent_faults(settings)
    assert cause in fault.message


def test_a_damaged_store_is_left_as_it_is(cli, project, settings):
    settings.home.mkdir()
    store = settings.home / "vibe-check.db"
    store.write_text("not a database " * 100)
    assert let_through(cli("hook", "codex", stdin=json.dumps(shell_call("ls", project))))
    assert "damaged" in recent_faults(settings)[0].message
    assert store.read_text() == "not a database " * 100


def test_a_home_that_cannot_be_made(cli, project):
    (project / "file").touch()
    variables = {"VIBE_CHECK_HOME": str(project / "file" / "home"), "VIBE_CHECK_RESIDENT": "true"}
    done = cli("hook", "codex", stdin=json.dumps(shell_call("ls", project)), env=variables)
    assert let_through(done)
    assert "cannot create the store" in done.stderr


def test_a_missed_deadline(cli, project, settings):
    settings.home.mkdir()
    with closing(sqlite3.connect(settings.home / "vibe-check.db")) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        payload = json.dumps(shell_call("ls", project))
        assert let_through(
            cli("hook", "codex", stdin=payload, env={"VIBE_CHECK_HOOK_DEADLINE_SECONDS": "0.2"})
        )
    assert "missed its deadline of 0.2 s" in recent_faults(settings)[0].message


def test_faults_are_masked_bounded_and_can_be_cleared(settings):
    key = "ghp_" + "a1" * 18
    for number in range(500):
        report_fault(settings.home, "codex", InputError(f"{number} {key} {'x' * 1000}"))
    kept = b"".join(path.read_bytes() for path in (settings.home / "hook").iterdir())
    assert key.encode() not in kept
    assert len(kept) < 70_000
    assert recent_faults(settings)[-1].message.startswith("499 [masked]")
    clear_faults(settings)
    assert recent_faults(settings) == []


def test_the_relay_imports_next_to_nothing():
    script = "import sys; old = set(sys.modules); import vibe_check.cli, vibe_check.hook.relay; "
    script += "print(*set(sys.modules) - old)"
    # Without `site`, nothing that a development tool has imported can hide one of ours.
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-S", "-c", f"import os; {script}"],
        env=variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert {name for name in done.stdout.split() if not name.startswith("vibe_check")} == {"_socket"}
