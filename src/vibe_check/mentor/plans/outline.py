"""Which passages of a Markdown plan can hold steps.

Context, diagnosis, rejected options, rollback, expected output, tables, quotations and the contents of
files are set aside, each under a name that the verdict can give.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from textwrap import dedent
from typing import TYPE_CHECKING, Literal

from vibe_check.mentor.language.negation import is_negated
from vibe_check.mentor.language.sentences import sentences
from vibe_check.mentor.language.translation import in_english
from vibe_check.mentor.plans.lexicon import lower, pattern, says, words

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MOST_LINES = 40_000
"""A megabyte of ordinary Markdown has about half as many."""
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*)+---\n")
_WRAPPER = re.compile(r"\A\s*(`{3,})(?:markdown|md)\n(.*)\n\1\s*\Z", re.DOTALL)
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*|~~[^~]*~~|(?<![\w*/.])[*_](?=[A-Za-z])([^*_`]*[\w.:])[*_](?![\w*/])")
_MARKER = re.compile(r"(?:\[.\]\s+|•\s*)?(?:(?:step\s+)?\(?(\d{1,3})(?:[.):]\s+|[、．]))?", re.I)
_INLINE_NUMBER = re.compile(r"(?<=\s)(?:step\s+)?\(?(\d{1,3})[.):]\s", re.I)
_LABEL = re.compile(r"([^:：`.]{2,40})[:：](?:\s|$)")
_REJECTED = re.compile(r"(?:^|[.(:—–-] ?)(?:rejected|ruled out|not chosen)(?:$|[:.,)]| because| as| since)")
_SHELLS = frozenset({"sh", "bash", "shell", "console", "zsh", "powershell"})
_DEFINES = re.compile(r"\A\s*#!|^(?:function )?\w+\(\) ?\{", re.MULTILINE)
_FILE_NAME = re.compile(r"\w\.[a-z]{1,4}\b|\w/\w|\b(?:script|file|function|block|section|contents?|hook)\b")
_PLAIN_ITEM = re.compile(r"(\d{1,2})\. ([A-Z](?:[^:：*~_]|(?<=\w)_)*(?<!\s))")
_PLAIN_LINES = 30
_WRAPPED_LINE_CHARS = 55


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    line: int
    kind: Literal["heading", "item", "paragraph", "script"]
    number: int | None = None
    """The number that the plan gives it."""


@dataclass
class Outline:
    passages: list[Passage] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    """The parts that hold no steps: a section by its title, anything else by its kind."""
    has_headings: bool = False
    unread_from: int | None = None
    """The first line that was not read, in a plan that is too long."""


def read_outline(plan: str) -> Outline:
    text = _WRAPPER.sub(r"\n\2", dedent(re.sub(r"\r\n?", "\n", plan.removeprefix("\ufeff"))))
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n", MOST_LINES)
    if items := _plain_list(lines):
        return Outline(items)
    reader = _Reader(_parser().parse("\n".join(lines[:MOST_LINES])))
    reader.read()
    if len(lines) > MOST_LINES and lines[-1].strip():
        reader.outline.unread_from = MOST_LINES + 1
    return reader.outline


def _plain_list(lines: Sequence[str]) -> list[Passage]:
    """The commonest plan is a few numbered lines with no other markup, and is not worth the parser's time."""
    passages = []
    for line, text in enumerate(lines, 1):
        item = _PLAIN_ITEM.fullmatch(text)
        if (
            item is None
            or line > _PLAIN_LINES
            or _INLINE_NUMBER.search(text)
            or _REJECTED.search(text.lower())
        ):
            return []
        passages.append(Passage(item[2], line, "item", int(item[1])))
    return passages


