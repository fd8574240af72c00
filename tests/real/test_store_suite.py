"""Every test of what is stored, again on PostgreSQL."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.real
ROOT = Path(__file__).parents[2]
SUITE = [
    "tests/store/test_durability.py",
    "tests/mentor/lessons",
    "tests/mentor/rules/test_constitution.py",
    "tests/mentor/test_legacy.py",
    "tests/mentor/test_live.py",
    "tests/mentor/reviewer/test_watcher.py",
    "tests/mentor/reviewer/test_gate.py",
    "tests/mentor/test_holds.py",
    "tests/mentor/handover/test_receipt.py",
    "tests/mentor/test_worktrees.py",
    "tests/hook/test_responder.py",
    "tests/server/test_gate.py",
    "tests/server/test_privacy.py",
    "tests/server/test_tools.py",
    "tests/web",
]


def test_the_store_suite_passes_on_postgres():
    options = ["-q", "-p", "tests.support.on_postgres", "-m", "not sqlite_only", "--tb=short"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *SUITE],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
