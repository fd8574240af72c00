"""An ordinary hook's time beside another installation's, warm, taking turns.

python -m benchmarks.hook_against OTHER_VIBE_CHECK [--rounds N]
"""

import argparse
import compileall
import os
import statistics
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import vibe_check
from benchmarks.hook import HOOK, make_repository, ordinary_step, payload, timed, working_step
from tests.support.hooks import ending_residents, wait_for

FILES = 2_000


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    hooks = {"this": HOOK, "other": [str(options.other.resolve()), "hook", "claude-code"]}
    samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as residents:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(scratch / "home"))
        project = make_repository(scratch / "project", FILES)
        for side, hook in hooks.items():
            state = scratch / side
            residents.enter_context(ending_residents(state))
            timed(hook, payload(project, "s", "UserPromptSubmit", prompt="Go."), VIBE_CHECK_HOME=str(state))
            wait_for(lambda state=state: any(state.glob("hook/socket*")))
        for number in range(options.rounds):
            steps = {"a command": ordinary_step(project, "s", number)}
            steps["reading, editing and testing"] = working_step(project, "s", number, FILES)
            for side in sorted(hooks, reverse=number % 2):
                for kind, moments in steps.items():
                    times = (
                        timed(hooks[side], data, VIBE_CHECK_HOME=str(scratch / side)) for data in moments
                    )
                    samples[kind, side].append(sum(times))
    for kind in steps:
        this, other = (statistics.median(samples[kind, side]) for side in hooks)
        print(f"Before and after {kind}: {this:.0f} ms against {other:.0f} ms ({this / other:.2f}x)")


if __name__ == "__main__":
    main()
