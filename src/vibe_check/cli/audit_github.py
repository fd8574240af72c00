"""The body of action.yml. Inputs arrive as JSON and become arguments, so no shell ever reads them."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from vibe_check.errors import InputError

_VALUES = ("url", "only", "fail-under", "baseline", "diff-against")
_SWITCHES = ("include-destructive", "fail-on-breaking-change")
_LINES = {"env": "--env", "headers": "--header"}
_FILES = {
    "--json-file": "audit.json",
    "--markdown": "audit.md",
    "--sarif": "audit.sarif",
    "--junit": "junit.xml",
    "--badge": "badge.svg",
}
# GitHub drops a summary of over 1 MiB, and a character is at most 4 bytes.
_MAX_SUMMARY_CHARS = 250_000


def main() -> int:
    folder = Path(tempfile.mkdtemp(prefix="audit-", dir=os.environ["RUNNER_TEMP"]))
    try:
        arguments = _arguments(json.loads(os.environ.pop("AUDIT_INPUTS")), folder)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    # The log quotes the server, and the runner would obey a workflow command in it.
    resume = secrets.token_hex()
    print(f"::stop-commands::{resume}", flush=True)
    command = [sys.executable, "-I", "-m", "vibe_check", "audit", *arguments]
    done = subprocess.run(command, stderr=subprocess.STDOUT, check=False)  # noqa: S603 - our own program
    print(f"::{resume}::", flush=True)
    if (folder / "audit.json").exists():
        _publish(folder)
    return done.returncode


def _arguments(inputs: Mapping[str, str | None], folder: Path) -> list[str]:
    given = {name: value.strip() for name, value in inputs.items() if value and value.strip()}
    if given.get("command", "audit") != "audit":
        raise InputError("the input `command` must be audit or review")
    arguments = ["--no-save", *(f"{flag}={folder / name}" for flag, name in _FILES.items())]
    arguments += [f"--{name}={given[name]}" for name in _VALUES if name in given]
    for name in _SWITCHES:
        if (value := given.get(name, "false").lower()) not in ("true", "false"):
            raise InputError(f"the input `{name}` must be true or false")
        arguments += [f"--{name}"] if value == "true" else []
    for name, flag in _LINES.items():
        arguments += [f"{flag}={line.strip()}" for line in given.get(name, "").splitlines() if line.strip()]
    if "path" in given:
        # So that it cannot be taken for a flag.
        arguments.append(os.path.join(".", given["path"]) if given["path"][0] == "-" else given["path"])
    arguments += _words(given, "args")
    return [*arguments, "--", *_words(given, "run")] if "run" in given else arguments


def _words(given: Mapping[str, str], name: str) -> list[str]:
    try:
        return shlex.split(given.get(name, ""))
    except ValueError as error:
        raise InputError(f"the input `{name}` cannot be split into words: {error}") from error


def _publish(folder: Path) -> None:
    report = json.loads((folder / "audit.json").read_bytes())
    outputs = {name: report[name] for name in ("verdict", "score", "grade")} | {"reports": folder}
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.writelines(f"{name}={'' if value is None else value}\n" for name, value in outputs.items())
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as file:
        file.write((folder / "audit.md").read_text(encoding="utf-8")[:_MAX_SUMMARY_CHARS])


if __name__ == "__main__":
    sys.exit(main())
