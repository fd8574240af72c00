"""A whole hook process, warm: beside cc-safety-net and bare Python, and late in a long session.

python -m tests.support.isolation python -m benchmarks.hook [--rounds N] [--steps N] [--files N]

Each comparison takes turns between its sides, so that a busy moment costs them all alike.
"""

import argparse
import compileall
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

import psutil

import vibe_check
from tests.support.isolation import NODE_BIN, NPM_ROOT, is_isolated
from vibe_check.clients.claude_code.client import ClaudeCode
from vibe_check.clients.config.hook_lines import hook_line
from vibe_check.clients.config.launcher import this_installation
from vibe_check.hook import channel
from vibe_check.hook.health import recent_faults, resident_state, stop_resident
from vibe_check.settings import load_settings

# A client runs every hook through a shell.
HOOK = ["sh", "-c", hook_line(this_installation(), "claude-code", ClaudeCode.hook_style, windows=False)]
EARLIER_HOOK = ["sh", "-c", shlex.join([this_installation().program, "hook", "claude-code"]) + " || true"]
_PEER = [str(NODE_BIN / "node"), str(NPM_ROOT / "node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"]
PEER = ["sh", "-c", shlex.join(_PEER)]
BARE_PYTHON = ["sh", "-c", shlex.join([sys.executable, "-c", "pass"])]
ORDINARY = ("git status", "ls -la src", "npm test", "grep -rn TODO src | head -20", "git diff --stat")
FILES_PER_FOLDER = 100


def payload(project, session, event, **fields):
    common = {"session_id": session, "cwd": str(project), "hook_event_name": event}
    return json.dumps(common | fields).encode()


def step(project, session, tool, arguments, response):
    """The payloads before and after one tool call."""
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(uuid.uuid4())}
    return (
        payload(project, session, "PreToolUse", **call),
        payload(project, session, "PostToolUse", **call, tool_response=response),
    )


def ordinary_step(project, session, number):
    command = ORDINARY[number % len(ORDINARY)]
    return step(project, session, "Bash", {"command": command}, {"stdout": f"line {number}\n" * 20})


