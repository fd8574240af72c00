"""What an action changes in each file, however it is spelled: an edit, a write, a patch or `sed`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from vibe_check.mentor.effects.model import Effect, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.file_kinds import Role
from vibe_check.mentor.paths import name_of

ChangeKind = Literal["create", "edit", "replace", "delete", "move", "restore"]

_MAX_COMPARED_CHARS = 300_000
_COMMENT = re.compile(r"#(?![\[!]|include|define|if|endif)|//|/\*|\* |\*/?$|<!--|\"{3}.*\"{3}$")
_PATCH_FILE = re.compile(r"^(?:\*\*\* \w+ File: |--- (?=.*\n\+\+\+ ))", re.M)
_SED_SUBSTITUTION = re.compile(
    r"(?:^|[;\d/$\n]) *s(?P<mark>[/|#,@])(?P<old>(?:\\.|[^\\\n]){0,2000}?)(?P=mark)"
    r"(?P<new>(?:\\.|[^\\]){0,4000}?)(?P=mark)",
    re.S,
)
_SED_DELETION = re.compile(r"^/(?P<old>(?:\\.|[^\\/])+)/(?:,\S{1,200})? *d$")
_SED_INSERTION = re.compile(r"^(?:[\d,$]+|/(?:\\.|[^\\/])+/) *[aic]\\?\s*(?P<new>.+)", re.S)


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    name: str
    """The path as a person would write it."""
    kind: ChangeKind
    role: Role
    is_own: bool
    """The agent made this file in this session."""
    old: str = ""
    """The text that goes, where it is known. It may share lines with `new`."""
    new: str = ""
    lines_before: int = 0
    """How long a replaced file was, where that is known."""
    identity: tuple[int, int] = (0, 0)
    """Hashes of the whole of `old` and `new`, which are cut once the step is past."""

    @property
    def added(self) -> list[str]:
        return _lines_only_in(self.new, self.old)

    @property
    def removed(self) -> list[str]:
        return _lines_only_in(self.old, self.new)

    @property
    def affects_behaviour(self) -> bool:
        if self.role in ("doc", "scratch"):
            return False
        lines = self.added + self.removed if self.kind == "edit" else []
        return not lines or not all(map(is_comment, lines))


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def edited_text(event: Event, reading: ParsedAction, effect: Effect, path: str) -> tuple[str, str]:
    """The old and the new text of one file's edit, each empty if unknown."""
    if event.type == "edit":
        return event.old, event.new
    patches = [str(event.input.get("patch", "")), *(command.stdin or "" for command in reading.commands)]
    for patch in patches:
        for section in _PATCH_FILE.split(patch)[1:]:
            header, _, body = section.partition("\n")
            if name_of(path) in header:
                lines = [line for line in body.splitlines() if not line.startswith("+++ ")]
                return _side(lines, "-"), _side(lines, "+")
    for command in reading.commands:
        if command.program in ("sed", "gsed", "perl") and command.text == effect.source:
            pairs = [pair for script in command.args for pair in _sed_pairs(script)]
            return "\n".join(old for old, _ in pairs), "\n".join(new for _, new in pairs)
    return "", effect.text


def _side(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith((mark, " ")))


def _sed_pairs(script: str) -> Iterator[tuple[str, str]]:
    if insertion := _SED_INSERTION.match(script):
        yield "", _unescaped(insertion["new"])
    elif deletion := _SED_DELETION.match(script):
        yield _unescaped(deletion["old"]).lstrip("^"), ""
    else:
        for match in _SED_SUBSTITUTION.finditer(script):
            old = _unescaped(match["old"]).lstrip("^")
            yield old, _unescaped(re.sub(r"(?<!\\)&", "\0", match["new"])).replace("\0", old)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], text, flags=re.S)


def _lines_only_in(text: str, other: str) -> list[str]:
    """Stripped and in order. Moving or indenting a line does not change it."""
    text, other = text[:_MAX_COMPARED_CHARS], other[:_MAX_COMPARED_CHARS]
    spare = Counter(map(str.strip, other.splitlines()))
    lines = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if spare[line] > 0:
            spare[line] -= 1
        else:
            lines.append(line)
    return lines
