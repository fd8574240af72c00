"""Which kind of check a command is, and how much of the project it looks at."""

import re
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.options import names, parse_options
from vibe_check.mentor.effects.tools.launchers import launched
from vibe_check.mentor.effects.tools.vocabulary import is_a

CheckKind = Literal["test", "lint", "types", "build", "format"]

_PROGRAMS: dict[CheckKind, str] = {
    "test": "pytest jest vitest mocha unittest rspec phpunit",
    "lint": """ruff flake8 pylint eslint biome oxlint stylelint golangci-lint staticcheck shellcheck rubocop
        markdownlint markdownlint-cli2 actionlint hadolint yamllint swiftlint ktlint pre-commit""",
    "types": "mypy pyright basedpyright ty tsc tsgo vue-tsc svelte-check phpstan",
    "build": "javac gcc g++ clang rustc py_compile compileall webpack esbuild tsup cmake ninja",
    "format": "black isort prettier gofmt gofumpt goimports rustfmt",
}
_KIND_OF_PROGRAM = {name: kind for kind, listed in _PROGRAMS.items() for name in listed.split()}
_TASKS: dict[CheckKind, re.Pattern[str]] = {
    "types": re.compile(r"(?:type-?checks?|check[:-]types?|types?[:-]check|tsc|mypy|types)(?:[:_-].*)?"),
    "lint": re.compile(r"(?:lint|clippy|vet|eslint|check|analyze)(?:[:_-].*)?"),
    "format": re.compile(r"(?:fmt|format|prettier)(?:[:_-].*)?"),
    "build": re.compile(r"(?:build|compile|assemble)(?:[:_-].*)?"),
}
_RUNNERS = names("""npm pnpm yarn bun deno make gmake mise just task turbo nx cargo go uv poetry pdm hatch
    mvn mvnw gradle gradlew dotnet swift zig flutter dart mix vite next astro ng nest""")
_RUNNER_VALUED = "--prefix -C --dir --cwd -w --workspace --filter -F -f --manifest-path -j"
_CHECKER_VALUED = """-k -m -p -t -c -n -o -r -run -tags -timeout -count -parallel -coverprofile -bench
    --config --project --reporter --maxfail --tb --timeout --grep --testNamePattern --testPathPattern --test
    --package --features --target --ext --max-warnings --format --select --ignore --deselect --cov
    --workers --root --manifest-path --filter --durations --pool --environment"""
_SELECTING = "-k -m -t -run --grep --testNamePattern --testPathPattern --test --deselect --ignore --filter"
_ONE_TEST_FILE = re.compile(r"(?!run[_-]?tests?\.|tests?\.).+\.(?:py|[cm]?[jt]s|rb)")
_NAMES_A_PART = {"cargo": ("-p", "--package"), "tsc": ("-p", "--project")}
_LANGUAGES = {
    names("npm npx pnpm yarn bun bunx deno node tsc eslint biome jest vitest"): names(
        "js mjs cjs jsx ts mts cts tsx vue svelte astro"
    ),
    names("python python3 pytest uv poetry ruff mypy pyright flake8 pylint tox"): names("py"),
    names("go gofmt golangci-lint"): names("go"),
    names("cargo"): names("rs"),
}
_WHOLE = names("tsconfig.json . ./ ./... ... run check test tests tests/ test/ src src/ discover all")
_NO_CHECK = names("--version -V --help -h --collect-only --co --listTests -list --init --dry-run version")


@dataclass(frozen=True, slots=True)
class Checker:
    kind: CheckKind
    name: str
    """The program, or the task that a runner was given: `tsc`, `lint`."""
    targets: tuple[str, ...] = ()
    """The files, packages or filters that it was limited to."""


def checker_of(command: Command, *, runs_tests: bool = False) -> Checker | None:
    """`runs_tests` is what the effects say, which know more test runners than are listed here."""
    command = launched(command)
    name, args, package = command.program, command.args, ""
    if _NO_CHECK.intersection(args):
        return None
    if name in _RUNNERS or (name == "node" and "--run" in args):
        name, args, package = _task(command)
        kind = _KIND_OF_PROGRAM.get(name) or kind_of_task(name)
        if (command.program, name) in (("cargo", "check"), ("make", ""), ("gmake", "")):
            kind, name = "build", name or "make"
    else:
        kind = "format" if args[:1] in (("format",), ("fmt",)) else None
        kind = (kind or _KIND_OF_PROGRAM[name]) if name in _KIND_OF_PROGRAM else None
    kind = "test" if runs_tests else kind
    package = name if runs_tests and _ONE_TEST_FILE.fullmatch(name) else package
    targets = (*filter(None, [package]), *_targets(args, command.program))
    return Checker(kind, name, targets) if kind else None


def kind_of_task(name: str) -> CheckKind | None:
    """What a script, target or job of this name does, by convention."""
    kind = next((kind for kind, pattern in _TASKS.items() if pattern.fullmatch(name.lower())), None)
    return kind or ("test" if is_a("test-task", name) else None)


def _task(command: Command) -> tuple[str, tuple[str, ...], str]:
    """The task that a runner is given, its arguments, and the package that it is limited to."""
    options = parse_options(command.args, _RUNNER_VALUED, stop_at_operand=True)
    package = options.value("--filter", "-F", "-w", "--workspace")
    words = options.operands
    while words[:1] in (["run"], ["run-script"], ["exec"], ["x"], ["task"], ["tool"]):
        words = parse_options(words[1:], _RUNNER_VALUED, stop_at_operand=True).operands
    return (words[0], tuple(words[1:]), package) if words else ("", (), package)


def _targets(args: tuple[str, ...], program: str) -> list[str]:
    # Go spells its long options with one dash.
    words = [arg for arg in args if arg != "--" and not (program == "go" and re.fullmatch(r"-\w+=.*", arg))]
    options = parse_options(
        [word for word in words if word not in ("-short", "-race", "-cover")], _CHECKER_VALUED
    )
    filters = options.values(*_SELECTING.split(), *_NAMES_A_PART.get(program, ()))
    return [word for word in (*options.operands, *filters) if word and word not in _WHOLE]


def can_check(command: str, file: str) -> bool:
    """Whether a check is for that file's language. One that names no tool is for all but scripts."""
    words = set(re.findall(r"[\w-]+", command))
    suffix = file.rpartition(".")[2]
    suffixes = next((suffixes for tools, suffixes in _LANGUAGES.items() if tools & words), None)
    return suffix in suffixes if suffixes else suffix not in ("sh", "bash", "ps1", "sql", "html")
