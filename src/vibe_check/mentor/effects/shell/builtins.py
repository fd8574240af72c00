"""Commands that change the shell itself, and tests whose answer is known."""

import re
from collections.abc import Sequence

from vibe_check.mentor.effects.model import Command, Effect, Kind
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.effects.shell.state import UNKNOWN, Shell, Stream
from vibe_check.mentor.paths import covers, is_glob, is_unresolved, resolve

_MOST_EFFECTS = 200
_MAKES_NO_FOLDER = re.compile(r"cd|pushd|set|echo|ls|pwd|dirname|(?:ba|z|.*\.)?sh")


def apply_builtin(command: Command, shell: Shell, stdin: Stream, earlier: Sequence[Command]) -> None:
    shell.failed = False
    match command.program:
        case "cd" | "pushd":
            _change_folder(command, shell, earlier)
        case "popd" if shell.folders:
            shell.cwd = shell.folders.pop()
        case "read":
            _read(command, shell, stdin)
        case "set":
            shell.stops_on_error |= any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", arg) for arg in command.args)
            shell.strict |= any(re.fullmatch(r"-[a-z]*u[a-z]*|nounset", arg) for arg in command.args)
            if command.args[:1] == ("--",):
                shell.arrays["@"] = list(command.args[1:])
        case "shift" if "@" in shell.arrays:
            shell.arrays["@"] = shell.arrays["@"][1:]
        case "exit" | "return":
            shell.finished = True


def _change_folder(command: Command, shell: Shell, earlier: Sequence[Command]) -> None:
    folder = next(iter(parse_options(command.args).operands), shell.variables.get("HOME", ""))
    folder = shell.variables.get("OLDPWD", shell.cwd) if folder == "-" else folder
    # In `cd typo; rm -rf *` the deletion runs where the shell already was.
    is_missing = (
        not (is_unresolved(folder) or is_glob(folder))
        and shell.view.exists(resolve(folder, shell.cwd)) is False
    )
    if (
        is_missing
        and not shell.stops_on_error
        and all(_MAKES_NO_FOLDER.fullmatch(other.program) for other in earlier)
    ):
        shell.failed = True
        return
    if command.program == "pushd":
        shell.folders.append(shell.cwd)
    shell.variables["OLDPWD"] = shell.cwd
    # An unknown folder is not an empty name: `cd $DIR && rm -rf *` does not start from `/`.
    shell.cwd = resolve(UNKNOWN if is_unresolved(folder) else folder, shell.cwd)


def _read(command: Command, shell: Shell, stdin: Stream) -> None:
    names = parse_options(command.args, "-d -p -t -n -u").operands
    items = stdin.names if stdin.text is None else tuple(stdin.text.splitlines())
    for name in names:
        shell.variables[name] = UNKNOWN
        # A loop's body is read once, with the variable standing for every line.
        if items is not None and len(names) == 1:
            shell.arrays[name] = list(items)


def decide(words: list[str]) -> bool | None:
    """The answer of a `[ … ]` that compares known strings."""
    if any(is_unresolved(word) or is_glob(word) for word in words):
        return None
    match words:
        case [left, "=" | "==" | "-eq", right]:
            return left == right
        case [left, "!=" | "-ne", right]:
            return left != right
        case ["-z", value]:
            return not value
        case ["-n", value]:
            return bool(value)
    return None


def decide_by_files(words: list[str], shell: Shell, effects: Sequence[Effect]) -> bool | None:
    """The answer of `[ -f path ]` and its kin, unless an earlier command may have changed it."""
    match words:
        case ["!", *rest]:
            answer = decide_by_files(rest, shell, effects)
            return None if answer is None else not answer
        case ["-e" | "-f" | "-d" as test, word] if not (is_unresolved(word) or is_glob(word)):
            path = resolve(word, shell.cwd)
            is_stale = len(effects) > _MOST_EFFECTS or any(
                covers(gone, path)
                for effect in effects
                if effect.kind in (Kind.DELETE, Kind.MOVE)
                for gone in effect.paths
            )
            # Any program may have made the file since, so only its presence is certain.
            if shell.view.exists(path) and not is_stale:
                return test == "-e" or bool(shell.view.is_folder(path)) == (test == "-d")
    return None
