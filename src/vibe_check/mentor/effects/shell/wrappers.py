"""Programs that only run the command that follows them."""

import re
import shlex
from dataclasses import dataclass, field

from vibe_check.mentor.effects.options import parse_options

MAX_WRAPPERS = 50


@dataclass(frozen=True, slots=True)
class _Wrapper:
    valued: str = ""
    """Its options that take a value."""
    operands: int = 0
    """How many operands are its own, such as a time limit."""
    folder: str = ""
    """Its options that change the working directory."""
    inert: str = ""
    """Its options with which it runs nothing."""


_PLAIN = "builtin nohup setsid unbuffer chronic caffeinate busybox noglob nocorrect coproc shx cross-env pnpx"
_RUNNERS = "poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, bundle exec, yarn dlx, yarn exec"
_UV = "--with --python -p --project --directory --package --extra --group --env-file --from --index"
_WRAPPERS = {
    **dict.fromkeys(_PLAIN.split() + _RUNNERS.split(", "), _Wrapper()),
    **dict.fromkeys(("npx", "bunx", "npm exec", "bun x"), _Wrapper("-p --package -w --workspace -c --call")),
    **dict.fromkeys(("corepack", "rtk", "rtk test", "rtk err", "rtk proxy"), _Wrapper()),
    **dict.fromkeys(("pnpm exec", "pnpm dlx"), _Wrapper("--package --filter")),
    **dict.fromkeys(("uv run", "uvx"), _Wrapper(_UV, folder="--directory")),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _Wrapper("-n --name -p --prefix")),
    **dict.fromkeys(("timeout", "gtimeout"), _Wrapper("-s -k --signal --kill-after", operands=1)),
    **dict.fromkeys(("doppler run", "op run", "dotenvx run", "infisical run"), _Wrapper("-p -c -f")),
    "sudo": _Wrapper("-u -g -p -C -D -R -T -U -r -t --user --group --chdir", 0, "-D --chdir", "-l -v -e"),
    "doas": _Wrapper("-u -C"),
    "pkexec": _Wrapper("--user"),
    "env": _Wrapper("-u -C -S --unset --chdir --split-string", folder="-C --chdir"),
    "command": _Wrapper(inert="-v -V"),
    "exec": _Wrapper("-a"),
    "time": _Wrapper("-f -o"),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n"),
    "stdbuf": _Wrapper("-i -o -e"),
    "strace": _Wrapper("-e -o -p -s"),
    "xvfb-run": _Wrapper("-s -n"),
    "dotenv": _Wrapper("-e -v"),
    "pipx run": _Wrapper("--spec --python"),
    "taskset": _Wrapper(operands=1),
    "chroot": _Wrapper("--userspec", operands=1),
    "nsenter": _Wrapper("-t --target"),
    "sshpass": _Wrapper("-p -f -d"),
    "wsl": _Wrapper("-d -u --distribution --user"),
    "chrt": _Wrapper(operands=1),
    "direnv exec": _Wrapper(operands=1),
    "aws-vault exec": _Wrapper(operands=1),
}
_FETCHERS = ("npx", "bunx", "pnpx", "npm exec", "pnpm dlx", "yarn dlx", "uvx", "bun x", "pipx run")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")


@dataclass(slots=True)
class Unwrapped:
    argv: list[str]
    wrappers: tuple[str, ...] = ()
    folder: str = "."
    variables: dict[str, str] = field(default_factory=dict)


def program_name(word: str) -> str:
    name = re.split(r"[/\\]", word)[-1] if "/" in word or "\\" in word else word
    return name[:-4].lower() if name.lower().endswith((".exe", ".cmd")) else name


def unwrap(argv: list[str]) -> Unwrapped:
    result = Unwrapped(argv)
    while len(result.wrappers) < MAX_WRAPPERS and _peel(result):
        pass
    return result


def _peel(result: Unwrapped) -> bool:
    program, *args = program_name(result.argv[0]), *result.argv[1:]
    if PYTHON.fullmatch(program):
        return _peel_module(result, args)
    name = f"{program} {args[0]}" if args and f"{program} {args[0]}" in _WRAPPERS else program
    if (wrapper := _WRAPPERS.get(name)) is None:
        return False
    options = parse_options(args[name.count(" ") :], wrapper.valued, stop_at_operand=True)
    inner = options.operands[wrapper.operands :]
    if name == "env" and options.has("-S", "--split-string"):
        inner = split_words(options.value("-S", "--split-string")) + inner
    if name in ("npx", "npm exec") and options.has("-c", "--call"):
        inner = ["sh", "-c", options.value("-c", "--call")]
    variables = {}
    while inner and (inner[0] in ("-", "--", "{") or _ASSIGNMENT.match(inner[0])):
        variable, _, variables[variable] = inner.pop(0).partition("=")
    if not inner or options.has("--help", "--version", *wrapper.inert.split()):
        return False
    if name in _FETCHERS:
        inner[0] = re.sub(r"(?<=\w)(?:@|==).*", "", inner[0])
    result.argv, result.wrappers = inner, (*result.wrappers, name)
    result.folder = options.value(*wrapper.folder.split()) or result.folder
    result.variables |= variables
    return True


def _peel_module(result: Unwrapped, args: list[str]) -> bool:
    start = next((at for at, arg in enumerate(args[:6]) if arg in ("-m", "-c") or arg.endswith(".py")), None)
    if start is None or args[start] != "-m" or not args[start + 1 :]:
        return False
    result.argv, result.wrappers = args[start + 1 :], (*result.wrappers, "python -m")
    return True


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
