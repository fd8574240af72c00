"""Cut a rule into plain statements, with its code spans and quotations made opaque to the grammar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Concealed text is shifted into a private-use plane, where no pattern of the grammar can match it.
_SHIFT = 0xF0000
_HIDDEN = "\U000f0000-\U000ffffd"
SPAN = f"`[{_HIDDEN}]+`"
"""Code or a quotation."""
EXAMPLES = f"\\([{_HIDDEN}]+\\)"
"""A list of examples, which stays beside the noun that it illustrates."""

_CODE = re.compile(r"(`+)(?P<code>[^`]+)\1|(?<!\w)(?:\"(?P<double>[^\"\n]+)\"|'(?P<single>[^'\n]+)')(?!\w)")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‑": "-", "\u00a0": " "})
_BULLET = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d+[.)])\s+)(?:\[[ xX]\]\s+)?")
_DECORATION = re.compile(r"^\s*(?:>\s*|#+\s+)+|[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f300-\U0001faff]")
_NEGATIVE_MARK = re.compile(r"\W*[❌🚫⛔✗✘]\W*(?!.*\b(?:never|not|no|don't|avoid)\b)", re.I)
_EMPHASIS = re.compile(
    r"\*\*(?=[^\s/*])(.+?)\*\*|(?<![\w/.*])(?:\*|__?(?!\w+__))([A-Za-z][^*_]*?)(?:\*|__?)(?![\w/]|\.\w)"
)
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
_LEAD_IN = re.compile(
    r"\b(never|not|don't|avoid|always|run|use|edit|modify|change|touch|commit|delete|before)"
    r"(?: (?:any of )?(?:these|the following)(?: files| paths| commands| folders| directories)?)?:\s+",
    re.I,
)
_LIST_AFTER_GATE = re.compile(
    r"(?:\brun (?:these|the following)(?: commands| checks)? (?=before)|^)"
    r"(before [\w ]{3,40}):(?: (?:always )?run | (?=`))",
    re.I,
)
_FOR_EXAMPLE = r"(?:e\.?g\.?|i\.?e\.?|such as|like|including|for example|for instance)[,:]?\s+"
_PARENTHESIS = re.compile(r"\s*\(([^()]*)\)")
_ILLUSTRATION = re.compile(
    rf"(?:{_FOR_EXAMPLE}|(?={SPAN}(?:,|$| or | and |/))|(?=[\w.*]*[./][\w./*]*(?:,|$)))(.+)"
    r"|((?:[\w.-]+(?: [\w-]+)?, ){2,}.+)",
    re.I,
)
_TRAILING_EXAMPLES = re.compile(
    rf"(?:,? (?=such as|like|e\.g|including){_FOR_EXAMPLE}|(?<=commands): |(?<=files): (?=`))"
    r"(.+?)(?=,? (?:unless|without|before|because|except|to|in|into|on|when|if|that|which)\b|[;.!]\s|[.!]?$)",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\s)(?:(?<=\s\.)\.|(?<!\s\.)[.!]+)(?:\s+|$)")
_BREAK = re.compile(r";\s*|\s*[—–→]\s*|\s+(?:-|--|=>|->)\s+(?=[A-Za-z`])|:(?:\s+|$)")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    is_aside: bool = False
    """It stood in parentheses."""


def conceal(text: str) -> str:
    return "".join(chr(_SHIFT + min(ord(letter), 0xFFFD)) for letter in text)


def reveal(text: str) -> str:
    """The text as it was written, without the marks around code."""
    return "".join(
        chr(ord(letter) - _SHIFT) if ord(letter) >= _SHIFT else letter for letter in text if letter != "`"
    )


def is_span(text: str) -> bool:
    return re.fullmatch(SPAN, text) is not None


def split_examples(text: str) -> tuple[str, str]:
    """A phrase without its examples, and the examples."""
    found = re.findall(EXAMPLES, text)
    examples = ", ".join(_conceal_code(_unshifted(group[1:-1])) for group in found)
    return " ".join(re.sub(EXAMPLES, " ", text).split()).replace(" ,", ","), examples


def sentences(text: str) -> Iterator[list[Statement]]:
    for line in _lines(_conceal_code(text.translate(_TYPOGRAPHY))):
        asides: list[str] = []
        line = _PARENTHESIS.sub(lambda found: _set_aside(found[1], asides), line)  # noqa: B023 - used at once
        line = _TRAILING_EXAMPLES.sub(lambda found: _examples(found[1]), line)
        for sentence in _SENTENCE_END.split(line):
            parts = [Statement(part) for part in _parts(sentence.replace("\0", ""))]
            for _ in range(sentence.count("\0")):
                parts += [Statement(part, is_aside=True) for part in _parts(asides.pop(0))]
            if parts:
                yield parts


def _conceal_code(text: str) -> str:
    def concealed(found: re.Match[str]) -> str:
        inner = (found["code"] or found["double"] or found["single"]).strip()
        return f"`{conceal(inner)}`" if inner else ""

    return _CODE.sub(concealed, re.sub(f"[\0{_HIDDEN}]", "", text))


def _unshifted(text: str) -> str:
    return "".join(chr(ord(letter) - _SHIFT) for letter in text)


def _examples(text: str) -> str:
    written = re.sub(SPAN, lambda span: f"`{reveal(span[0])}`", text.replace("\0", " if"))
    return f" ({conceal(written)})"


def _set_aside(inner: str, asides: list[str]) -> str:
    if found := _ILLUSTRATION.fullmatch(inner.strip()):
        return _examples(found[1] or found[2])
    asides.append(inner)
    return "\0"


def _lines(text: str) -> Iterator[str]:
    """Wrapped lines are joined, and a line that ends in a colon is put before each of its bullets."""
    lines: list[str] = []
    lead = ""
    for written in text.splitlines():
        bullet = _BULLET.match(written)
        line = _plain(written[bullet.end() :] if bullet else written)
        if bullet and line:
            lines.append(f"{lead} {line}" if lead else line)
        elif line.endswith(":"):
            lead = line
            lines.append(line)
        elif line and lines and not lines[-1].endswith((".", "!")) and not _starts_afresh(line):
            lines[-1] += f" {line}"
        elif line:
            lead = ""
            lines.append(line)
    for line in lines:
        if not (line.endswith(":") and any(other.startswith(f"{line} ") for other in lines)):
            line = _LIST_AFTER_GATE.sub(r"\1, run ", line)
            yield _LEAD_IN.sub(r"\1 ", line)


def _starts_afresh(line: str) -> bool:
    return line[0].isupper() or re.match(r"(?:never|always|do not|don't|no)\b", line) is not None


def _plain(line: str) -> str:
    if marked := _NEGATIVE_MARK.match(line):
        line = f"Never {line[marked.end() :]}"
    line = _LINK.sub(r"\1", _DECORATION.sub("", line))
    for _ in range(2):
        line = _EMPHASIS.sub(lambda found: found[1] or found[2], line)
    return " ".join(line.split())


def _parts(sentence: str) -> list[str]:
    return [stripped for part in _BREAK.split(sentence) if (stripped := part.strip(" ,"))]
