"""Code that one command hands on to be run."""

from dataclasses import dataclass, field
from typing import Literal

Language = Literal["shell", "python", "javascript", "other", "windows"]
NEW_CONTAINER = "a new container"
"""The `remote` of what `docker run` starts, whose files hold nobody's work."""


@dataclass(frozen=True, slots=True)
class Launch:
    source: str = ""
    language: Language = "shell"
    argv: list[str] | None = None
    """A command that is already split into words, in place of `source`."""
    arguments: list[str] = field(default_factory=list)
    wrapper: str = ""
    path: str = ""
    """The file that `source` came from."""
    script: str = ""
    """What to call that file or task in evidence."""
    cwd: str = ""
    remote: str | None = None
    shares_shell: bool = False
    takes_input: bool = True
    """False where the input is the code itself."""