def working_step(project, session, number, files):
    """Read a file, edit it, look around, run the tests."""
    path = str(project / module_path(number // 4 % files))
    edit = {"file_path": path, "old_string": "VALUE = 0", "new_string": f"VALUE = {number}"}
    calls = [
        ("Read", {"file_path": path}, {"file": {"content": "VALUE = 0\n"}}),
        ("Edit", edit, {}),
        ("Bash", {"command": f"grep -rn name_{number} src"}, {"stdout": f"{path}:1:name_{number}\n" * 20}),
        ("Bash", {"command": "pytest -q"}, {"stdout": f"{number} passed in 1.20s"}),
    ]
    return step(project, session, *calls[number % len(calls)])


def module_path(number):
    return f"src/package_{number // FILES_PER_FOLDER}/module_{number}.py"


def make_repository(path, files):
    for number in range(files):
        file = path / module_path(number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("VALUE = 0\n")
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], cwd=path, check=True)
    return path


def run(command, data, **variables):
    """Milliseconds, and what was printed."""
    environment = {**os.environ, **variables}
    started = time.perf_counter()
    done = subprocess.run(command, input=data, env=environment, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000, done.stdout


def timed(command, data, **variables):
    milliseconds, output = run(command, data, **variables)
    if b"deny" in output:
        sys.exit(f"{command[-1]} denied an ordinary command: {output.decode()}")
    return milliseconds


def send(settings, data):
    """What a hook does, without starting a process for it."""
    variables = channel.relevant_variables()
    request = channel.Request(channel.this_build(), "claude-code", "", time.time(), variables, data)
    with closing(channel.Connection(str(settings.home))) as connection:
        connection.exchange(request)


def begin(settings, project, session):
    send(settings, payload(project, session, "UserPromptSubmit", prompt="Set VALUE in every module."))


def warm_up(settings, project):
    """Also proves that both guards are at work, since one that ignored its input would be fast."""
    forbidden, _ = step(project, "warm-up", "Bash", {"command": "git push --force origin main"}, {})
    for command in (HOOK, PEER):
        if b"deny" not in run(command, forbidden)[1]:
            sys.exit(f"{command} did not deny a forced push")
    for _ in range(300):
        if pid := resident_state(settings).pid:
            return pid
        time.sleep(0.1)
    sys.exit("the resident did not start")


def report(samples):
    medians = {name: statistics.median(times) for name, times in samples.items()}
    for name, times in samples.items():
        print(f"  {name:44} {medians[name]:7.1f} ms   p90 {statistics.quantiles(times, n=10)[-1]:7.1f} ms")
    return list(medians.values())


def beside_peers(settings, project, rounds):
    begin(settings, project, "peers")
    ours, peer, bare, earlier, alone = [], [], [], [], []
    for number in range(rounds):
        before, after = ordinary_step(project, "peers", number)
        ours.append(timed(HOOK, before))
        peer.append(timed(PEER, before))
        bare.append(timed(BARE_PYTHON, before))
        send(settings, after)
        before, after = ordinary_step(project, "peers", number + 2)
        earlier.append(timed(EARLIER_HOOK, before))
        send(settings, after)
        alone.append(
            timed(HOOK, ordinary_step(project, f"alone-{number}", number)[0], VIBE_CHECK_RESIDENT="0")
        )
    print(f"Before an ordinary command, median of {rounds}:")
    samples = {
        "vibe-check": ours,
        "cc-safety-net": peer,
        "bare Python": bare,
        "vibe-check, as version 0.1 installed it": earlier,
        "vibe-check, no resident": alone,
    }
    ours, peer, bare, *_ = report(samples)
    print(f"  {peer / ours:.2f}x faster than cc-safety-net (target: 3 or more)")
    print(f"  {ours / bare:.2f}x bare Python (target: 1.2 or less)")


def late_in_a_session(settings, small, large, options):
    begin(settings, large, "long")
    for number in range(options.steps - 1):
        for data in working_step(large, "long", number, options.files):
            send(settings, data)
    late, first, first_in_small = ([], []), ([], []), ([], [])
    for number in range(options.rounds):
        sessions = [
            (large, "long", late),
            (large, f"new-{number}", first),
            (small, f"new-{number}", first_in_small),
        ]
        for project, session, samples in sessions:
            # An event that readies the session, as a client's first does, without a checkpoint's noise.
            send(settings, payload(project, session, "SessionStart"))
            for times, data in zip(samples, ordinary_step(project, session, number), strict=True):
                times.append(timed(HOOK, data))
    for side, moment in enumerate(("Before", "After")):
        print(f"{moment} an ordinary command, median of {options.rounds}:")
        medians = report(
            {
                f"from step {options.steps:,}, {options.files:,} files": late[side],
                f"step 1, {options.files:,} files": first[side],
                f"step 1, {FILES_PER_FOLDER} files": first_in_small[side],
            }
        )
        print(f"  {medians[0] / min(medians[1:]):.2f}x the faster step 1 (target: 1.5 or less)")
    prompts = [
        payload(large, "long", "UserPromptSubmit", prompt=f"Go on to part {part}.") for part in range(10)
    ]
    print("At a prompt, which takes a checkpoint, median of 10:")
    report({f"{options.files:,} files": [timed(HOOK, data) for data in prompts]})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--steps", type=int, default=5_000)
    parser.add_argument("--files", type=int, default=50_000)
    options = parser.parse_args()
    if not is_isolated():
        parser.error(
            "the peer runs only with no network: start this through `python -m tests.support.isolation`"
        )
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        (scratch / "home").mkdir()
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(scratch / "home"), VIBE_CHECK_HOME=str(scratch / "state"))
        small = make_repository(scratch / "small", FILES_PER_FOLDER)
        large = make_repository(scratch / "large", options.files)
        os.chdir(small)
        settings = load_settings()
        try:
            pid = warm_up(settings, small)
            beside_peers(settings, small, options.rounds)
            late_in_a_session(settings, small, large, options)
            if recent_faults(settings) or resident_state(settings).pid != pid:
                sys.exit(f"these figures are void: the resident changed or failed. {recent_faults(settings)}")
            print(f"The resident holds {psutil.Process(pid).memory_info().rss / 2**20:.0f} MiB.")
        finally:
            stop_resident(settings)


if __name__ == "__main__":
    main()
