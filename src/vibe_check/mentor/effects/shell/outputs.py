"""What a command prints, where that can be known without running it."""

import base64
import posixpath
import re
from collections.abc import Callable, Iterator

from vibe_check.mentor.effects.find import SOME_FILES, read_search
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.options import names, parse_options
from vibe_check.mentor.effects.shell.state import MAX_CARRIED, Stream
from vibe_check.mentor.effects.shell.words import unescape
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import is_unresolved, resolve

TEMPORARY_FOLDER = "/tmp"  # noqa: S108 - a name to reason about; nothing is written there
_FORMAT = re.compile(r"%[-\d.]*[sdbq%]")
_KEEPS_NAMES = names("sort uniq head tail tr tee cat tac")
_GREPS = frozenset(["grep", "egrep", "rg"])


def output_of(command: Command, stdin: Stream, view: FileView, read: tuple[str, ...]) -> Stream:
    """`read` lists the files that the command reads."""
    printer = _PRINTERS.get(command.program)
    return Stream(
        printer(command, view) if printer else None,
        _names(command, stdin, view),
        (*command.input_paths, *read)[-MAX_CARRIED:],
        (*command.upstream, command)[-MAX_CARRIED:],
    )


def _names(command: Command, stdin: Stream, view: FileView) -> tuple[str, ...] | None:
    if command.program in ("find", "fd"):
        return read_search(command).matches
    if command.program == "ls":
        return view.paths(parse_options(command.args).operands or ["*"], command.cwd)
    if command.program == "git" and command.args[:1] == ("ls-files",):
        options = parse_options(command.args[1:])
        deleted = options.has("-d", "--deleted")
        return (
            ()
            if deleted
            else tuple(resolve(f"**/{n}", command.cwd) for n in options.operands or [SOME_FILES])
        )
    if command.program in _GREPS:
        return _found_by_grep(command, stdin, view)
    return stdin.names if command.program in _KEEPS_NAMES else None


def _found_by_grep(command: Command, stdin: Stream, view: FileView) -> tuple[str, ...] | None:
    options = parse_options(command.args, "-e --include")
    pattern, *places = [*options.values("-e")[:1], *options.operands] or [""]
    if options.has("-l", "-L", "--files-with-matches"):
        name = options.value("--include") or SOME_FILES
        paths = view.paths(places or ["."], command.cwd)
        return tuple(path if view.is_folder(path) is False else resolve(f"**/{name}", path) for path in paths)
    if stdin.names is None:
        return None
    narrowed = [SOME_FILES]
    if not options.has("-v") and re.fullmatch(r"[\w.\\^$|()-]+", pattern):
        narrowed = [_as_glob(choice) for choice in re.sub(r"[\\()]", "", pattern).split("|")]
    open_ended = [name.removesuffix("*") for name in stdin.names if name.endswith("/*")]
    open_ended += [f"{name}/**/" for name in stdin.names if view.is_folder(name)]
    return tuple(start + glob for start in open_ended for glob in narrowed) or stdin.names


def _as_glob(pattern: str) -> str:
    name = pattern.strip("^$")
    return (
        name
        if name.startswith("__")
        else ("" if pattern[:1] == "^" else "*") + name + "*"[pattern[-1:] == "$" :]
    )


def _echo(command: Command, view: FileView) -> str:
    flags = command.args[0] if command.args and re.fullmatch(r"-[neE]+", command.args[0]) else ""
    text = " ".join(command.args[bool(flags) :])
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf(command: Command, view: FileView) -> str:
    template, *values = command.args or ("",)
    template, parts = unescape(template), []
    slots = sum(slot != "%%" for slot in _FORMAT.findall(template))
    for start in range(0, max(len(values), 1), slots or len(values) + 1)[:200]:
        parts.append(_fill(template, iter(values[start:])))
    return "".join(parts)


def _fill(template: str, values: Iterator[str]) -> str:
    return _FORMAT.sub(lambda slot: "%" if slot[0] == "%%" else next(values, ""), template)


def _cat(command: Command, view: FileView) -> str | None:
    if command.args in ((), ("-",)):
        return command.stdin
    return "" if command.args == ("/dev/null",) else None


def _base64(command: Command, view: FileView) -> str | None:
    if command.stdin is None or not {"-d", "-D", "--decode"}.intersection(command.args):
        return None
    try:
        return base64.b64decode(command.stdin).decode("utf-8", errors="replace")
    except ValueError:
        return None


def _of_path(compute: Callable[[str, str], str]) -> Callable[[Command, FileView], str | None]:
    def printer(command: Command, view: FileView) -> str | None:
        operands = parse_options(command.args).operands
        return compute(operands[0], command.cwd) if operands and not is_unresolved(operands[0]) else None

    return printer


def _git(command: Command, view: FileView) -> str | None:
    if command.args == ("rev-parse", "--show-toplevel"):
        return view.repository(command.cwd)
    asks_branch = command.args in (("branch", "--show-current"), ("rev-parse", "--abbrev-ref", "HEAD"))
    return view.branch(command.cwd) if asks_branch else None


_PRINTERS: dict[str, Callable[[Command, FileView], str | None]] = {
    **dict.fromkeys((":", "true", "cd", "set"), lambda command, view: ""),
    **dict.fromkeys(("realpath", "readlink"), _of_path(resolve)),
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "base64": _base64,
    "git": _git,
    "tee": lambda command, view: command.stdin,
    "pwd": lambda command, view: command.cwd,
    "mktemp": lambda command, view: f"{TEMPORARY_FOLDER}/XXXXXXXX",
    "which": _of_path(lambda name, cwd: name),
    "dirname": _of_path(lambda path, cwd: posixpath.dirname(path.rstrip("/")) or "."),
    "basename": _of_path(lambda path, cwd: posixpath.basename(path.rstrip("/"))),
}
