import re
import subprocess
import sys
from pathlib import Path

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def test_the_demo_passes_the_long_plan_holds_it_with_a_reckless_step_and_leaves_no_trace(home):
    done = subprocess.run(
        [sys.executable, "-X", "utf8", DEMO], capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert re.findall(r"decision: (\w+)", done.stdout) == ["block", "proceed", "pause"]
    assert list(home.iterdir()) == []
