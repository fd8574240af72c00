"""How many merged commits `vibe-check review` flags. People accepted these, so most flags are noise.

python -m benchmarks.merged_commits GIT_DIR... [--each 25] [--skip 0] [--list]

Takes the newest commits of each repository that change Python, JavaScript, TypeScript, Go or Rust.
Each is staged in an index of its own, in a scratch clone, and reviewed with no request and no message.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from vibe_check.mentor.actions.tree_diffs import diff_tree
from vibe_check.mentor.handover.tree_review import review_tree
from vibe_check.mentor.rules.policy import Policy

SOURCES = ("*.py", "*.js", "*.jsx", "*.ts", "*.tsx", "*.go", "*.rs")


def git(folder, *arguments, **environment):
    command = ["git", "-C", folder, *arguments]
    return subprocess.check_output(command, text=True, env=os.environ | environment)


def reviews(repository, count, skip):
    with tempfile.TemporaryDirectory() as scratch:
        clone, index = f"{scratch}/clone", f"{scratch}/index"
        git(scratch, "clone", "-q", "--shared", "--no-checkout", os.path.abspath(repository), clone)
        selection = ("--first-parent", "--min-parents=1", f"--max-count={count}", f"--skip={skip}")
        for commit in git(clone, "rev-list", *selection, "HEAD", "--", *SOURCES).split():
            git(clone, "update-ref", "--no-deref", "HEAD", f"{commit}^")
            git(clone, "read-tree", commit, GIT_INDEX_FILE=index)
            yield commit, review_tree(diff_tree(clone, index=index), Policy()).verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=25)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--list", action="store_true", help="print each finding")
    options = parser.parse_args()
    decisions, signals = Counter(), Counter()
    for repository in options.repositories:
        here = Counter()
        for commit, verdict in reviews(repository, options.each, options.skip):
            here[verdict.decision] += 1
            signals.update({signal.id for signal in verdict.signals})
            for signal in verdict.signals[:4] if options.list else ():
                print(f"  {commit[:8]} {signal.decision} {signal.evidence}")
        print(f"{repository}: {here.total() - here['proceed']} of {here.total()}")
        decisions += here
    total, flagged = decisions.total(), decisions.total() - decisions["proceed"]
    print(f"flagged {flagged}/{total} ({flagged / total:.1%}), held {flagged - decisions['reflect']}")
    print(", ".join(f"{signal_id} {count}" for signal_id, count in signals.most_common()))


if __name__ == "__main__":
    main()
