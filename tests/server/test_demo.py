import re
import subprocess
import sys
from pathlib import Path

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def test_the_demo_blocks_the_reckless_plan_passes_the_sound_one_and_leaves_no_trace(home):
    done = subprocess.run(
        [sys.executable, "-X", "utf8", DEMO], capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert re.findall(r"decision: (\w+)", done.stdout) == ["block", "proceed"]
    assert list(home.iterdir()) == []
