"""The lines of an AGENTS.md, or a file like it, that tell an agent what to do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from vibe_check.excerpts import strip_control_codes
from vibe_check.mentor.rules import compile_rule

_SHORT_LINE = 50
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+(.*)|$)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,}|\*{3,}|_{3,})\s*")
_ITEM = re.compile(r"(\s*)(?:>\s*)*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.*)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_CODE = re.compile(r"`[^`]*`")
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
class DocumentLine:
    number: int
    text: str
    indent: int | None = None
    """None unless it is an item of a list."""
    heading: str = ""


def read_document(document: str) -> list[DocumentLine]:
    """Leaves out headings, code, tables and description. An item keeps the words that lead into it."""
    found: dict[str, DocumentLine] = {}
    leads: list[DocumentLine] = []
    for block in _blocks(strip_control_codes(document)):
        while leads and not _is_under(block, leads[-1]):
            leads.pop()
        if block.text.rstrip("*_ ").endswith(":"):
            leads.append(block)
            # "Never push to main. Instead:" is a rule of its own too.
            if compile_rule(block.text).enforcement == "advisory":
                continue
        text = _in_context(block, [lead.text for lead in leads if lead is not block])
        if compile_rule(text).enforcement != "advisory" or _DIRECTS.search(
            _CODE.sub("code", text).replace("*", "")
        ):
            found.setdefault(text, replace(block, text=text))
    return list(found.values())


def _is_under(block: DocumentLine, lead: DocumentLine) -> bool:
    is_deeper = block.indent is not None and (lead.indent is None or block.indent > lead.indent)
    return is_deeper and block.heading == lead.heading


def _in_context(block: DocumentLine, leads: list[str]) -> str:
    text = block.text
    for lead in reversed([block.heading, *leads] if block.indent is not None else [block.heading]):
        words = lead.replace("**", "").rstrip(": ")
        is_command = lead is not block.heading and _DIRECTS.search(words)
        if _NEGATES.fullmatch(words):
            text = (
                text
                if _SAYS_NO.match(text)
                else f"{'Avoid' if 'avoid' in words.lower() else 'Never'}: {text}"
            )
        elif _ASKS.fullmatch(words):
            text = f"Ask before: {text}"
        elif _NARROWS.match(words) or (is_command and not _SAYS_NO.match(text)):
            text = f"{words}: {text}"
    return text


def _blocks(document: str) -> Iterator[DocumentLine]:
    """List items and paragraphs, with wrapped lines joined."""
    block: DocumentLine | None = None
    heading = ""
    for number, line in _prose_lines(document):
        title, item = _HEADING.match(line), _ITEM.match(line)
        if _UNDERLINE.fullmatch(line) and block and block.indent is None:
            heading, block = block.text, None
        is_break = not line.strip() or title or _UNDERLINE.fullmatch(line) or line.lstrip().startswith("|")
        text = line.strip().lstrip("> ")
        if block and not (is_break or item) and _continues(block, text):
            block = replace(block, text=f"{block.text} {text}")
            continue
        if block:
            yield block
        heading = (title[1] or "") if title else heading
        if is_break:
            block = None
        else:
            block = (
                DocumentLine(number, item[2].strip(), len(item[1].expandtabs(4)), heading)
                if item
                else DocumentLine(number, text, None, heading)
            )
    if block:
        yield block


def _continues(block: DocumentLine, text: str) -> bool:
    """Some files have one rule to a line, with no bullets."""
    is_wrapped = block.indent is not None or (len(block.text) > _SHORT_LINE and not text[:1].isupper())
    return is_wrapped or not _DIRECTS.match(text)


def _prose_lines(document: str) -> Iterator[tuple[int, str]]:
    def blanked(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    fence = ""
    for number, line in enumerate(_COMMENT.sub(blanked, _FRONT_MATTER.sub(blanked, document)).split("\n"), 1):
        mark = _FENCE.match(line)
        if mark and (not fence or mark[1].startswith(fence)):
            fence = "" if fence else mark[1]
        yield number, "" if fence or mark else line
