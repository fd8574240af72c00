"""Publicly reported bugs that the source audit finds at the faulty commit, and not at the fix.

python -m benchmarks.reported_bugs FOLDER [--aside]

FOLDER holds a clone of each repository in data/reported-bugs.toml, named OWNER+NAME.
They are read, never run.
"""

import argparse
import io
import re
import subprocess
import tarfile
import tempfile
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

from vibe_check.audit.source import SourceOptions, audit_source

BUGS = tomllib.loads((Path(__file__).parent / "data" / "reported-bugs.toml").read_text())["bugs"]


def unpack(clone, commit, folder, target):
    archive = subprocess.run(["git", "archive", commit, folder], cwd=clone, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(target, [each for each in files if each.isfile()], filter="data")
    return target / folder


def reports(bug, outcome):
    """The findings that name this bug's rule, and its tool and parameter where the report does."""
    name = bug.get("parameter")
    parameter = re.compile(rf"parameter {name} |also unchecked: .*\b{name}\b" if name else "")
    return [
        finding
        for finding in outcome.findings
        if finding.id == bug["rule"]
        and finding.severity != "info"
        and fnmatchcase(finding.tool or "", bug.get("tool", "*"))
        and parameter.search(finding.evidence)
    ]


def is_reported(bug, clone, commit):
    with tempfile.TemporaryDirectory() as scratch:
        source = unpack(clone, commit, bug.get("folder", "."), Path(scratch))
        return bool(reports(bug, audit_source(source, SourceOptions())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--aside", action="store_true", help="the bugs that the audit was not tuned on")
    args = parser.parse_args()
    bugs = [bug for bug in BUGS if bug.get("aside", False) == args.aside]
    right = 0
    print("| Repository | Report | Rule | Found | Silent at the fix |\n|---|---|---|---|---|")
    for bug in bugs:
        clone = args.folder / bug["repository"].replace("/", "+")
        found, is_silent = is_reported(bug, clone, bug["faulty"]), not is_reported(bug, clone, bug["fixed"])
        right += found and is_silent
        print(
            f"| {bug['repository']} | {bug['report']} | {bug['rule']} | {found} | {is_silent} |", flush=True
        )
    print(f"\n{right} of {len(bugs)} found at the faulty commit and silent at the fix")


if __name__ == "__main__":
    main()
