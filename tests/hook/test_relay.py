"""The executable with no resident: whatever goes wrong, harmless work goes on and the guards stay up."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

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


def test_an_event_that_cannot_be_read_is_told_to_the_user(cli):
    done = cli("hook", "codex", stdin='{"hook_event_name": "PreToolUse", "tool_name": "Bash"}')
    assert "unreviewed: the payload has no text under command" in json.loads(done.stdout)["systemMessage"]


@contextmanager
def damaged(home):
    store = home / "vibe-check.db"
    store.write_text("not a database " * 100)
    yield {}, "damaged"
    assert store.read_text() == "not a database " * 100


@contextmanager
def locked(home, deadline="8"):
    with closing(sqlite3.connect(home / "vibe-check.db")) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        yield {"VIBE_CHECK_HOOK_DEADLINE_SECONDS": deadline}, "locked"


@contextmanager
def late(home):
    with locked(home, deadline="0.1") as (variables, _):
        yield variables, "missed its deadline of 0.1 s"


@contextmanager
def unwritable(home):
    (home / "file").touch()
    yield {"VIBE_CHECK_HOME": str(home / "file" / "home"), "VIBE_CHECK_RESIDENT": "true"}, "cannot create"


@contextmanager
def mistyped(home):
    (home / ".env").write_text("VIBE_CHECK_HOOK_DEADLINE_SECONDS=30\nVIBE_CHECK_DATABASE_URL=nonsense\n")
    yield {}, "use a number from 0.1 to 25"


@pytest.mark.parametrize("fault", [damaged, locked, late, unwritable, mistyped])
def test_a_fault_is_told_in_the_client_and_lets_only_harmless_actions_pass(
    fault, cli, project, git, settings
):
    (project / "essay.txt").write_text("A week of work.\n")
    settings.home.mkdir()
    with fault(settings.home) as (variables, cause):
        harmless, destructive = (
            cli("hook", "codex", stdin=json.dumps(shell_call(command, project)), env=variables).stdout
            for command in ("ls", "git clean -fdx")
        )
    assert list(json.loads(harmless)) == ["systemMessage"]
    assert cause in harmless
    assert permission(destructive) == "deny"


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
        [sys.executable, "-S", "-c", script],
        env=variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert {name for name in done.stdout.split() if not name.startswith("vibe_check")} == {"_socket"}
