"""The live audit beside mcp-fuzz and mcp-reality-check, on the servers that `make downloads` installs.

    python -m tests.support.isolation python -m benchmarks.audit_live [SERVER...]

Each program is run as a user would run it, and they take turns. Times are medians. `chart-failing` is run
once, because mcp-fuzz needs minutes for it.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import vibe_check
from tests.support.public_servers import HEALTHY, public_server, python_program

SERVERS = (*HEALTHY, "chart", "sqlite", "chart-failing")
PROGRAMS = {
    "ours": [str(Path(sys.executable).with_name("vibe-check")), "audit"],
    "mcp-fuzz": [python_program("peers", "mcp-fuzz")],
    "mcp-reality-check": [python_program("peers", "mcp-reality-check")],
}


def timed(program, server):
    # sqlite marks no tool as read-only, so nobody would call anything.
    return run_on(server, PROGRAMS[program] + (["--include-destructive"] if server == "sqlite" else []))


def run_on(server, program):
    """Seconds, and the JSON report."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "VIBE_CHECK_HOME": home}
        with public_server(server, Path(folder)) as target:
            flags = [word for name, value in target.env.items() for word in ("--env", f"{name}={value}")]
            command = [*program, "--json", *flags, "--", *target.command]
            started = time.perf_counter()
            done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True)
            seconds = time.perf_counter() - started
    if not done.stdout.lstrip().startswith("{"):
        sys.exit(f"{program[0]} wrote no report for {server}: {done.stderr[-1000:]}")
    return seconds, json.loads(done.stdout)


def row(server, runs):
    rounds = [{program: timed(program, server) for program in PROGRAMS} for _ in range(runs)]
    ours, fuzz, reality = (median(one[program][0] for one in rounds) for program in PROGRAMS)
    report, theirs = rounds[-1]["ours"][1], rounds[-1]["mcp-reality-check"][1]
    answered, called = (sum(bool(tool[key]) for tool in report["tools"]) for key in ("answered", "called"))
    severities = [finding["severity"] for finding in report["findings"]]
    return (
        f"| {server} | {ours:.1f} s | {fuzz:.1f} s | {reality:.1f} s | {(fuzz + reality) / ours:.1f}x "
        f"| {answered} of {called} | {theirs['checkable_count']} "
        f"| {severities.count('error')} / {severities.count('warning')} | {report['verdict']} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("servers", nargs="*", metavar="SERVER", default=SERVERS, help=", ".join(SERVERS))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.servers) - set(SERVERS):
        parser.error(f"unknown server: {', '.join(sorted(unknown))}")
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    print(
        "| Server | Vibe Check | mcp-fuzz | mcp-reality-check | Both peers / ours | Real answers "
        "| Checked by the peer | Errors / warnings | Verdict |"
    )
    print("|---" * 9 + "|")
    for server in arguments.servers:
        print(row(server, 1 if server == "chart-failing" else arguments.runs), flush=True)


if __name__ == "__main__":
    main()
