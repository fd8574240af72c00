"""A shell line reduced to what another session would type too, and other people's text made fit to keep."""

import posixpath
import re
from dataclasses import dataclass
from hashlib import blake2b
from itertools import groupby, takewhile

from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Event
from vibe_check.mentor.file_kinds import is_test
from vibe_check.mentor.paths import is_within, resolve

_MAX_LINE_CHARS = 160
_MAX_QUOTED_CHARS = 120
_LEADING_CD = re.compile(r"cd +(\"[^\"]+\"|'[^']+'|\S+) *&& *")
_TRIMMED_OUTPUT = re.compile(r"(?: +2>&1| *\| *(?:head|tail)(?: +-n)?(?: +-?\d+)?| *\| *cat)+$")
_OPERAND = re.compile(r"[\w.-][\w./-]*(?:/|::|\.\w)|-(?!m$)")
_INTERPRETER = re.compile(r"(?:^|/)(?:python[\d.]*|node|ruby|bash|sh)$")
_QUOTATION_MARKS = str.maketrans("“”`<>", '""\'‹›')


@dataclass(frozen=True, slots=True)
class Invocation:
    folder: str
    """Relative to the project, where it is inside."""
    words: tuple[str, ...]

    def __str__(self) -> str:
        return ("" if self.folder == "." else f"cd {self.folder} && ") + " ".join(self.words)

    @property
    def quoted(self) -> str:
        return f"`{excerpt(str(self), _MAX_LINE_CHARS)}`"

    @property
    def launcher(self) -> "Invocation":
        """Without its files and flags: `python -m pytest` for `python -m pytest -x tests/test_cart.py`."""
        rest = takewhile(lambda word: not _OPERAND.match(word), self.words[1:])
        return Invocation(self.folder, (self.words[0], *rest))

    @property
    def program(self) -> "Invocation":
        return Invocation(self.folder, self.words[:1])

    @property
    def is_bare_interpreter(self) -> bool:
        return len(self.words) == 1 and _INTERPRETER.search(self.words[0]) is not None

    @property
    def for_any_tests(self) -> "Invocation":
        """With an ellipsis for the test files that it names: the next task will have others."""
        runner = 2 if self.program.is_bare_interpreter else 1
        rest = ("…" if is_test(word) and re.search(r"[./]", word) else word for word in self.words[runner:])
        return Invocation(self.folder, (*self.words[:runner], *(word for word, _ in groupby(rest))))

    def as_attempt(self, *, exact: bool) -> str:
        """What a candidate is filed under: just this line, or any that starts with it."""
        return digest(str(self), "exact" if exact else "start")

    @property
    def attempts(self) -> set[str]:
        starts = (self.launcher, self.program)
        return {self.as_attempt(exact=True), *(start.as_attempt(exact=False) for start in starts)}


def invocation_of(event: Event, root: str) -> Invocation | None:
    """None for a script typed in line, which nobody types twice, and for any other kind of action."""
    line = event.command.strip()
    if event.type != "shell" or "\n" in line or len(line) > 2 * _MAX_LINE_CHARS:
        return None
    folder = resolve(event.cwd or root)
    while change := _LEADING_CD.match(line):
        folder, line = resolve(change[1].strip("\"'"), folder), line[change.end() :]
    words = tuple(_TRIMMED_OUTPUT.sub("", line).split())
    invocation = Invocation(posixpath.relpath(folder, root) if is_within(folder, root) else folder, words)
    return invocation if words and len(str(invocation)) <= _MAX_LINE_CHARS else None


def as_data(output: str) -> str:
    """Tool output, masked and cut, with no mark left that could close its quotation or a client's tag."""
    return f"“{excerpt(output, _MAX_QUOTED_CHARS).translate(_QUOTATION_MARKS)}”"


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=12).hexdigest()