class _Reader:
    """One pass over the parser's tokens."""

    def __init__(self, tokens: Sequence["Token"]) -> None:
        self.outline = Outline()
        self._tokens = tokens
        self._position = 0
        self._aside_level = ""
        """The tag of the heading whose section is being set aside."""
        self._lead_in = ""
        """The last line of prose, which says what a code block below it is."""

    def read(self) -> None:
        while self._position < len(self._tokens):
            token = self._tokens[self._position]
            if token.type == "heading_open":
                self._heading(token)
            elif token.type == "paragraph_open":
                self._paragraph(token)
            elif token.type == "fence" and not self._aside_level:
                self._fence(token)
            elif token.type in ("table_open", "blockquote_open"):
                self._set_aside("tables" if token.type == "table_open" else "quotations")
                self._skip_to_end(token.level)
            self._position += 1

    def _heading(self, token: "Token") -> None:
        self.outline.has_headings = True
        marked = _plain(self._tokens[self._position + 1].content)
        number, text = _without_marker(marked)
        title = _as_title(text)
        if token.tag <= self._aside_level or pattern("work_title").match(_as_title(marked)):
            self._aside_level = ""
        if self._aside_level:
            return
        if not self._is_title(token) and (pattern("aside_title").fullmatch(title) or _REJECTED.search(title)):
            self._set_aside(f'"{text}"')
            self._aside_level = token.tag
        else:
            self._add(Passage(text, _line_of(token), "heading", number))

    def _is_title(self, heading: "Token") -> bool:
        """The heading of the whole plan, which may well be "Rollback" or "Diagnosis"."""
        return self._position == 0 and not any(
            token.type == "heading_open" and token.tag <= heading.tag for token in self._tokens[1:]
        )

    def _paragraph(self, token: "Token") -> None:
        before = self._tokens[self._position - 1]
        item = before if before.type == "list_item_open" else None
        content = self._tokens[self._position + 1].content
        self._position += 2
        lines = list(_logical_lines(content, is_item=item is not None))
        for offset, line in lines:
            opens_item = item is not None and offset == 0
            number, text = _without_marker(line)
            label = _LABEL.match(text)
            title = _as_title(label[1] if label else text[:60]) if label or self._aside_level else ""
            if self._aside_level and not token.level and pattern("work_title").fullmatch(title):
                self._aside_level = ""
            if self._aside_level:
                continue
            if (label and pattern("aside_title").fullmatch(title)) or _REJECTED.search(text.lower()):
                self._set_aside(f'"{label[1]}"' if label else "rejected options")
                if opens_item or (text.endswith(":") and offset == lines[-1][0]):
                    self._skip_what_it_introduces(item if opens_item else None)
                    return
                continue
            if item and opens_item and item.info:
                number = int(item.info)
            kind: Literal["item", "paragraph"] = "item" if opens_item or text != line else "paragraph"
            for own_number, part in _inline_items(text, number):
                self._add(Passage(part, _line_of(token) + offset, "item" if own_number else kind, own_number))

    def _fence(self, token: "Token") -> None:
        script = _script(token.info.strip().lower(), token.content, lower(in_english(self._lead_in[-400:])))
        if script:
            self.outline.passages.append(Passage(script, _line_of(token) + 1, "script"))
        else:
            self._set_aside("code listings")

    def _add(self, passage: Passage) -> None:
        if passage.text:
            self.outline.passages.append(passage)
            self._lead_in = passage.text

    def _set_aside(self, name: str) -> None:
        if not self._aside_level:
            self.outline.set_aside.append(name)

    def _skip_what_it_introduces(self, item: "Token | None") -> None:
        """The rest of a list item, or the list or code block that follows a label."""
        following = self._tokens[self._position + 1 : self._position + 2]
        if item:
            self._skip_to_end(item.level)
        elif following and following[0].type.endswith(("list_open", "fence")):
            self._position += 1
            self._skip_to_end(following[0].level)

    def _skip_to_end(self, level: int) -> None:
        while (token := self._tokens[self._position]).level > level or token.nesting > 0:
            self._position += 1


def _script(language: str, content: str, lead_in: str) -> str:
    """The commands of a code block that the agent will run, and not write to a file or expect to see."""
    last = (sentences(lead_in) or [""])[-1]
    is_run = says("runs_block", last)
    is_shown = says("shows_block", last) or (says("writes_block", last) and _FILE_NAME.search(last))
    if _DEFINES.search(content) or says("forbids_block", last) or (is_shown and not is_run):
        return ""
    if is_run and is_negated(pattern("runs_block").split(last)[0]):
        return ""
    lines = content.splitlines()
    if any(line.startswith("$ ") for line in lines):
        lines = [line[2:] if line.startswith("$ ") else "" for line in lines]
    first = next((line.split()[0] for line in lines if line.strip() and not line.startswith("#")), "")
    is_script = language in _SHELLS or (language in ("", "sql") and is_run)
    return "\n".join(lines).rstrip() if is_script or (not language and first in words("programs")) else ""


def _logical_lines(content: str, *, is_item: bool) -> Iterator[tuple[int, str]]:
    """A paragraph's lines with their offsets. One that was only wrapped is joined to the one before."""
    start, previous = 0, ""
    parts: list[str] = []
    for offset, raw in enumerate(content.split("\n")):
        line = raw.strip()
        is_wrapped = len(previous) > _WRAPPED_LINE_CHARS or (is_item and line[:1].islower())
        plain = line.replace("**", "")
        starts_anew = (
            previous.endswith((".", ":")) or _LABEL.match(plain) or _without_marker(plain)[1] != plain
        )
        if parts and (starts_anew or not is_wrapped):
            yield start, _plain(" ".join(parts))
            start, parts = offset, []
        parts.append(line)
        previous = line
    yield start, _plain(" ".join(parts))


def _inline_items(text: str, number: int | None) -> Iterator[tuple[int | None, str]]:
    """A list written on one line. Only numbers that count up start an item: "set it to 30. Then" does not."""
    found = list(_INLINE_NUMBER.finditer(text))
    start = 0
    for marker in found if number is not None or len(found) > 1 else ():
        if int(marker[1]) == (number or 0) + 1:
            yield number, text[start : marker.start()].strip()
            start, number = marker.end(), int(marker[1])
    yield number, text[start:]


def _without_marker(line: str) -> tuple[int | None, str]:
    marker = _MARKER.match(line)
    return (int(marker[1]) if marker[1] else None, line[marker.end() :]) if marker else (None, line)


def _plain(text: str) -> str:
    """Without emphasis, and without what is struck out. Code keeps its backticks."""
    return _EMPHASIS.sub(lambda found: found[1] or found[2] or "", text).strip()


def _as_title(text: str) -> str:
    return re.sub(r"^\W+|[\s:]+$", "", lower(in_english(text[:200])))


def _line_of(token: "Token") -> int:
    return token.map[0] + 1 if token.map else 1


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Only blocks are parsed, since steps are quoted as written. An indented plan is still a plan.
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["inline", "text_join", "code", "html_block", "reference"])
    )
