"""The line of shell that starts a hook: writing it, and knowing it again.

Most clients take a hook that cannot be started for a refusal, so no line fails when the program is gone.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vibe_check.clients.config.launcher import HOME_VARIABLE, OUR_NAME, Launcher

Shell = Literal["posix", "powershell", "either"]
"""`either` is a bare command that Git Bash and PowerShell both take, also after a `|` or an `&`."""

_WORD = r"""(?:[^\s'"|;&]|'[^']*'|"'")+"""
_CALL = rf"(?P<program>{_WORD}(?: -P -m vibe_check)?) hook [a-z-]+"
_HOME = rf"(?:{HOME_VARIABLE}={_WORD} )?"
_POSIX = rf"(?:test ! -x {_WORD} \|\| )?(?:{_HOME}{_WORD} -I -S {_WORD} [a-z-]+ \|\| )?{_HOME}{_CALL}"
_OR_NOTHING = r"(?: \|\| (?:true|echo '\{\}'))?"
_LINES = tuple(
    map(
        re.compile,
        (
            _POSIX + _OR_NOTHING,
            rf"\{{ {_POSIX}{_OR_NOTHING}; \}}",
            rf"(?:\$env:{HOME_VARIABLE} = {_WORD}; )?try \{{ & {_CALL} \}} "
            r"catch \{ '\{\}' \}; exit (?:0|\$LASTEXITCODE)",
            rf"{_CALL}(?: --home {_WORD})?; (?:exit 0|if \(-not \$\?\) \{{ '\{{\}}' \}})",
        ),
    )
)


@dataclass(frozen=True, slots=True)
class HookStyle:
    """What a client needs of the line."""

    windows_shell: Shell = "powershell"
    blocks_by_exit_code: bool = False
    needs_json: bool = False
    may_get_heredoc: bool = False
    """The payload may be appended to the line, and must then reach the whole of it."""


def hook_line(launcher: Launcher, client: str, style: HookStyle, *, windows: bool) -> str:
    write = {"posix": _posix, "powershell": _powershell, "either": _either}
    return write[style.windows_shell if windows else "posix"](launcher, client, style)


def is_our_hook(line: object) -> bool:
    """A line that does anything more than call us is the user's own."""
    matches = (pattern.fullmatch(line) for pattern in _LINES) if isinstance(line, str) else ()
    return any(match and OUR_NAME.search(match["program"]) for match in matches)


def _posix(launcher: Launcher, client: str, style: HookStyle) -> str:
    home = f"{HOME_VARIABLE}={shlex.quote(launcher.home)} " if launcher.home else ""
    program = Path(launcher.program).as_posix()
    call = home + shlex.join([program, *launcher.arguments, "hook", client])
    if style.blocks_by_exit_code:
        return f"test ! -x {shlex.quote(program)} || {call}"
    # The quick start names files that move with an upgrade of Python. The program then takes over.
    quick = [home + shlex.join([*launcher.quick_hook, client])] if launcher.quick_hook else []
    line = " || ".join([*quick, call, "echo '{}'" if style.needs_json else "true"])
    return f"{{ {line}; }}" if style.may_get_heredoc else line


def _powershell(launcher: Launcher, client: str, style: HookStyle) -> str:
    def quoted(text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    home = f"$env:{HOME_VARIABLE} = {quoted(launcher.home)}; " if launcher.home else ""
    call = " ".join([quoted(launcher.program), *launcher.arguments, "hook", client])
    exit_code = "$LASTEXITCODE" if style.blocks_by_exit_code else 0
    return f"{home}try {{ & {call} }} catch {{ '{{}}' }}; exit {exit_code}"


def _either(launcher: Launcher, client: str, style: HookStyle) -> str:
    def word(path: str) -> str:
        """PowerShell takes a word that starts with a quote for a string, so only the odd parts are quoted."""
        forward = path.replace("\\", "/")
        return re.sub(r"'|[^\w/:.'-]+", lambda odd: '"\'"' if odd[0] == "'" else f"'{odd[0]}'", forward)

    home = ["--home", word(launcher.home)] if launcher.home else []
    call = " ".join([word(launcher.program), *launcher.arguments, "hook", client, *home])
    return f"{call}; if (-not $?) {{ '{{}}' }}" if style.needs_json else f"{call}; exit 0"
