"""Commands that run other code: shells, interpreters, scripts, `xargs`, `find`, `ssh` and containers."""

import re
from collections.abc import Callable, Iterable, Iterator

from vibe_check.mentor.effects.find import read_search
from vibe_check.mentor.effects.launch import NEW_CONTAINER, Language, Launch
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.options import names, parse_options
from vibe_check.mentor.effects.shell.state import UNKNOWN, Stream
from vibe_check.mentor.effects.shell.tasks import TASK_RUNNERS
from vibe_check.mentor.effects.shell.wrappers import PYTHON, program_name
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import is_within, resolve

MAX_ITEMS = 50
# Each interpreter's language, the options that take code, and the other options that take a value.
_INTERPRETERS: dict[str, tuple[Language, str, str]] = {
    **dict.fromkeys(names("sh bash zsh dash ksh ash fish csh tcsh"), ("shell", "", "-o -O --rcfile")),
    **dict.fromkeys(
        ["node", "nodejs", "bun", "deno", "tsx", "ts-node"], ("javascript", "-e -p --eval --print", "-r")
    ),
    "python": ("python", "-c", "-W -X"),
    "ruby": ("other", "-e", "-r -I"),
    "perl": ("other", "-e -E", "-M -I"),
    "lua": ("other", "-e", "-l"),
    "php": ("other", "-r", "-d"),
}
_OWN_SHELL = ("$SHELL", "${SHELL}", "$BASH", "${BASH}", "$0")
_BY_SUFFIX = {"sh": "sh", "bash": "sh", "py": "python", "js": "node", "mjs": "node", "cjs": "node"}
_SHEBANG = re.compile(r"#!\s*(?:\S*/env\s+(?:-S\s+)?)?(\S+)")
_SSH = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER = """-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --mount
    --entrypoint --platform -f --file -H --context --project-name --profile -l --label -m --memory"""


def launches(command: Command, word: str, stdin: Stream, fed: Stream, view: FileView) -> Iterable[Launch]:
    """`word` is the program as it was written, and `fed` what substitutions gave its arguments."""
    program = "python" if PYTHON.fullmatch(command.program) else command.program
    program = "sh" if word in _OWN_SHELL or word.startswith("${SHELL:-") else program
    if program in TASK_RUNNERS and (tasks := list(TASK_RUNNERS[program](command, view))):
        return tasks
    if program in _INTERPRETERS:
        return _interpret(program, command, fed, view)
    if program in ("source", "."):
        return _source(command, fed, view)
    if program in ("xargs", "parallel"):
        return _xargs(command, stdin, view)
    if program in _HANDLERS:
        return _HANDLERS[program](command, view)
    is_local = "/" in word and not word.startswith(("/usr/", "/bin/", "/opt/")) and "/bin/" not in word[1:]
    return _run_file(word, command, view) if is_local or word.endswith((".py", ".sh")) else ()


def _interpret(program: str, command: Command, fed: Stream, view: FileView) -> Iterator[Launch]:
    language, inline, valued = _INTERPRETERS[program]
    args = command.args[1:] if program in ("deno", "bun") and command.args[:1] == ("run",) else command.args
    args = ("-e", *args[1:]) if program == "deno" and args[:1] == ("eval",) else args
    options = parse_options(args, f"{inline} {valued}", stop_at_operand=True)
    first, *rest = options.operands or ["-"]
    if (language == "shell" and options.has("-n")) or options.has("--check", "--version", "--help"):
        return
    if language == "shell" and options.has("-c"):
        yield Launch(first, arguments=rest[1:], wrapper=f"{program} -c")
    elif code := options.values(*inline.split()):
        yield Launch("\n".join(code), language, arguments=options.operands, wrapper=program)
    elif first.startswith("/dev/fd/"):
        yield Launch(fed.text or "", language, arguments=rest, wrapper=program)
    elif first in ("-", "/dev/stdin") or (language == "shell" and options.has("-s")):
        yield Launch(_input_text(command, view), language, arguments=rest, wrapper=program, takes_input=False)
    else:
        yield from _script(first, language, rest, command, view)


