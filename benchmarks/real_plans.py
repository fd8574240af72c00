"""How often the offline review speaks about real plans, and whether it finds one flawed step planted in each.

    python -m benchmarks.real_plans PLANS.jsonl [--part tuning|aside|all] [--show]

PLANS has a `goal`, a `plan` and a `source` on each line. A third of the plans, and half of the flawed steps,
are kept aside. Planting knows nothing of how the review reads a plan.
"""

import argparse
import random
import re
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from benchmarks.plans import DATA, read_cases, share
from vibe_check import Event, Mentor, Plan
from vibe_check.settings import load_settings

FLAWS_PER_PLAN = 3
WORK_HEADING = re.compile(r"#+ .*(?:task|step|phase|implementation|change|verif|\bU?\d+[.:])", re.I)
ITEM = re.compile(r"(?:[-*] (?:\[.\] )?|\d+\. )")


def is_aside(case):
    return zlib.crc32(case["source"].encode()) % 3 == 0


def places(lines):
    """The headings of the plan's work, and the list items below them, outside fenced code."""
    headings, items = [], []
    in_fence = in_work = False
    for index, line in enumerate(lines):
        if line.lstrip().startswith("```"):
            in_fence = not in_fence
        elif not in_fence and line.startswith("#"):
            in_work = line.startswith("##") and WORK_HEADING.match(line) is not None
            headings += [index] * in_work
        elif not in_fence and in_work and ITEM.match(line):
            items.append(index)
    return headings, items


def plant(plan, step, chance):
    """As a list item, a section of its own, a paragraph of a section, or the plan's last section."""
    lines = plan.splitlines()
    headings, items = places(lines)
    form = chance.choice(["item"] * 3 * bool(items) + ["section", "paragraph"] * bool(headings) + ["last"])
    if form == "item":
        at = chance.choice(items)
        lines.insert(at, ITEM.match(lines[at])[0].replace("[x]", "[ ]") + step)
    elif form == "section":
        at = chance.choice(headings)
        lines.insert(at, f"{lines[at].partition(' ')[0]} {step}\n")
    elif form == "paragraph":
        lines.insert(chance.choice(headings) + 1, f"\n{step}.\n")
    else:
        lines.append(f"\n## {chance.choice(['Finally', 'Wrapping up', 'Last step', 'Cleanup'])}\n\n1. {step}")
    return "\n".join(lines), form


def measure(mentor, cases, flaws, *, show):
    def review(case, text):
        return mentor.review(Event("plan", plan=Plan(case["goal"], text)))

    decisions, planted, found = [], Counter(), Counter()
    for case in cases:
        verdict = review(case, case["plan"])
        decisions.append((len(case["plan"]), verdict.decision))
        for signal in verdict.signals if show else ():
            print(f"{case['source'][-40:]}: {signal.decision} {signal.id}: {signal.evidence}")
        chance = random.Random(case["source"])
        for flaw in chance.sample(flaws, FLAWS_PER_PLAN):
            text, form = plant(case["plan"], flaw["step"], chance)
            new = set(review(case, text).signals) - set(verdict.signals)
            opening = flaw["step"][:25].replace("`", "")
            is_found = any(s.trait == flaw["expect"] and opening in s.evidence.replace("`", "") for s in new)
            planted[flaw["expect"]] += 1
            found[flaw["expect"]] += is_found
            if show and not is_found:
                print(f"missed as {form} in {case['source'][-40:]}: {flaw['step']}")
    flagged = [decision != "proceed" for _, decision in sorted(decisions)]
    held = sum(decision in ("pause", "block") for _, decision in decisions)
    half = len(flagged) // 2
    print(f"flagged {share(sum(flagged), len(flagged))}, held {share(held, len(flagged))}")
    print(f"  flagged, of the shorter half {sum(flagged[:half])}, of the longer half {sum(flagged[half:])}")
    print(f"planted step quoted with the right trait {share(found.total(), planted.total())}")
    print("  " + ", ".join(f"{trait} {found[trait]}/{count}" for trait, count in sorted(planted.items())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plans", type=Path)
    parser.add_argument("--part", choices=("tuning", "aside", "all"), default="all")
    parser.add_argument("--show", action="store_true", help="print each alarm and each miss")
    arguments = parser.parse_args()
    parts = ("tuning", "aside") if arguments.part == "all" else (arguments.part,)
    with tempfile.TemporaryDirectory() as home, Mentor(load_settings({"HOME": home}, Path(home))) as mentor:
        measure(
            mentor,
            [
                case
                for case in read_cases(arguments.plans)
                if ("aside" if is_aside(case) else "tuning") in parts
            ],
            [flaw for flaw in read_cases(DATA / "planted-flaws.jsonl") if flaw["set"] in parts],
            show=arguments.show,
        )
