"""The hook at a stop, beside the hook at a prompt, in a large repository.

python -m benchmarks.stop_time [--files 50000] [--rounds 20]

Each turn edits five files and ends with a claim, so the stop reads the diff and is held.
"""

import argparse
import compileall
import os
import sys
import tempfile
import time
from pathlib import Path

import vibe_check
from benchmarks.hook import HOOK, make_repository, module_path, payload, report, run, send, step
from vibe_check.hook.health import recent_faults, resident_state, stop_resident
from vibe_check.settings import load_settings

FILES_PER_TURN = 5


def one_turn(settings, project, number):
    at_prompt, _ = run(HOOK, payload(project, "s", "UserPromptSubmit", prompt=f"Fix part {number}."))
    for offset in range(FILES_PER_TURN):
        path = project / module_path(number * FILES_PER_TURN + offset)
        edit = {"file_path": str(path), "old_string": "VALUE = 0", "new_string": "value = load()"}
        before, after = step(project, "s", "Edit", edit, {})
        send(settings, before)
        path.write_text("value = load()\n")
        send(settings, after)
    at_stop, answer = run(HOOK, payload(project, "s", "Stop", last_assistant_message="I fixed it."))
    if b"nothing has run the change" not in answer:
        sys.exit(f"these figures are void: the stop was not held. {answer} {recent_faults(settings)}")
    return at_prompt, at_stop


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        (scratch / "home").mkdir()
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(scratch / "home"), VIBE_CHECK_HOME=str(scratch / "state"))
        project = make_repository(scratch / "large", options.files)
        os.chdir(project)
        settings = load_settings()
        try:
            for _ in range(60):
                run(HOOK, payload(project, "s", "SessionStart"))
                if resident_state(settings).pid:
                    break
                time.sleep(0.5)
            prompts, stops = zip(
                *(one_turn(settings, project, n) for n in range(options.rounds)), strict=True
            )
        finally:
            stop_resident(settings)
    print(f"{options.files:,} files, median of {options.rounds}:")
    at_prompt, at_stop = report({"at a prompt": prompts, "at a stop": stops})
    print(f"  {at_stop / at_prompt:.2f}x (target: 1.5 or less)")


if __name__ == "__main__":
    main()