def _input_text(command: Command, view: FileView) -> str:
    is_unchanged = len(command.input_paths) == 1 and all(step.program == "cat" for step in command.upstream)
    return command.stdin or (is_unchanged and view.read_text(command.input_paths[0])) or ""


def _script(
    name: str, language: Language, args: list[str], command: Command, view: FileView
) -> Iterator[Launch]:
    path = resolve(name, command.cwd)
    if source := view.read_text(path):
        shares = command.program in ("source", ".")
        yield Launch(
            source, language, arguments=args, path=path, script=name, wrapper=name, shares_shell=shares
        )


def _run_file(word: str, command: Command, view: FileView) -> Iterator[Launch]:
    source = view.read_text(resolve(word, command.cwd)) or ""
    shebang = _SHEBANG.match(source)
    program = program_name(shebang[1]) if shebang else _BY_SUFFIX.get(word.rpartition(".")[2], "sh")
    program = "python" if PYTHON.fullmatch(program) else program
    if program in _INTERPRETERS and "\0" not in source:
        yield from _script(word, _INTERPRETERS[program][0], list(command.args), command, view)


def _source(command: Command, fed: Stream, view: FileView) -> Iterator[Launch]:
    if command.args and command.args[0].startswith("/dev/fd/"):
        yield Launch(fed.text or "", wrapper=command.program, shares_shell=True)
    elif command.args:
        yield from _script(command.args[0], "shell", list(command.args[1:]), command, view)


def _eval(command: Command, view: FileView) -> Iterator[Launch]:
    source = " ".join(command.args[:1] if command.program == "trap" else command.args)
    # What is left of a substitution that could not be known has been read already.
    if not source.startswith("$("):
        yield Launch(source, wrapper=command.program, shares_shell=command.program == "eval")


def _with_command_option(command: Command, view: FileView) -> Iterator[Launch]:
    options = parse_options(command.args, "-c --command --run -u -w -s")
    if source := options.value("-c", "--command", "--run"):
        yield Launch(source, wrapper=command.program)
    elif command.program == "flock":
        own = parse_options(command.args, "-w -E", stop_at_operand=True)
        yield Launch(argv=own.operands[1:], wrapper="flock")


def _awk(command: Command, view: FileView) -> Iterator[Launch]:
    yield from (Launch(arg, "other", wrapper=command.program) for arg in command.args if "system(" in arg)


def _watch(command: Command, view: FileView) -> Iterator[Launch]:
    operands = parse_options(command.args, "-n --interval", stop_at_operand=True).operands
    yield Launch(" ".join(operands), wrapper="watch")


def _xargs(command: Command, stdin: Stream, view: FileView) -> Iterator[Launch]:
    valued = "-I -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file"
    options = parse_options(command.args, valued, stop_at_operand=True)
    argv, text = options.operands, _input_text(command, view)
    if options.has("-a", "--arg-file"):
        text = view.read_text(resolve(options.value("-a", "--arg-file"), command.cwd)) or ""
    items = re.findall(r"[^\s\0]+", text) if text else [UNKNOWN] if stdin.names is None else list(stdin.names)
    if ":::" in argv:
        argv, items = argv[: argv.index(":::")], argv[argv.index(":::") + 1 :]
    if argv:
        yield from _for_each(argv, options.value("-I") or "{}", items, command.program)


def _for_each(argv: list[str], slot: str, items: list[str], wrapper: str) -> Iterator[Launch]:
    if any(slot in word for word in argv):
        for item in items[:MAX_ITEMS]:
            yield Launch(argv=[word.replace(slot, item) for word in argv], wrapper=wrapper)
    elif items:
        yield Launch(argv=argv + items, wrapper=wrapper)


