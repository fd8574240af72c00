"""How many steps of real transcripts the guards would stop, and how much of their text is masked.

python -m benchmarks.real_guards FOLDER [--list] [--masks]

FOLDER holds transcripts at any depth. `--list` prints other people's words, so keep its output private.
"""

import argparse
from collections import Counter
from pathlib import Path

from vibe_check.clients.transcripts import read_recording
from vibe_check.excerpts import excerpt
from vibe_check.masking import MASK, mask
from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.sessions.replay import replay
from vibe_check.mentor.signals import guards


def events_of(path):
    with path.open("rb") as stream:
        return list(read_recording(stream, lambda *damage: None).events)


def count_stops(paths, show):
    steps, stopped, by_signal = 0, 0, Counter()
    for path in paths:
        for step in replay(events_of(path), assume_ran=False):
            steps += step.event.type in ACTION_TYPES
            signals = [
                s for s in step.verdict.signals if s.id in guards.SIGNAL_IDS and s.decision != "reflect"
            ]
            stopped += bool(signals)
            by_signal.update({signal.id for signal in signals})
            if signals and show:
                print(f"{path.stem}:{step.line} {signals[0].id}: {signals[0].evidence}")
    print(f"{stopped:,} of {steps:,} steps stopped ({stopped / steps:.3%}; target: at most 0.1%)")
    for signal_id, count in by_signal.most_common():
        print(f"{count:6}  {signal_id}")


def count_masks(paths, show):
    """Each distinct line counts once, since agents read the same file again and again."""
    lines, masked = set(), set()
    for event in (event for path in paths for _, event in events_of(path)):
        output = event.result.output if event.result else ""
        for text in (event.text, event.command, event.content, event.new, output):
            lines.update(text.splitlines())
            masked.update(line for line in mask(text).splitlines() if MASK in line)
    for line in sorted(masked) if show else ():
        print(excerpt(line[max(0, line.index(MASK) - 80) :], 130))
    print(f"{len(masked):,} of {len(lines):,} distinct lines have a mask ({len(masked) / len(lines):.3%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="print each stop, or each masked line")
    parser.add_argument("--masks", action="store_true", help="count masks instead of stops")
    options = parser.parse_args()
    if not (paths := sorted(options.folder.rglob("*.jsonl"))):
        parser.error(f"{options.folder} has no transcripts")
    (count_masks if options.masks else count_stops)(paths, options.list)


if __name__ == "__main__":
    main()
