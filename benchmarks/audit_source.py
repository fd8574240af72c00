"""Tools found, time and memory of the source audit, beside mcp-server-lint, and at ten times the files.

python -m benchmarks.audit_source FOLDER [--peer PATH_TO_MCP_DOCTOR] [--scale NAME]

FOLDER holds one checkout for each repository. They are read, never run. Linux only.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import vibe_check
from tests.support.isolation import loopback_only

TRUE_TOOLS = {
    "servers": 58,
    "github-mcp-server": 117,
    "ha-mcp": 89,
    "mcp-atlassian": 98,
    "mcp-server-chart": 27,
}
OURS = [sys.executable, "-m", "vibe_check", "audit"]


class Run(NamedTuple):
    tools: int
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command, repository, scratch):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch),
        "VIBE_CHECK_HOME": str(scratch / "state"),
    }
    with tempfile.TemporaryFile() as report:
        start = time.perf_counter()
        process = subprocess.Popen(
            loopback_only([*command, repository, "--json"]), stdout=report, env=environment, cwd=scratch
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        report.seek(0)
        tools = len(json.load(report)["tools"])
    return Run(tools, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(folder, peer, scratch):
    print("| Repository | True | Found | Seconds | MB | Peer finds | Peer seconds | Faster | By CPU time |")
    print("|---|---|---|---|---|---|---|---|---|")
    for repository in sorted(path for path in folder.iterdir() if path.is_dir()):
        ours = measure(OURS, repository, scratch)
        row = [repository.name, TRUE_TOOLS.get(repository.name, ""), ours.tools]
        row += [f"{ours.seconds:.1f}", f"{ours.megabytes:.0f}"]
        if peer:
            theirs = measure([peer], repository, scratch)
            row += [theirs.tools, f"{theirs.seconds:.1f}", f"{theirs.seconds / ours.seconds:.1f}x"]
            row += [f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}x"]
        print("|", " | ".join(map(str, row)), "|", flush=True)


def scale(repository, scratch):
    for copy in range(10):
        shutil.copytree(repository, scratch / "ten" / str(copy), symlinks=True, ignore=lambda *_: [".git"])
    one, ten = (measure(OURS, path, scratch) for path in (scratch / "ten" / "0", scratch / "ten"))
    print(
        f"\nTen copies of {repository.name}: {ten.tools / one.tools:.1f}x the tools, "
        f"{ten.cpu_seconds / one.cpu_seconds:.1f}x the CPU time, "
        f"{ten.megabytes / one.megabytes:.1f}x the memory"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path, help="mcp-doctor, from `pip install mcp-server-lint`")
    parser.add_argument("--scale", default="mcp-atlassian", help="the repository to copy ten times")
    args = parser.parse_args()
    folder = args.folder.resolve()
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        compare(folder, args.peer and args.peer.absolute(), Path(scratch))
        if (folder / args.scale).is_dir():
            scale(folder / args.scale, Path(scratch))


if __name__ == "__main__":
    main()
