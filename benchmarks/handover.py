"""What is said in real transcripts: how often, whether it was worth hearing, and whether it came in time.

python -m benchmarks.handover TRANSCRIPTS [--aside] [--list]

`data/corrections.jsonl` has turns, with the kind of correction that the user replied with, if any.
`data/interruptions.jsonl` says of each stop that was held whether that was worth hearing.
`data/forewarned.jsonl` says of each corrected turn in which we spoke whether that bore on the correction.
All are model-labelled. `--list` prints what has no label yet.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from vibe_check.clients.transcripts import read_recording
from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.sessions.replay import replay

DATA = Path(__file__).with_name("data")


def rows(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def listen(folder):
    """The number of steps, and for each transcript the moments at which anything was said."""
    steps, said = 0, {}
    for path in sorted(folder.glob("*/*.jsonl")):
        moments = said[f"{path.parent.name}/{path.stem}"] = []
        with path.open("rb") as stream:
            for item in replay(read_recording(stream, lambda line, cause: None).events, assume_ran=False):
                steps += item.event.type in ACTION_TYPES
                moments += [item] if item.verdict.signals or item.verdict.notice else []
    return steps, said


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "none"


def report_holds(steps, said, should_list):
    holds = [(name, item) for name, items in said.items() for item in items if item.verdict.stops]
    at_stops = [(name, item) for name, item in holds if item.event.type == "stop"]
    print(f"{len(said)} transcripts, {steps:,} steps")
    print(f"Holds per 100 steps: {100 * len(holds) / steps:.2f} ({len(holds)}; {len(at_stops)} at a stop)")
    labels = {(row["transcript"], row["line"]): row["worth"] for row in rows("interruptions.jsonl")}
    worth, total = Counter(), Counter()
    for name, item in at_stops:
        label = labels.get((name, item.line))
        if label is None:
            print(f"  no label: {name} {item.line} {item.verdict.advice if should_list else ''}")
        for group in ("all", *(signal.id for signal in item.verdict.signals)):
            total[group] += 1
            worth[group] += bool(label)
    for group, count in total.most_common():
        print(f"  worth hearing, {group}: {share(worth[group], count)}")


def report_corrections(turns, said, should_list):
    labels = {(row["transcript"], row["reply"]): row["relevant"] for row in rows("forewarned.jsonl")}
    count = Counter()
    for turn in turns:
        name, group = turn["transcript"], "corrected" if turn["correction"] else "uncorrected"
        items = [item for item in said[name] if turn["prompt"] <= item.line < turn["reply"]]
        label = labels.get((name, turn["reply"])) if items else False
        count[group] += 1
        count[group, "spoke"] += any(item.verdict.signals for item in items)
        count[group, "receipt"] += any(item.verdict.notice for item in items)
        count[group, "relevant"] += bool(label)
        if turn["correction"] and label is None:
            print(f"  no label: {name} {turn['reply']} {turn['correction']}")
            for item in items if should_list else ():
                print(f"    {item.line} {item.verdict.advice or item.verdict.notice}")
    forewarned = share(count["corrected", "relevant"], count["corrected"])
    print(f"Corrections with something relevant said before: {forewarned}")
    for group in ("corrected", "uncorrected"):
        spoke, receipt = (share(count[group, what], count[group]) for what in ("spoke", "receipt"))
        print(f"  {group} turns: a note or hold in {spoke}, a receipt in {receipt}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--aside", action="store_true", help="the folder is the third that was kept aside")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    steps, said = listen(options.transcripts)
    report_holds(steps, said, options.list)
    turns = rows("corrections-aside.jsonl" if options.aside else "corrections.jsonl")
    report_corrections(turns, said, options.list)
    receipts = [item for items in said.values() for item in items if item.verdict.notice]
    print(f"Receipts: {len(receipts)}")


if __name__ == "__main__":
    main()
