"""Edit JSON that may have comments and trailing commas, leaving every other character as it is.

The standard decoder does the parsing, on a copy in which those extras are blanked out with spaces.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

KeyPath = Sequence[str | int]

_STRING = r'("[^"\\\n]*(?:\\.[^"\\\n]*)*")'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*[\s\S]*?\*/")
_TRAILING_COMMA = re.compile(_STRING + r"|([\[{]\s*,)|,(?=\s*[\]}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class JsonDocument:
    """Raises ValueError for text that is not JSON."""

    def __init__(self, text: str) -> None:
        self._load(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        self._indent_step = indented[1] if indented else "  "

    @property
    def is_strict(self) -> bool:
        return self.text == self._bare

    def set(self, path: KeyPath, value: Any) -> None:
        """The parent must exist. An index past the end of a list appends."""
        if not self._bare.strip():
            comments = self.text.rstrip()
            self._load((comments and comments + self._newline) + "{}" + self._newline)
        opening = self._value_start(path[:-1])
        members, closing = self._members(opening)
        if old := _last_named(members, path[-1]):
            self._splice(old.value_start, old.end, self._render(value, self._indent_at(old.start)))
        else:
            self._append(opening, members, closing, path[-1], value)

    def remove(self, path: KeyPath) -> None:
        opening = self._value_start(path[:-1])
        members, closing = self._members(opening)
        member = _last_named(members, path[-1])
        if member is None:
            return
        cuts = [(self._start_of_space_before(member), member.end)]
        position = members.index(member)
        comma = self._comma_after(member.end)
        if comma is None and position > 0:
            comma = self._comma_after(members[position - 1].end)
        if comma is not None:
            cuts.append((comma, comma + 1))
        text = self.text
        for start, end in sorted(cuts, reverse=True):
            text, closing = text[:start] + text[end:], closing - (end - start)
        is_empty = not text[opening + 1 : closing].strip()
        self._load(text[: opening + 1] + text[closing:] if is_empty else text)

    def is_empty(self, path: KeyPath) -> bool:
        """Whether the list or object at `path` has nothing in it, not even a comment."""
        opening = self._value_start(path)
        return not self.text[opening + 1 : self._members(opening)[1]].strip()

    def _load(self, text: str) -> None:
        self.text = text
        self._uncommented = _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
        self._bare = _TRAILING_COMMA.sub(lambda found: found[1] or found[2] or " ", self._uncommented)
        self.data: Any = json.loads(self._bare) if self._bare.strip() else {}

    def _append(self, opening: int, members: list[_Member], closing: int, key: str | int, value: Any) -> None:
        outer = self._indent_at(opening)
        on_own_line = bool(members) and "\n" in self.text[opening : members[-1].start]
        indent = self._indent_at(members[-1].start) if on_own_line else outer + self._indent_step
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        addition = self._newline + indent + label + self._render(value, indent)
        # After any comments, so that each stays beside what it describes.
        position = len(self.text[:closing].rstrip())
        if not members:
            space = self.text[position:closing]
            self._splice(position, closing, addition + (space if "\n" in space else self._newline + outer))
        elif self._comma_after(members[-1].end) is not None:
            self._splice(position, position, addition + ",")
        else:
            last_end = members[-1].end
            self._splice(last_end, position, "," + self.text[last_end:position] + addition)

    def _value_start(self, path: KeyPath) -> int:
        position = self._skip_gap(0)
        for key in path:
            member = _last_named(self._members(position)[0], key)
            if member is None:
                raise KeyError(key)
            position = member.value_start
        return position

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """The members of the list or object that starts at `opening`, and where it closes."""
        members: list[_Member] = []
        start = self._skip_gap(opening + 1)
        while self._bare[start] not in "]}":
            key, key_end = len(members), start
            if self._bare[opening] == "{":
                key, key_end = _DECODER.raw_decode(self._bare, start)
            value_start = self._skip_gap(key_end)
            _, end = _DECODER.raw_decode(self._bare, value_start)
            members.append(_Member(key, start, value_start, end))
            start = self._skip_gap(end)
        return members, start

    def _skip_gap(self, position: int) -> int:
        gap = _GAP.match(self._bare, position)
        return gap.end() if gap else position

    def _comma_after(self, position: int) -> int | None:
        comma = self._uncommented.find(",", position, self._skip_gap(position))
        return comma if comma >= 0 else None

    def _start_of_space_before(self, member: _Member) -> int:
        """Takes in the line break, unless the rest of the member's line would then join a `//` comment."""
        start = len(self.text[: member.start].rstrip())
        follows_comment = self.text[start - 1] != self._uncommented[start - 1]
        rest_of_line = self.text[member.end :].partition("\n")[0]
        return member.start if follows_comment and rest_of_line.strip(" \t\r,") else start

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: Any, indent: str) -> str:
        text = json.dumps(value, indent=self._indent_step, ensure_ascii=False)
        return text.replace("\n", self._newline + indent)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._load(self.text[:start] + text + self.text[end:])


def _last_named(members: list[_Member], key: str | int) -> _Member | None:
    """Of duplicate keys, the last is the one that clients read."""
    return next((member for member in reversed(members) if member.key == key), None)
