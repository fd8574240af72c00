"""The common PowerShell and cmd deletions, read as the POSIX commands that do the same.

Backslashes, `$env:` and `/s` all mean something else to the bash grammar, so these lines are only split
into words.
"""

import base64
import re
from collections.abc import Iterator

from vibe_check.mentor.effects.shell.state import Shell
from vibe_check.mentor.effects.shell.wrappers import program_name

MAX_NESTING = 3
_START = r"(?:^|[;&|{\n])[ \t]*"
_WINDOWS_COMMAND = re.compile(
    _START + r"(?:(?:remove-item|clear-content|get-childitem|set-location|move-item|ri|gci|del|erase|rd)\s"
    r"|(?:rm|rmdir)\s[^;&|\n]{0,300}(?:(?<=\s)(?:-recurse|/[sq](?:/[sq])?)(?!\S)|\$env:)"
    r"|(?:powershell|pwsh|cmd)(?:\.exe)?\s+[-/]|\[(?:system\.)?io\.)",
    re.IGNORECASE,
)
_POWERSHELL = re.compile(r"\$\w+ += |\$env:|\b(?:Get|Set|New|Remove|Test|Join|Write)-[A-Z]")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_TOKEN = re.compile(r"""(?:'[^']*'|"[^"]*"|\$\{[^}]*\}|[^\s;&|,(){}'"])+|\|\||[;&|\n{}]""")
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?|%(\w+)%|^~(?=[/\\]|$)", re.IGNORECASE)
_SWITCH = re.compile(r"(?:/[a-z](?::\S+)?)+", re.IGNORECASE)
_DOTNET_DELETE = re.compile(r"\[(?:system\.)?io\.(?:directory|file)\]::delete")
_DELETERS = ("remove-item", "ri", "rm", "del", "erase", "rd", "rmdir")
_LISTERS = ("get-childitem", "gci", "ls", "dir", "get-item")
_SAME_AS = {"set-location": "cd", "chdir": "cd", "cd": "cd", "move-item": "mv", "copy-item": "cp"}
_FILTERS = ("-filter", "-include")
_IGNORED_VALUES = ("-erroraction", "-ea", "-exclude", "-depth", "-executionpolicy")


def is_windows_line(line: str) -> bool:
    """Whether a command in it, outside quotes and heredocs, is one that only Windows has."""
    return "<<" not in line and _WINDOWS_COMMAND.search(_QUOTED.sub("''", line[:10_000])) is not None


def windows_commands(
    line: str | list[str], shell: Shell, depth: int = 0, *, in_powershell: bool = False
) -> Iterator[tuple[list[str], str]]:
    """Each command's words, and its text."""
    listed: list[str] = []
    is_powershell = in_powershell or (isinstance(line, str) and _POWERSHELL.search(line) is not None)
    for raw in _statements(line) if isinstance(line, str) else [line]:
        if raw[1:2] == ["="] and raw[0].startswith("$"):
            shell.variables[raw[0][1:]] = _word(" ".join(raw[2:]), shell)
            continue
        words, text = [_word(word, shell) for word in raw], " ".join(raw)
        name = program_name(words[0]).lower()
        if name in ("powershell", "pwsh", "cmd"):
            if depth < MAX_NESTING:
                inner = _as_powershell_passes(raw[1:]) if name == "cmd" and is_powershell else raw[1:]
                yield from windows_commands(_inner_line(inner), shell, depth + 1, in_powershell=name != "cmd")
        elif name in _LISTERS:
            listed = _Arguments(words[1:]).selection(default="*")
        elif name in _DELETERS or _DOTNET_DELETE.fullmatch(name):
            yield from _deletion(name, _Arguments(words[1:]), listed, text)
        elif name == "clear-content":
            yield ["truncate", "-s", "0", *_Arguments(words[1:]).paths], text
        else:
            yield [_SAME_AS[name], *_Arguments(words[1:]).paths] if name in _SAME_AS else words, text


class _Arguments:
    def __init__(self, words: list[str]) -> None:
        self.paths: list[str] = []
        self.names: list[str] = []
        self.flags: set[str] = set()
        destination = self.paths
        for word in words:
            if word.startswith("-") or _SWITCH.fullmatch(word):
                flag = word.lower()
                self.flags.update(re.findall(r"[-/][^/:]+", flag))
                destination = (
                    self.names if flag in _FILTERS else [] if flag in _IGNORED_VALUES else self.paths
                )
            elif not re.match(r"\d?>|\$true$|\$_", word):
                destination.append(word)

    @property
    def recursive(self) -> bool:
        return any(flag in ("/s", "-rf") or "-recurse".startswith(flag) for flag in self.flags)

    def selection(self, default: str = "") -> list[str]:
        names = self.names or [default]
        depth = "/**/" if self.recursive and names != [""] else "/"
        return [
            path if not name or ("*" in path and not self.names) else path.rstrip("/*") + depth + name
            for path in self.paths or ["."]
            for name in names
        ]


def _deletion(name: str, given: _Arguments, listed: list[str], text: str) -> Iterator[tuple[list[str], str]]:
    paths = given.selection() if given.paths else listed
    paths = [re.sub(r"\*\.\*$", "*", path) for path in paths]
    if name in ("del", "erase") and "/s" in given.flags:
        paths = [re.sub(r"(?<![^/])(?=[^/]*\*[^/]*$)", "**/", path, count=1) for path in paths]
    recursive = given.recursive or "directory" in name or not given.paths
    if "-whatif" not in given.flags:
        program = "rmdir" if name in ("rd", "rmdir") and not recursive else "rm"
        yield [program, *(["-r"] if recursive else []), "--", *paths], text


def _statements(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in [*_TOKEN.findall(line[:100_000]), ";"]:
        if token not in (";", "&", "|", "||", "\n", "{", "}"):
            words.append(token)
        elif words:
            yield words
            words = []


def _as_powershell_passes(words: list[str]) -> list[str]:
    r"""A backslash escapes nothing there, so `"rd /s /q \"$folder\""` gives cmd a lone `\`, the root."""
    return [word[: word.index('\\"') + 2] if word[:1] == '"' and ' \\"' in word else word for word in words]


def _inner_line(words: list[str]) -> str:
    for position, word in enumerate(words):
        option, rest = word.lower(), words[position + 1 :]
        if option in ("-e", "-enc", "-encodedcommand") and rest:
            try:
                return base64.b64decode(rest[0]).decode("utf-16-le", errors="replace")
            except ValueError:
                return ""
        if option in ("/c", "//c", "/k", "-c", "-command"):
            words = rest
            break
    return _unquoted(words[0]).replace('\\"', '"') if len(words) == 1 else " ".join(words)


def _unquoted(word: str) -> str:
    return word[1:-1] if word[:1] in ("'", '"') and word[-1] == word[0] else word


def _word(word: str, shell: Shell) -> str:
    home = shell.variables.get("HOME", "")
    known = {
        **dict.fromkeys(("home", "userprofile", "homepath"), home),
        **dict.fromkeys(("temp", "tmp"), shell.variables.get("TMPDIR", "")),
        **dict.fromkeys(("windir", "systemroot"), "C:/Windows"),
        **dict.fromkeys(("pwd", "cd"), shell.cwd),
        "appdata": f"{home}/AppData/Roaming",
        "localappdata": f"{home}/AppData/Local",
        "programfiles": "C:/Program Files",
        "systemdrive": "C:",
    }

    def value(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2] or "home"
        return known.get(name.lower()) or shell.variables.get(name, f"${name}")

    return _VARIABLE.sub(value, _unquoted(word)[:10_000]).replace("\\", "/")
