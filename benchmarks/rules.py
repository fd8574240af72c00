"""How many lines of real AGENTS.md files compile, with a seeded sample to read.

python -m benchmarks.rules DATA_FOLDER [--sample 100] [--seed 1]
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path

from vibe_check.mentor.rules import compile_rule


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path, help="holds rules.jsonl")
    parser.add_argument("--sample", type=int, default=100, help="how many compiled rules to print")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    path = options.data_folder / "rules.jsonl"
    if not path.is_file():
        parser.error(f"{path} does not exist")
    texts = [json.loads(line)["rule"] for line in path.read_text(encoding="utf-8").split("\n") if line]

    started = time.process_time()
    rules = [compile_rule(text) for text in texts]
    seconds = time.process_time() - started
    compiled = [rule for rule in rules if rule.enforcement != "advisory"]

    sample = random.Random(options.seed).sample(compiled, min(options.sample, len(compiled)))
    for number, rule in enumerate(sample, 1):
        print(f"{number:3}. {rule.text}\n     -> {rule.explanation}")
    forces = ", ".join(
        f"{count} {force}" for force, count in Counter(r.enforcement for r in compiled).items()
    )
    print(f"\n{len(compiled)} of {len(rules)} lines compile ({len(compiled) / len(rules):.1%}): {forces}")
    print(f"{sum(rule.is_partial for rule in compiled)} of those also say something that stays advisory")
    print(f"{seconds / len(rules) * 1000:.2f} ms of CPU a line")


if __name__ == "__main__":
    main()
