"""Commands that a rule names, matched against the commands that a line would run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.rules.checks import Breach, CheckedAction, either

_SCRIPT_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_INTERPRETER = re.compile(r"python[\d.]*|py|bash|sh|zsh|node|ruby|php")
_SHORT_FLAGS = re.compile(r"-[A-Za-z]{1,6}")
_ONLY_LOOKS = frozenset({"--help", "--version", "--dry-run"})
_ONLY_LISTS = (("stash", "list"), ("stash", "show"), ("tag", "-l"), ("tag", "--list"), ("rebase", "--abort"))
_FORCE = {"--force": "-f"}
# Other spellings of a word, by program or by program and subcommand.
_SPELLINGS: dict[str, dict[str, str]] = {
    "rm": {"--recursive": "-r", "-R": "-r", **_FORCE},
    "chmod": {"--recursive": "-R", "0777": "777"},
    "git": _FORCE,
    "git add": {"--all": "-A", "./": "."},
    "git commit": {"--all": "-a", "-n": "--no-verify"},
    "git checkout": {"-B": "-b"},
    "git switch": {"--create": "-c", "-C": "-c"},
    "npm": {"i": "install", "add": "install", "t": "test", "--global": "-g", "run-script": "run"},
    "pnpm": {"i": "install", "--global": "-g"},
    "bun": {"i": "install", "--global": "-g"},
    "docker": {"--volumes": "-v", "--all": "-a", **_FORCE},
}


@dataclass(frozen=True, slots=True)
class CommandPattern:
    """A command as a rule spells it. A real one matches if it has these words, whatever else it has."""

    words: tuple[str, ...]

    def __str__(self) -> str:
        return f"`{' '.join(self.words)}`"

    def matches(self, command: Command) -> bool:
        return any(self.begins(words) for words in _readings(command))

    def begins(self, words: Sequence[str]) -> bool:
        if self.words[0].startswith("-"):
            return _has_flags(self.words, _canonical(words)[1:])
        if not _is_program(words[0], self.words[0]):
            return False
        wanted, given = _canonical(self.words), _canonical(words)
        if not _is_program(given[0], wanted[0]):
            return False
        flags = [word for word in wanted[1:] if word.startswith("-")]
        operands = [word for word in wanted[1:] if not word.startswith("-")]
        return _has_flags(flags, given[1:]) and _has_operands(operands, given[1:])


@dataclass(frozen=True, slots=True)
class Runs:
    forbidden: tuple[CommandPattern, ...]
    instead: tuple[CommandPattern, ...] = ()
    """What the rule recommends. It passes even if it runs the forbidden program."""
    typed_only: bool = False
    """A project's own script may run it."""
    label: str = ""

    @property
    def description(self) -> str:
        return self.label or f"running {either(map(str, self.forbidden))}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for command in action.reading.commands:
            named = next((named for named in self.forbidden if named.matches(command)), None)
            if named is None or self._passes(command, named, action):
                continue
            typed = [word for word in named.words if not word.startswith("-")][-1:] or named.words
            verb = re.escape(typed[0].rpartition("/")[2].lower())
            yield Breach(
                command.text,
                asking_verbs=f"{verb}|run|use|execute|start|do|apply|create|switch",
                asking_names=(typed[0], *(word.rstrip("es") for word in self.label.split()[-1:])),
                remedy=f"Use {either(map(str, self.instead))}." if self.instead else "",
            )

    def _passes(self, command: Command, named: CommandPattern, action: CheckedAction) -> bool:
        if not {*_ONLY_LOOKS, "list", "show"}.intersection(named.words) and only_looks(command):
            return True
        if (self.typed_only or self.instead) and action.line and command.text not in action.line:
            return True
        # `docker compose` stands for `docker-compose` too, unless that is the very choice.
        if named.words == ("docker-compose",) and self.instead and command.program == "docker":
            return True
        return any(
            (better.matches(command) and not better.begins(named.words)) or _installs(command, better)
            for better in self.instead
        )


def only_looks(command: Command) -> bool:
    is_listing = command.program == "git" and command.args[:2] in _ONLY_LISTS
    return is_listing or not _ONLY_LOOKS.isdisjoint(command.args)


def _installs(command: Command, tool: CommandPattern) -> bool:
    """`npm install -g pnpm` is how one comes to obey "use pnpm, not npm"."""
    operands = [word.partition("@")[0] for word in command.args if not word.startswith("-")]
    return operands[:1] in (["install"], ["i"]) and operands[1:] == [tool.words[0]]


def _readings(command: Command) -> Iterator[list[str]]:
    """The command from each wrapper on: `sudo python -m pip` is `sudo`, `python` and `pip`."""
    words = [command.program, *command.args]
    yield words
    if _INTERPRETER.fullmatch(command.program) and command.args:
        is_module = command.args[0] == "-m" and len(command.args) > 1
        if is_module or not command.args[0].startswith("-"):
            yield list(command.args[is_module:])
    for wrapper in reversed(command.wrappers):
        words = [*wrapper.split(), *words]
        yield words


def _canonical(words: Sequence[str]) -> list[str]:
    program, *args = words
    program = program.rpartition("/")[2].removesuffix(".exe")
    if program == "docker-compose":
        program, args = "docker", ["compose", *args]
    spellings = dict(_SPELLINGS.get(program, {}))
    for word in args[:5]:
        spellings |= _SPELLINGS.get(f"{program} {word}", {})
    spelt = []
    for word in args:
        letters = [f"-{letter}" for letter in word[1:]] if _SHORT_FLAGS.fullmatch(word) else [word]
        spelt += [spellings.get(part, part) for part in letters]
    if program in _SCRIPT_RUNNERS and spelt[:1] == ["run"] and len(spelt) > 1:
        del spelt[0]
    return [program, *spelt]


def _is_program(given: str, wanted: str) -> bool:
    given, wanted = (name.rpartition("/")[2].removesuffix(".exe") for name in (given, wanted))
    if {given, wanted} == {"docker", "docker-compose"}:
        return True
    return wanted in (given, given.rstrip("0123456789."))


def _has_flags(flags: Sequence[str], given: Sequence[str]) -> bool:
    names = {word.partition("=")[0] for word in given if word.startswith("-")}
    return all(flag in given or flag in names for flag in flags)


def _has_operands(operands: Sequence[str], given: Sequence[str]) -> bool:
    """They come first and in order, but for the value of an option: `git -C app stash`."""
    remaining = list(operands)
    for previous, word in zip(["", *given], given, strict=False):
        if not remaining:
            break
        if _is_operand(word, remaining[0]):
            del remaining[0]
        elif not word.startswith("-") and not (previous.startswith("-") and "=" not in previous):
            return False
    return not remaining


def _is_operand(given: str, wanted: str) -> bool:
    if wanted[0].isalpha() and wanted.endswith("*"):
        return fnmatchcase(given, wanted)
    return given.removeprefix("./").rstrip("/") == wanted.removeprefix("./").rstrip("/")
