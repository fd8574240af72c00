"""Twenty subagents of one session act at once, in a repository whose `git status` takes two seconds.

python -m benchmarks.slow_git [--agents N] [--seconds S] [--rounds N] [--hook PROGRAM]

Each sends a destructive command to the real hook. None is run.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.hook import HOOK, make_repository, module_path, payload, run
from tests.support.hooks import ending_residents, residents, wait_for

COMMANDS = (
    "git reset --hard",
    "git checkout -- {path}",
    "rm {path}",
    "git restore {path}; git clean -fd; rm -r src",
)
SLOW_GIT = (
    '#!/bin/sh\ncase " $* " in *" status "*) echo >> "{log}"; sleep {seconds};; esac\nexec "{git}" "$@"\n'
)


def outcome(hook, project, session, number):
    command = COMMANDS[number % len(COMMANDS)].format(path=module_path(number))
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"{session}-{number}"}
    milliseconds, output = run(
        hook, payload(project, session, "PreToolUse", agent_id=f"agent-{number}", **call)
    )
    reason = json.loads(output).get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
    if not reason:
        print(f"passed: {command}: {output.decode()}")
        return "UNREVIEWED", milliseconds
    return (
        "stopped, naming the work" if "module_" in reason and "not known" not in reason else "stopped",
        milliseconds,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agents", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--hook", help="another installation's vibe-check, to compare")
    options = parser.parse_args()
    hook, results = [options.hook, "hook", "claude-code"] if options.hook else HOOK, []
    with tempfile.TemporaryDirectory() as folder:
        scratch, path, git = Path(folder).resolve(), os.environ["PATH"], shutil.which("git")
        (scratch / "bin").mkdir()
        (scratch / "bin/git").write_text(
            SLOW_GIT.format(log=scratch / "log", seconds=options.seconds, git=git)
        )
        (scratch / "bin/git").chmod(0o755)
        os.environ.clear()
        os.environ.update(PATH=f"{scratch / 'bin'}:{path}", HOME=str(scratch / "home"))
        os.environ["VIBE_CHECK_HOME"] = str(scratch / "state")
        project = make_repository(scratch / "project", options.agents)
        for number in range(options.agents):
            (project / module_path(number)).write_text("VALUE = 1\n")
        with ending_residents(scratch / "state"), ThreadPoolExecutor(options.agents) as pool:
            run(hook, payload(project, "warm-up", "SessionStart"))
            wait_for(lambda: residents(scratch / "state") and any((scratch / "state/hook").glob("socket*")))
            for session in map(str, range(options.rounds)):
                calls = [
                    pool.submit(outcome, hook, project, session, number) for number in range(options.agents)
                ]
                results += [call.result() for call in calls]
        statuses = len((scratch / "log").read_text())
    counts = Counter(name for name, _ in results)
    for name, count in counts.most_common():
        print(f"{count:5}  {name}")
    slowest = max(milliseconds for _, milliseconds in results) / 1000
    print(f"{statuses / options.rounds:.1f} runs of `git status` a round; slowest answer {slowest:.1f} s")
    sys.exit(bool(counts["UNREVIEWED"]))


if __name__ == "__main__":
    main()
