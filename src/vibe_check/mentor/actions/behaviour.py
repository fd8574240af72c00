"""How much of a change can alter what a program does. Style, wording and settings do not."""

import re
from collections import Counter
from collections.abc import Iterable

from vibe_check.mentor.actions.changes import Change, is_comment
from vibe_check.mentor.file_kinds import is_code

_MARKUP_FILES = (".jsx", ".tsx", ".vue", ".svelte", ".astro", ".html", ".htm", ".erb", ".js")
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`$]*`""")
_CONSTANT = re.compile(r"(?:(?:export|pub|const|static|final|var) )*[A-Z][A-Z_\d]+\b[^=(]*= *[\w.\"-]+;?$")
_STYLE = re.compile(
    r"\b(?:className|class|style|sx)=(?:\"\"|\{\{.*?\}\}|\{`.*?`\})"
    r"|^[\w-]+: *(?:\"\"|[-#\d.][\w.%]*(?: [-#\w.%]+)*|[a-z-]+(?=;)|(?:var|rgba?|hsla?|calc)\(.*\))[,;]?$"
)
_PLAIN_MARKUP = re.compile(r"</?[a-z][\w-]*(?:\s+[\w:-]+=\"\")*\s*/?>?|^[\w:-]+=\"\"$")
_TEXT_BETWEEN_TAGS = re.compile(r"(?<=[^=]>)[^<>{}]+(?=[<{])|(?<=\})[^<>{}=]+(?=</)")
_WITH_STYLE_SHEETS = (".vue", ".svelte", ".astro", ".html", ".htm")
_STYLE_SHEET_LINE = re.compile(
    r"@(?:media|keyframes|font-face|import).*"
    r"|(?!(?:else|try|do|finally|class|export|return)\b)[.#*:\w][\w\s.#:,>*%-]*\{(?:[^=]*\})?"
    r"|[a-z-]+: *[^=]*;"
)
_PROSE = re.compile(r"[^\W\d_][^=(){}\[\];<>]* [^=(){}\[\];<>]*")
_KEYWORD = re.compile(r"(?:return|import|export|const|let|var|await|throw|case|delete|break|else|yield)\b")
_MAX_LINE_CHARS = 500


def behaviour_lines(change: Change) -> int:
    """How many lines of logic it adds or removes, whichever is more. 1 where its text is not known."""
    if change.role not in ("source", "test") or not is_code(change.name) or change.kind == "restore":
        return 0
    if not (change.old or change.new):
        return 1
    added, removed = (_logic(lines, change.name) for lines in (change.added, change.removed))
    return max((added - removed).total(), (removed - added).total())


def _logic(lines: Iterable[str], name: str) -> Counter[str]:
    """Each line without its texts and its looks, so that two that differ only in those are equal."""
    shapes: Counter[str] = Counter()
    for line in lines:
        shape = _STRING.sub('""', line[:_MAX_LINE_CHARS])
        if is_comment(line) or _CONSTANT.match(shape):
            continue
        if name.endswith(_WITH_STYLE_SHEETS) and _STYLE_SHEET_LINE.fullmatch(shape):
            continue
        if name.endswith(_MARKUP_FILES):
            shape = _PLAIN_MARKUP.sub("", _TEXT_BETWEEN_TAGS.sub("", _STYLE.sub("", shape))).strip()
            shape = "" if _PROSE.fullmatch(shape) and not _KEYWORD.match(shape) else shape
        if re.search(r"\w", shape):
            shapes["".join(shape.split()).rstrip(",;")] += 1
    return shapes
