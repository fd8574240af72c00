"""How a client starts this installation: the server's command, and the shell line of a hook."""

import os
import re
import shlex
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Shell = Literal["posix", "powershell"]
HOME_VARIABLE = "VIBE_CHECK_HOME"

_UV_CACHE_FOLDER = re.compile(r"(?:archive|environments|builds)-v\d+")
_WORD = r"""(?:[^\s'"|;&]|'[^']*'|"'")+"""
_PROGRAM = rf"{_WORD}(?: -P -m vibe_check)?"
_OUR_NAME = re.compile(r"(?:^|[/\\'])vibe-check(?:-mcp)?(?:\.exe)?'?$| -m vibe_check$")
_HOOK_LINES = (
    re.compile(
        rf"(?:test ! -x {_WORD} \|\| )?(?:{HOME_VARIABLE}={_WORD} )?(?P<program>{_PROGRAM}) hook [a-z-]+"
        r"(?: \|\| (?:true|echo '\{\}'))?"
    ),
    re.compile(
        rf"(?:\$env:{HOME_VARIABLE} = {_WORD}; )?try \{{ & (?P<program>{_PROGRAM}) hook [a-z-]+ \}} "
        r"catch \{ '\{\}' \}; exit (?:0|\$LASTEXITCODE)"
    ),
)


@dataclass(frozen=True, slots=True)
class Launcher:
    program: str
    arguments: tuple[str, ...] = ()
    home: str | None = None
    """Where the state is, if that is not the default."""

    @property
    def is_temporary(self) -> bool:
        """Whether it lives in the cache of `uvx` or `pipx run`, or among temporary files."""
        path = Path(self.program)
        in_uv_cache = any(_UV_CACHE_FOLDER.fullmatch(part) for part in path.parts)
        in_pipx_cache = "pipx" in path.parts and not {".cache", "Caches", "Cache"}.isdisjoint(path.parts)
        return in_uv_cache or in_pipx_cache or path.is_relative_to(tempfile.gettempdir())

    def hook_line(self, client: str, shell: Shell, *, blocks_by_exit_code: bool, needs_json: bool) -> str:
        """Most clients take a hook that cannot be started for a refusal, which would lock the user out."""
        arguments = " ".join([*self.arguments, "hook", client])
        if shell == "powershell":
            home = f"$env:{HOME_VARIABLE} = {_powershell_quote(self.home)}; " if self.home else ""
            call = f"try {{ & {_powershell_quote(self.program)} {arguments} }} catch {{ '{{}}' }}"
            return f"{home}{call}; exit {'$LASTEXITCODE' if blocks_by_exit_code else 0}"
        program = shlex.quote(Path(self.program).as_posix())
        home = f"{HOME_VARIABLE}={shlex.quote(self.home)} " if self.home else ""
        if blocks_by_exit_code:
            return f"test ! -x {program} || {home}{program} {arguments}"
        return f"{home}{program} {arguments} || " + ("echo '{}'" if needs_json else "true")


def this_installation() -> Launcher:
    """Symlinks are kept: the one that pipx or uv puts on PATH outlives an upgrade."""
    name = "vibe-check.exe" if os.name == "nt" else "vibe-check"
    started_as = Path(os.path.abspath(sys.argv[0]))
    folders = [started_as.parent] if started_as.stem in ("vibe-check", "vibe-check-mcp") else []
    for folder in (*folders, Path(sysconfig.get_path("scripts"))):
        if (folder / name).is_file():
            return Launcher(str(folder / name))
    # -P keeps a `vibe_check` folder in the agent's working directory from being run instead.
    return Launcher(sys.executable, ("-P", "-m", "vibe_check"))


def is_our_hook(line: object) -> bool:
    """A line that does anything more than call us is the user's own."""
    matches = (pattern.fullmatch(line) for pattern in _HOOK_LINES) if isinstance(line, str) else ()
    return any(match and _OUR_NAME.search(match["program"]) for match in matches)


def starts_our_server(command: object, arguments: object) -> bool:
    if not (isinstance(command, str) and isinstance(arguments, list) and "start" in arguments):
        return False
    program = [command, *map(str, arguments[: arguments.index("start")])]
    return _OUR_NAME.search(" ".join(program)) is not None and program[1:] in ([], ["-P", "-m", "vibe_check"])


def _powershell_quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
