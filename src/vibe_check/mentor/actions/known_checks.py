"""The checks that a project has, by its own files. They are named, and never run."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from vibe_check.mentor.actions.checkers import CheckKind, checker_of, kind_of_task
from vibe_check.mentor.effects import read_shell
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.file_kinds import relative
from vibe_check.mentor.workspace import LoggedWorkspace, Workspace

_AGENTS_NOTES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_MAX_LINES = 60
_MAX_WORKFLOWS = 10
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_IMPLIED = {
    "go.mod": ("go test ./...", "go build ./..."),
    "Cargo.toml": ("cargo test", "cargo build"),
    "tsconfig.json": ("npx tsc --noEmit",),
    "pytest.ini": ("pytest",),
}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy", "pyright": "pyright"}
_TARGET = re.compile(r"^([A-Za-z][\w-]*) *:(?!=)", re.M)
_CODE = re.compile(r"`([^`\n]{3,80})`|^[ \t]*(?:\$ )?([a-z./][^`#\n]{2,80}?)[ \t]*(?:#.*)?$", re.M)
_WORKFLOW_LINE = re.compile(r"^[ \t]*(?:- )?(?:run: +)?([a-z./][^\s:]* [^#\n$]{2,80}?)[ \t]*$", re.M)
_MAY_CHECK = re.compile(r"test|lint|check|build|tsc|mypy|ruff|vet|clippy|fmt|format|pyright")


@dataclass(frozen=True, slots=True)
class KnownCheck:
    kind: CheckKind
    command: str
    source: str
    """The file that names it, or `session` for one that has been run."""

    @property
    def is_expected(self) -> bool:
        """Agents are told to run it, or this one has. A manifest only offers its tasks."""
        return self.source in ("session", *_AGENTS_NOTES)

    @property
    def is_in_ci(self) -> bool:
        return self.source.startswith(".github/")


def project_checks(workspace: Workspace) -> list[KnownCheck]:
    """The best command for each kind comes first: what agents are told to run, then the project's tasks."""
    candidates = dict.fromkeys(_candidates(workspace))
    return [KnownCheck(kind, line, source) for source, line in candidates if (kind := kind_of_line(line))]


@lru_cache(maxsize=512)
def kind_of_line(line: str) -> CheckKind | None:
    """The kind of check that a command line starts with, if it takes in the whole project."""
    reading = read_shell(line, "/project", LoggedWorkspace("/project"))
    if not reading.commands or re.search(r"watch|[<>]|\.\.\.(?<!/\.\.\.)", line):
        return None
    command = reading.commands[0]
    runs_tests = any(effect.source == command.text for effect in reading.of(Kind.RUN_TESTS))
    checker = checker_of(command, runs_tests=runs_tests)
    return checker.kind if checker and not checker.targets else None


def _candidates(workspace: Workspace) -> Iterator[tuple[str, str]]:
    def read(name: str) -> str:
        return (
            (workspace.read_text(f"{workspace.root}/{name}") or "").removeprefix("\ufeff").replace("\r", "")
        )

    def has(name: str) -> bool:
        return bool(workspace.exists(f"{workspace.root}/{name}"))

    for name in _AGENTS_NOTES:
        lines = [span or line for span, line in _CODE.findall(read(name)) if " " in (span or line)]
        yield from ((name, line) for line in list(filter(_MAY_CHECK.search, lines))[:_MAX_LINES])
    manager = next((manager for name, manager in _LOCK_FILES.items() if has(name)), "npm")
    scripts = _table(read("package.json"), "scripts", is_json=True)
    # `npm init` writes a test script that only fails.
    scripts = {name: body for name, body in scripts.items() if "no test specified" not in str(body)}
    tasks = {
        "Makefile": ("make", _TARGET.findall(read("Makefile"))),
        "justfile": ("just", _TARGET.findall(read("justfile"))),
        "mise.toml": ("mise run", list(_table(read("mise.toml"), "tasks"))),
        "package.json": (f"{manager} run", list(scripts)),
    }
    for name, (runner, listed) in tasks.items():
        yield from ((name, f"{runner} {task}") for task in sorted(listed, key=len) if kind_of_task(task))
    for path in (workspace.expand(f"{workspace.root}/.github/workflows/*.y*ml") or [])[:_MAX_WORKFLOWS]:
        name = relative(path, workspace.root)
        lines = list(filter(_MAY_CHECK.search, _WORKFLOW_LINE.findall(read(name))))
        yield from ((name, line) for line in lines[:_MAX_LINES])
    tools, prefix = _table(read("pyproject.toml"), "tool"), "uv run " if has("uv.lock") else ""
    yield from (("pyproject.toml", prefix + line) for tool, line in _PYTHON_TOOLS.items() if tool in tools)
    yield from ((name, line) for name, implied in _IMPLIED.items() if has(name) for line in implied)


def _table(text: str, key: str, *, is_json: bool = False) -> dict[str, Any]:
    """Empty for a file that is missing or broken: the agent may be halfway through editing it."""
    try:
        return dict((json.loads(text) if is_json else tomllib.loads(text))[key])
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
