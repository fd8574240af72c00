"""What an action is for, as far as the patterns of a run need to know."""

import re
from typing import Literal

from vibe_check.mentor.effects.model import Command, Kind, ParsedAction
from vibe_check.mentor.events import Event

Purpose = Literal["test", "run", "lint", "chore", "change", "look", "call"]
"""`run` executes some program, which may try the code out; `call` is a client's or a server's tool."""

_STRONGEST_FIRST: tuple[Purpose, ...] = ("run", "lint", "chore", "look")
_PROGRAMS: dict[Purpose, str] = {
    "look": """cat head tail less more nl bat ls dir tree find fd grep egrep fgrep rg ag sed awk cut sort uniq
        wc tr diff cmp comm file stat du df pwd cd pushd popd echo printf which type whereis env printenv date
        whoami command jq yq xargs true false test [ : basename dirname realpath readlink od xxd hexdump
        strings column ps pgrep lsof journalctl dmesg get-content get-childitem select-string""",
    "chore": """git gh rm rmdir mv cp mkdir touch chmod chown ln tee patch apply_patch tar zip unzip kill
        pkill export set source . pip pip3 conda apt apt-get brew sleep wait black
        prettier isort gofmt rustfmt""",
    "lint": "ruff flake8 pylint mypy pyright eslint tsc biome golangci-lint shellcheck py_compile javac",
}
_PURPOSE_OF_PROGRAM = {name: purpose for purpose, names in _PROGRAMS.items() for name in names.split()}
_TASK_RUNNERS = frozenset(
    {"npm", "pnpm", "yarn", "bun", "cargo", "go", "uv", "poetry", "make", "mvn", "dotnet"}
)
_TASKS: dict[Purpose, str] = {
    "chore": "install i ci add remove sync get mod fmt format clean update",
    "lint": "lint typecheck type-check build compile clippy vet",
}
_PURPOSE_OF_TASK = {name: purpose for purpose, names in _TASKS.items() for name in names.split()}
_GIT_VIEWS = frozenset({"status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse"})
_FILE_CHANGES = (Kind.EDIT, Kind.WRITE, Kind.DELETE, Kind.MOVE, Kind.DISCARD_CHANGES)

_WAITING_PROGRAMS = frozenset(
    {"sleep", "wait", "watch", "start-sleep", "ps", "pgrep", "jobs", "squeue", "tail"}
)
_STATUS_WORDS = frozenset(
    {"status", "checks", "watch", "wait", "ps", "logs", "rollout", "describe", "progress"}
)
_STATUS_CLIENTS = frozenset({"gh", "glab", "kubectl", "aws", "gcloud", "az"})
_WAITING_TOOL = re.compile(
    r"wait|sleep|poll|status|progress|output|stdin|next|scroll|press|snapshot|screenshot", re.I
)
_UNFINISHED = re.compile(r"\b(?:pending|queued|in[ _-]progress|still running|not ready|\W+running\W*$)", re.I)


def purpose_of(event: Event, reading: ParsedAction) -> Purpose:
    if event.type == "read":
        return "look"
    if reading.of(Kind.RUN_TESTS):
        return "test"
    changes_files = event.type in ("edit", "write") or bool(reading.of(*_FILE_CHANGES))
    if event.type != "shell":
        return "change" if changes_files else "call"
    found = set(map(_purpose_of_command, reading.commands))
    purpose: Purpose = next((purpose for purpose in _STRONGEST_FIRST if purpose in found), "chore")
    return "change" if changes_files and purpose in ("look", "chore") else purpose


def main_command(line: str, reading: ParsedAction) -> str:
    """The part of the line that does its work. Empty if it only looks at things or keeps house."""
    programs = [
        command.text for command in reading.commands if _purpose_of_command(command) in ("run", "lint")
    ]
    tests = [effect.source for effect in reading.of(Kind.RUN_TESTS)]
    return next((text for text in reversed(programs + tests) if text in line), "")


def is_waiting(event: Event, reading: ParsedAction, output: str) -> bool:
    """Sleeping, polling or paging: actions that are meant to be repeated."""
    if event.type == "tool" and _WAITING_TOOL.search(event.name):
        return True
    if event.type == "read":
        return event.path.endswith((".log", ".out", ".output"))
    asks_status = any(
        (command.program in _WAITING_PROGRAMS and not command.upstream)
        or (command.program != "git" and _STATUS_WORDS.intersection(command.args[:3]))
        for command in reading.commands
    )  # fmt: skip
    return asks_status or bool(_UNFINISHED.search(output[-120:]))


def asks_a_service(reading: ParsedAction) -> bool:
    """Its answer can change while the agent does nothing."""
    return any(command.program in _STATUS_CLIENTS for command in reading.commands)


def runs_a_program(command: Command) -> bool:
    return _purpose_of_command(command) == "run"


def _purpose_of_command(command: Command) -> Purpose:
    words = [word for word in command.args if not word.startswith("-") and word != "run"]
    task = words[0] if words else ""
    if command.program == "git" and task in _GIT_VIEWS:
        return "look"
    if command.program in _TASK_RUNNERS:
        return _PURPOSE_OF_TASK.get(task, "run")
    if command.args[:1] == ("-m",):
        return _PURPOSE_OF_PROGRAM.get(task, "run")
    return _PURPOSE_OF_PROGRAM.get(command.program, "run")
