"""What a shell knows while it runs a line, and what flows from one command to the next."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.shell.syntax import Script
from vibe_check.mentor.effects.view import FileView

MAX_CARRIED = 20
UNKNOWN = "$(…)"
"""The value of a variable that is set, to something that cannot be known."""


@dataclass(frozen=True, slots=True)
class Stream:
    text: str | None = None
    names: tuple[str, ...] | None = None
    """The paths or globs that it lists, where its text is not known."""
    paths: tuple[str, ...] = ()
    """Files whose content it carries."""
    commands: tuple[Command, ...] = ()


NO_INPUT = Stream()


def joined(streams: Iterable[Stream]) -> Stream:
    parts = list(streams)
    if len(parts) == 1:
        return parts[0]
    known = all(part.text is not None for part in parts)
    listed = [part.names for part in parts if part.names is not None]
    return Stream(
        "".join(part.text or "" for part in parts) if known else None,
        tuple(name for names in listed for name in names) if listed else None,
        tuple(path for part in parts for path in part.paths)[-MAX_CARRIED:],
        tuple(command for part in parts for command in part.commands)[-MAX_CARRIED:],
    )


@dataclass(slots=True)
class Shell:
    cwd: str
    view: FileView
    variables: dict[str, str]
    arrays: dict[str, list[str]] = field(default_factory=dict)
    """`@` holds the positional arguments, where they are known."""
    origins: dict[str, Stream] = field(default_factory=dict)
    """Where each variable that was set by a substitution came from."""
    functions: dict[str, tuple[Script, Node]] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    wrappers: tuple[str, ...] = ()
    remote: str | None = None
    script: str = ""
    """The script, npm script or make target that is running."""
    strict: bool = False
    """Under `set -u`, an unset variable stops the script rather than turning empty."""
    stops_on_error: bool = False
    finished: bool = False
    failed: bool = False
    """The last command is known to fail."""

    @property
    def place(self) -> str:
        """Follows a command in evidence, to say where it was found."""
        return f" (in {self.script})" if self.script else ""

    def fork(self) -> "Shell":
        return replace(
            self,
            variables=dict(self.variables),
            arrays=dict(self.arrays),
            origins=dict(self.origins),
            functions=dict(self.functions),
            folders=list(self.folders),
        )

    def lookup(self, name: str) -> str | None:
        if name == "PWD":
            return self.cwd
        if name in self.variables:
            return self.variables[name]
        arguments = self.arrays.get("@")
        if arguments is not None and name.isdecimal() and len(name) < 4 and name != "0":
            return "".join(arguments[int(name) - 1 : int(name)])
        return str(len(arguments)) if arguments is not None and name == "#" else None