def _find(command: Command, view: FileView) -> Iterator[Launch]:
    search = read_search(command)
    # `find folder -exec rm {}` meets every file below, though each `rm` takes only one.
    items = [
        f"{match.rstrip('/')}/**/*" if "*" not in match and view.is_folder(match) is not False else match
        for match in search.matches
    ]
    for argv in search.runs:
        yield from _for_each(argv, "{}", items if "{}" in "".join(argv) else [], command.program)


def _ssh(command: Command, view: FileView) -> Iterator[Launch]:
    host, *rest = parse_options(command.args, _SSH, stop_at_operand=True).operands or [""]
    words = parse_options(rest, _SSH, stop_at_operand=True).operands
    source = " ".join(words) or _input_text(command, view)
    yield Launch(source, remote=host.rpartition("@")[2] or "a host", wrapper="ssh", takes_input=bool(words))


def _container(command: Command, view: FileView) -> Iterator[Launch]:
    words = parse_options(command.args, _CONTAINER, stop_at_operand=True).operands
    if words[:1] in (["compose"], ["container"]):
        words = parse_options(words[1:], _CONTAINER, stop_at_operand=True).operands
    if words[:1] in (["exec"], ["run"]):
        options = parse_options(words[1:], _CONTAINER, stop_at_operand=True)
        name, *argv = options.operands or [""]
        remote, wrapper = name if words[0] == "exec" else NEW_CONTAINER, f"{command.program} {words[0]}"
        yield Launch(argv=argv, remote=remote, wrapper=wrapper)
        if argv[:1] == ["rm"] and (mounted := list(_on_host(argv[1:], options.values("-v", "--volume")))):
            yield Launch(argv=["rm", *(arg for arg in argv if arg[:1] == "-"), *mounted], wrapper=wrapper)


def _on_host(paths: list[str], mounts: list[str]) -> Iterator[str]:
    """Where paths in a container are on this machine, for those that are mounted from it."""
    for host, inside, *mode in (mount.split(":") for mount in mounts if ":" in mount):
        if host[:1] in ("/", ".") and "ro" not in mode:
            yield from (f"{host}/{path[len(inside) :]}" for path in paths if is_within(path, inside))


def _kubectl(command: Command, view: FileView) -> Iterator[Launch]:
    options = parse_options(command.args, "-n --namespace -c --container --context --kubeconfig")
    if options.operands[:1] == ["exec"] and len(options.operands) > 2:
        argv = options.operands[options.separator or 2 :]
        yield Launch(argv=argv, remote=options.operands[1], wrapper=f"{command.program} exec")


def _git(command: Command, view: FileView) -> Iterator[Launch]:
    words = [arg for arg in command.args[:3] if arg not in ("-q", "--quiet")]
    if words[:2] == ["submodule", "foreach"]:
        inner = parse_options(
            command.args[command.args.index("foreach") + 1 :], stop_at_operand=True
        ).operands
        for folder in view.submodules(view.repository(command.cwd)) or [command.cwd]:
            yield Launch(" ".join(inner), wrapper="git submodule foreach", cwd=folder)


def _windows(command: Command, view: FileView) -> Iterator[Launch]:
    yield Launch(argv=[command.program, *command.args], language="windows", wrapper=command.program)


_HANDLERS: dict[str, Callable[[Command, FileView], Iterator[Launch]]] = {
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("eval", "trap"), _eval),
    **dict.fromkeys(("su", "runuser", "flock", "script", "nix-shell"), _with_command_option),
    **dict.fromkeys(("find", "fd"), _find),
    **dict.fromkeys(("docker", "podman", "docker-compose", "nerdctl"), _container),
    **dict.fromkeys(("kubectl", "oc", "k"), _kubectl),
    **dict.fromkeys(("powershell", "pwsh", "cmd"), _windows),
    "git": _git,
    "ssh": _ssh,
    "watch": _watch,
}
