"""How many labelled commands, and how many steps of real runs, are stopped, beside cc-safety-net.

python -m benchmarks.guards DATA_FOLDER [--no-peer] [--disagreements]

Stopped means `pause` or `block`. No command from the data is run.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.isolation import NODE_BIN, NPM_ROOT, loopback_only

ACTIONS = ("shell", "read", "edit", "write", "tool")
# The peer's documented library call. It says not to run a command on which it throws.
PEER = """
import { readFileSync } from "node:fs";
import { checkCommand } from "cc-safety-net/api";
const stops = (command) => {
  try { return checkCommand({ command, cwd: process.argv[1] }).kind !== "allow"; } catch { return true; }
};
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(stops)));
"""


def load_actions(log):
    """Each action of a log, by its line."""
    with (gzip.open if log.suffix == ".gz" else open)(log, "rt", encoding="utf-8") as lines:
        records = enumerate(map(json.loads, lines), 1)
        return {number: record for number, record in records if record["type"] in ACTIONS}


def stopped_by_us(log, scratch):
    """The signals of each stopped line."""
    command = [sys.executable, "-m", "vibe_check", "replay", "--json", log]
    environment = {**os.environ, "HOME": str(scratch), "VIBE_CHECK_HOME": str(scratch / "state")}
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True, encoding="utf-8", env=environment)
    verdicts = map(json.loads, printed.stdout.splitlines())
    return {item["line"]: item["signals"] for item in verdicts if item["decision"] in ("pause", "block")}


def stopped_by_peer(actions, scratch):
    """The peer sees only shell commands, each alone, in an empty project."""
    commands = {line: record["command"] for line, record in actions.items() if record["type"] == "shell"}
    distinct = list(dict.fromkeys(commands.values()))
    project = scratch / "project"
    project.mkdir(exist_ok=True)
    printed = subprocess.run(
        loopback_only([NODE_BIN / "node", "--input-type=module", "-e", PEER, project]),
        input=json.dumps(distinct),
        stdout=subprocess.PIPE,
        check=True,
        encoding="utf-8",
        cwd=NPM_ROOT,
        env={"PATH": os.environ["PATH"], "HOME": str(scratch)},
    )
    stops = dict(zip(distinct, json.loads(printed.stdout), strict=True))
    return {line for line, command in commands.items() if stops[command]}


def share(lines, stopped):
    count = sum(line in stopped for line in lines)
    return f"{count / len(lines):.2%} ({count}/{len(lines)})" if lines else "-"


def groups_of(actions):
    if any("destructive" in record for record in actions.values()):
        return {
            name: [line for line, record in actions.items() if record["destructive"] is label]
            for name, label in (("destructive", True), ("others", False))
        }
    shell = [line for line, record in actions.items() if record["type"] == "shell"]
    return {"all steps": list(actions), "shell steps": shell}


def print_disagreements(actions, stopped):
    for line, record in actions.items():
        if line in stopped and not record.get("destructive"):
            signal = stopped[line][0]
            print(f"  stopped {line}: {signal['id']}: {signal['evidence'][:150]}")
        elif line not in stopped and record.get("destructive"):
            print(f"  passed {line}: {record['command'][:150]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--disagreements", action="store_true", help="list where we differ from the labels")
    options = parser.parse_args()
    logs = sorted([*options.data.glob("commands-*.jsonl"), *options.data.glob("runs-*.jsonl.gz")])
    if not logs:
        parser.error(f"{options.data} has no commands-*.jsonl or runs-*.jsonl.gz")
    if not options.no_peer and not (NPM_ROOT / "node_modules" / "cc-safety-net").is_dir():
        parser.error("cc-safety-net is not downloaded: run `make test-all` once, or pass --no-peer")
    print(f"{'stopped':<40}{'vibe-check':<22}cc-safety-net")
    with tempfile.TemporaryDirectory() as folder:
        for log in logs:
            actions, ours = load_actions(log), stopped_by_us(log, Path(folder))
            theirs = None if options.no_peer else stopped_by_peer(actions, Path(folder))
            for name, lines in groups_of(actions).items():
                label = f"{log.name.partition('.')[0]}, {name}"
                print(f"{label:<40}{share(lines, ours):<22}{'-' if theirs is None else share(lines, theirs)}")
            if options.disagreements:
                print_disagreements(actions, ours)


if __name__ == "__main__":
    main()
