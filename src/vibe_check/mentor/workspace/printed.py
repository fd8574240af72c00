"""What the output of `git status` and `ls` in a log says about the workspace."""

import re
from dataclasses import dataclass

from vibe_check.mentor.effects.model import Command, Reach
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.paths import is_glob, resolve

MAX_LISTING_CHARS = 20_000
_BRANCH = re.compile(r"^(?:On branch |Switched to (?:a new )?branch '|## )([\w./-]+?)(?:'|\.\.\.|\r?$)", re.M)
_LONG_STATUS = re.compile(r"^\t(?:(modified|new file|deleted|both modified): +)?(\S.*?)\r?$", re.M)
_SHORT_STATUS = re.compile(r"^(?:([ MADRU]{2})|\?\?) (\S.*?)\r?$", re.M)
_SHORT_OPTIONS = frozenset({"-s", "--short", "--porcelain", "-sb", "-b", "--branch"})
_WAS_CUT = re.compile(r"\.\.\.|…|truncated|elided|omitted")


@dataclass(frozen=True, slots=True)
class Listing:
    folder: str
    text: str
    shows_hidden: bool

    def lacks(self, name: str) -> bool:
        is_listable = not is_glob(name) and name.isascii() and (self.shows_hidden or name[:1] != ".")
        return is_listable and not re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", self.text)


def branch_shown(command: Command, output: str) -> str | None:
    shown = _BRANCH.search(output) if command.args[:1] in (("status",), ("checkout",), ("switch",)) else None
    return shown[1] if shown else None


def status_shown(command: Command, output: str, *, alone: bool) -> dict[str, Reach] | None:
    """Every modified and untracked path, if this is a whole `git status`."""
    if command.args[:1] != ("status",) or "[...]" in output:
        return None
    options = set(command.args[1:])
    if not options and re.search("On branch|HEAD detached|working tree clean", output):
        entries = _LONG_STATUS.findall(output)
    elif alone and options and options <= _SHORT_OPTIONS:
        entries = _SHORT_STATUS.findall(output)
    else:
        return None
    return {
        resolve(name, command.cwd): Reach.TRACKED if change else Reach.UNTRACKED for change, name in entries
    }


def listing_shown(command: Command, output: str) -> Listing | None:
    """The names in one folder, if `ls` printed all of them."""
    options = parse_options(command.args)
    folder, *others = options.operands or ["."]
    if others or is_glob(folder) or set(options.given) - {f"-{letter}" for letter in "1aAFhlprRSt"}:
        return None
    if options.has("-R"):
        first_block = re.search(rf"(?ms)^{re.escape(folder)}:\r?$(.*?)^\r?\n", output)
        output = first_block[1] if first_block else ""
    if not output.strip() or len(output) > MAX_LISTING_CHARS or _WAS_CUT.search(output):
        return None
    text = re.sub(r"\x1b\[[\d;]*m", "", output)
    return Listing(resolve(folder, command.cwd), text, options.has("-a", "-A"))
