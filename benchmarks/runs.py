"""How well replay notices real runs going wrong, how rarely it speaks, and how fast it goes.

python -m benchmarks.runs DATA_FOLDER [--no-timing] [--sample SEED]
"""

import argparse
import gzip
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

import vibe_check

SETS = ("openhands", "mini")
ACTIONS = ("shell", "read", "edit", "write", "tool")
REPLAY = (sys.executable, "-m", "vibe_check", "replay", "--json")


@dataclass
class LoggedRun:
    resolved: bool = False
    step_at_line: dict = field(default_factory=dict)
    calls: Counter = field(default_factory=Counter)
    verdicts: list = field(default_factory=list)

    @property
    def steps(self):
        return len(self.step_at_line)

    def first_step(self, trait=None):
        lines = [verdict["line"] for verdict in self.verdicts if trait is None or trait in verdict["traits"]]
        return self.step_at_line.get(lines[0], self.steps) if lines else None


def load(log):
    runs = {}
    with gzip.open(log, "rt", encoding="utf-8") as lines:
        for number, record in enumerate(map(json.loads, lines), 1):
            run = runs.setdefault(record["session"], LoggedRun())
            run.resolved = record.get("resolved", run.resolved)
            if record["type"] in ACTIONS:
                run.step_at_line[number] = run.steps + 1
                run.calls[json.dumps(record, sort_keys=True)] += 1
    printed = subprocess.run([*REPLAY, log], capture_output=True, check=True, encoding="utf-8")
    sys.stderr.write(printed.stderr)
    for verdict in map(json.loads, printed.stdout.splitlines()):
        runs[verdict["session"]].verdicts.append(verdict)
    return list(runs.values())


def share(runs, is_flagged):
    flagged = sum(map(bool, map(is_flagged, runs)))
    return f"{flagged / len(runs):.1%} ({flagged}/{len(runs)})"


def report_detection(name, runs):
    unresolved, resolved = ([run for run in runs if run.resolved is wanted] for wanted in (False, True))

    def row(label, is_flagged):
        print(f"  {label:<46}{share(unresolved, is_flagged):>18}{share(resolved, is_flagged):>18}")

    print(f"{name:<48}{'unresolved':>18}{'resolved':>18}")
    row("a loop note", lambda run: run.first_step("loop"))
    row("baseline: the same call and result four times", lambda run: max(run.calls.values(), default=0) >= 4)
    # The cut-off that flags as many unresolved runs as it can without flagging more resolved ones than we do.
    ours = sum(bool(run.first_step("loop")) for run in resolved)
    cutoff = sorted((run.steps for run in resolved), reverse=True)[ours]
    row(f"baseline: more than {cutoff} steps", lambda run: run.steps > cutoff)
    row(f"baseline: at least {cutoff} steps", lambda run: run.steps >= cutoff)
    row("no interruption at all", lambda run: not run.verdicts)
    for label, trait in (("note", None), ("loop note", "loop")):
        if firsts := [step for run in runs if (step := run.first_step(trait))]:
            print(f"  median step of the first {label}: {statistics.median(firsts):g}")


def report_restraint(runs):
    rates = [len(run.verdicts) / run.steps for run in runs if run.steps >= 20]
    stops = [
        (verdict["line"] in run.step_at_line)
        for run in runs
        for verdict in run.verdicts
        if verdict["decision"] != "reflect"
    ]
    steps = sum(run.steps for run in runs)
    print(f"  most interruptions in a run of 20 or more steps: {max(rates):.1%} of its steps")
    print(
        f"  steps stopped: {sum(stops) / steps:.2%} ({sum(stops)}/{steps}); stops held: {stops.count(False)}"
    )
    signals = Counter(
        signal["id"] for run in runs for verdict in run.verdicts for signal in verdict["signals"]
    )
    print("  signals: " + ", ".join(f"{name} {count}" for name, count in signals.most_common()))


def timed(argv):
    """Seconds, and the most megabytes that the process was seen to hold."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0, argv
    return time.perf_counter() - start, peak / 1e6


def report_speed(logs, scratch):
    subprocess.run([sys.executable, "-m", "compileall", "-q", Path(vibe_check.__file__).parent], check=True)
    records = [json.loads(line) for log in logs for line in gzip.decompress(log.read_bytes()).splitlines()]
    parse_only = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"
    for label, copies, one_session in (("1x", 1, False), ("10x", 10, False), ("1x as one session", 1, True)):
        path = scratch / "log.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for copy in range(copies):
                for record in records:
                    session = "one" if one_session else f"{copy}/{record['session']}"
                    file.write(json.dumps(record | {"session": session}) + "\n")
        seconds, megabytes = timed([*REPLAY, path])
        peer, _ = timed([sys.executable, "-c", parse_only, path])
        events = len(records) * copies
        print(
            f"{label}: {events:,} events, {events / seconds:,.0f} a second, "
            f"{seconds / peer:.0f}x the time to parse the JSON, {megabytes:.0f} MB"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder with runs-openhands.jsonl.gz and runs-mini.jsonl.gz"
    )
    parser.add_argument("--no-timing", action="store_true")
    parser.add_argument("--sample", type=int, metavar="SEED", help="print 100 random notes to read, and stop")
    arguments = parser.parse_args()
    logs = [arguments.data / f"runs-{name}.jsonl.gz" for name in SETS]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VIBE_CHECK_HOME"] = scratch
        sets = dict(zip(SETS, map(load, logs), strict=True))
        if arguments.sample is not None:
            notes = [verdict for runs in sets.values() for run in runs for verdict in run.verdicts]
            for note in random.Random(arguments.sample).sample(notes, min(100, len(notes))):
                print(json.dumps({name: note[name] for name in ("session", "line", "decision", "advice")}))
            return
        for name, runs in sets.items():
            report_detection(name, runs)
            report_restraint(runs)
        if not arguments.no_timing:
            report_speed(logs, Path(scratch))


if __name__ == "__main__":
    main()
