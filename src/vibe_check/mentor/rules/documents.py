"""The items of an AGENTS.md, or a file like it, and which of them tell an agent what to do."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from vibe_check.excerpts import strip_control_codes
from vibe_check.mentor.language.translation import in_english, language_of
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.rules import compile_rule

ItemKind = Literal["rule", "description", "lead-in", "repeat", "code block", "table row", "include"]
MAX_INCLUDE_DEPTH = 5
_SHORT_LINE = 50
_CHECKBOX = re.compile(r"\[[ xX]\]\s+")
_DOT_BULLET = re.compile(r"^([ \t]*)•[ \t]*", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_CODE = re.compile(r"`[^`]*`")
# `@scope/package` and `@ts-ignore` name no file.
_INCLUDE = re.compile(
    r"(?<!\S)@([\w./~-]*\w\.(?:md|mdc|mdx|markdown|txt|rst))\b|^@([\w./~-]+)$", re.IGNORECASE
)
_DIRECTS = re.compile(
    r"\b(?:must|should|shall|never|always|do not|don['’]t|avoid|forbidden|prohibited|not allowed|make sure)\b"
    r"|(?:^|[.:;!] )\W*(?:use|prefer|run|ask|keep|write|follow|ensure|add|update|leave|no|only|please"
    r"|put|include"
    r"|check|test|name|document|format|commit|create|place|favou?r|stick|treat|try|be|match|handle|limit)\s",
    re.IGNORECASE,
)
# Under such a heading or lead-in, an item means something else than it does alone.
_NEGATES = re.compile(
    r"\W*(?:never(?: do)?|don['’]?ts?|do not|(?:things|what) (?:not to do|to avoid)|avoid|forbidden)\W*", re.I
)
_ASKS = re.compile(r"\W*ask (?:first|before)\W*", re.I)
_NARROWS = re.compile(
    r"\W*(?:(?:when|while|if|unless|during|before)\b|(?:on|in|for) (?!general|this\b|all\b))", re.I
)
_SAYS_NO = re.compile(r"\W*(?:never|do not|don['’]t|avoid|no)\b", re.I)


@dataclass(frozen=True, slots=True)
class DocumentItem:
    """A paragraph, a list item, a code block or a table's row."""

    number: int
    """Its first line."""
    text: str
    kind: ItemKind = "description"
    depth: int = 0
    """How many lists it is in."""
    heading: str = ""
    file: str = ""


def read_document(document: str) -> list[DocumentItem]:
    """Every item. A rule keeps the words that lead into it."""
    items: list[DocumentItem] = []
    leads: list[DocumentItem] = []
    for item in _items(strip_control_codes(document)):
        if item.kind == "description":
            while leads and not (item.depth > leads[-1].depth and item.heading == leads[-1].heading):
                leads.pop()
            items += _judged(item, leads)
            if item.text.rstrip("*_ ").endswith((":", "：")):
                leads.append(item)
        else:
            items.append(item)
    return items


def read_with_includes(
    path: str, home: str, read: Callable[[str], str | None], _seen: tuple[str, ...] = ()
) -> list[DocumentItem]:
    """The items of a file and of those that it includes with `@file`. A rule counts once.

    An include stays an item only if it was not followed, because `read` gave None or it is nested too deeply.
    """
    items: list[DocumentItem] = []
    for item in read_document(read(path) or ""):
        included = resolve(re.sub(r"^~(?=/)", lambda _: home, item.text), path.rpartition("/")[0])
        if item.kind != "include" or len(_seen) >= MAX_INCLUDE_DEPTH or read(included) is None:
            items.append(replace(item, file=path))
        elif included not in (*_seen, path, *(earlier.file for earlier in items)):
            items += read_with_includes(included, home, read, (*_seen, path))
    first = {item.text: item for item in reversed(items) if item.kind == "rule"}
    return [
        item if item.kind != "rule" or first[item.text] is item else replace(item, kind="repeat")
        for item in items
    ]


def _judged(item: DocumentItem, leads: list[DocumentItem]) -> Iterator[DocumentItem]:
    prose = _CODE.sub("code", item.text)
    includes = [
        replace(item, text=named or alone, kind="include") for named, alone in _INCLUDE.findall(prose)
    ]
    text = _in_context(item, [lead.text for lead in leads])
    if item.text.rstrip("*_ ").endswith((":", "：")) and compile_rule(item.text).enforcement == "advisory":
        yield replace(item, kind="lead-in")
    elif compile_rule(text).enforcement != "advisory" or _directs(text):
        yield replace(item, text=text, kind="rule")
    elif _INCLUDE.sub("", prose).strip():
        yield item
    yield from includes


def _directs(text: str) -> bool:
    """What cannot be read may be a rule, which the agent can still be told."""
    return language_of(text) is None or bool(
        _DIRECTS.search(in_english(_CODE.sub("code", text)).replace("*", ""))
    )


def _in_context(item: DocumentItem, leads: list[str]) -> str:
    text = item.text
    for lead in reversed([item.heading, *leads] if item.depth else [item.heading]):
        words = lead.replace("**", "").rstrip(": ")
        is_command = lead is not item.heading and _DIRECTS.search(words)
        if _NEGATES.fullmatch(words):
            mood = "Avoid" if "avoid" in words.lower() else "Never"
            text = text if _SAYS_NO.match(text) else f"{mood}: {text}"
        elif _ASKS.fullmatch(words):
            text = f"Ask before: {text}"
        elif _NARROWS.match(words) or (is_command and not _SAYS_NO.match(text)):
            text = f"{words}: {text}"
    return text


def _items(document: str) -> Iterator[DocumentItem]:
    def blanked(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    text = _COMMENT.sub(blanked, _FRONT_MATTER.sub(blanked, document.replace("\u00a0", " ")))
    text = _DOT_BULLET.sub(r"\1- ", text)
    # People put rules inside tags such as <important>, and indent prose without meaning code.
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code").parse(text)
    heading, depth = "", 0
    for previous, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else 0
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "fence":
            yield DocumentItem(line, token.content.strip().partition("\n")[0], "code block")
        elif token.type == "tr_open" and previous.type != "thead_open":
            yield DocumentItem(line, text.split("\n", line)[line - 1].strip(), "table row")
        elif previous.type == "heading_open":
            heading = token.content
        elif previous.type == "paragraph_open":
            yield from _paragraph(DocumentItem(line, token.content, depth=depth, heading=heading))


def _paragraph(whole: DocumentItem) -> Iterator[DocumentItem]:
    """Wrapped lines are joined. Some files have one rule or include to a line, with no bullets."""
    items: list[DocumentItem] = []
    for offset, written in enumerate(whole.text.split("\n")):
        line = written.strip()
        if re.fullmatch(r"</?[\w-]+>", line):
            continue
        last = items[-1].text if items else ""
        is_wrapped = whole.depth or (len(last) > _SHORT_LINE and line[:1].islower())
        is_own_line = _DIRECTS.match(in_english(line)) or line.startswith("@") or last.startswith("@")
        if items and (is_wrapped or not is_own_line):
            items[-1] = replace(items[-1], text=f"{last} {line}")
        else:
            items.append(replace(whole, number=whole.number + offset, text=_CHECKBOX.sub("", line, count=1)))
    yield from items
