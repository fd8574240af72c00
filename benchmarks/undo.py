"""Random trees and random destructive commands, through the real hook: each is refused, or undone exactly.

python -m benchmarks.undo [--trials N] [--first SEED]

The commands really run, inside a scratch folder, and name nothing outside it.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.undo_trials import Trial, make_template
from vibe_check.hook.health import stop_resident
from vibe_check.settings import load_settings
from vibe_check.store.checkpoints import Checkpoints

HOOK = [str(Path(sys.executable).with_name("vibe-check")), "hook", "claude-code"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=2_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        (scratch / "home").mkdir()
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(scratch / "home"), VIBE_CHECK_HOME=str(scratch / "state"))
        os.chdir(scratch)
        make_template(scratch / "template")
        settings = load_settings()
        try:
            for seed in range(options.first, options.first + options.trials):
                trial = Trial(seed, scratch / "template", scratch / str(seed), HOOK, settings)
                try:
                    outcomes[trial.run()] += 1
                except AssertionError as error:
                    outcomes["FAILED"] += 1
                    print(f"seed {seed}: {trial.command}: {error}", flush=True)
                shutil.rmtree(trial.folder)
                Checkpoints(settings).purge()
        finally:
            stop_resident(settings)
    for outcome, count in outcomes.most_common():
        print(f"{count:6,}  {outcome}")
    sys.exit(bool(outcomes["FAILED"]))


if __name__ == "__main__":
    main()
