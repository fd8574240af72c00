"""What is learned from real runs, taking those of one repository as the sessions of one project.

python -m benchmarks.learning DATA_FOLDER [--show]
"""

import argparse
import gzip
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from vibe_check.mentor.events import ACTION_TYPES, Result
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.sessions.event_log import event_from_dict
from vibe_check.settings import load_settings

SETS = ("openhands", "mini")


def play(mentor, path):
    """The number of lesson notes given before a command, and of those commands that then failed."""
    notes = failures = 0
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            event = event_from_dict(json.loads(line))
            event = replace(event, project=re.sub(r"-\d+$", "", event.session))
            if event.type in ACTION_TYPES:
                event = replace(event, result=event.result or Result())
                if "repeated-mistake" in mentor.review(replace(event, result=None)).traits:
                    notes += 1
                    failures += bool(event.result.exit_code or event.result.failed)
            mentor.review(event)
    return notes, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print all that was learned")
    options = parser.parse_args()
    learned = []
    print("| Runs | Candidates left | Lessons | Notes before a command | That command then failed |")
    print("|---|---|---|---|---|")
    for name in SETS:
        with tempfile.TemporaryDirectory() as home:
            settings = load_settings({"HOME": home, "VIBE_CHECK_HOME": home}, Path(home))
            with Mentor(settings, local=False) as mentor:
                notes, failures = play(mentor, options.data / f"runs-{name}.jsonl.gz")
                candidates, lessons = mentor.lessons.candidates(), mentor.lessons.all()
        print(f"| {name} | {len(candidates)} | {len(lessons)} | {notes} | {failures} |")
        learned += [*lessons, *candidates]
    for entry in learned if options.show else ():
        print(f"{type(entry).__name__} in {entry.project}: {entry.mistake} → {entry.solution}")


if __name__ == "__main__":
    main()
