"""Tell the user's own words from what they pasted or quoted."""

import re

_BLOCKS = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t]*\1|\Z)|```.*?```|\"\"\".*?\"\"\""
    r"|<([a-z][\w-]*)(?: [^<>\n]{0,200})?>.*?</\2>",
    re.DOTALL | re.MULTILINE,
)
# A quotation, a comment, a shell session, a diff or a line of a log.
_PASTED_LINE = re.compile(
    r"^[ \t]*(?:[>|$⏺⎿]|//|/\*|[+-]{3} |@@|\[\w|\d\d:\d\d|\d{4}-\d\d-\d\d"
    r"|(?i:error|warn(?:ing)?|fatal|hint|info|debug|remote|npm \w+|traceback|stderr|stdout)[:!\]]).*$",
    re.MULTILINE,
)
_SOURCE = r"(?:says?|said|reads|wrote|writes|suggests?|suggested|prints?|printed|shows?|replied|told me)"
_TEXTS = (
    r"(?:logs?|errors?|output|e-?mail|message|comments?|readme|docs?|issue|ticket|report|trace|transcript"
    r"|reply|response|review|thread|page|text|notes?)"
)
_LEAD_IN = re.compile(
    rf"(?:\b{_SOURCE}(?: this| the following)?|\b(?:here(?:'s| is| are)|this is|i (?:get|got|see)"
    r"|pasted?|from"
    rf"|summari[sz]e|translate|explain|read|look at)\b[^.:\n]{{0,60}}\b(?:{_TEXTS}|this|the following)\b"
    rf"[^.:\n]{{0,60}}|^{_TEXTS}):(?=\s)",
    re.IGNORECASE | re.MULTILINE,
)
_REPORTED = re.compile(
    r"(?<!\bi )\b(?:says?|said|suggests?|suggested|told me)\b(?:(?!, so )[^.!?\n])*", re.IGNORECASE
)
_OUTPUT = re.compile(r"log|error|output|trace|prints|i (?:get|got|see)", re.IGNORECASE)
# Clients complete a file's name after `@`.
_MENTION = re.compile(r"(?<!\S)@(?=[\w.-]*\w[./]\w)")
_QUOTED = re.compile(r"(\S+ )?[\"“]([^\"“”\n]+ [^\"“”\n]+)[\"”]")
# A quotation after one of these is a command to run or a file's name.
_TAKES_A_NAME = re.compile(r"(?:run|do|use|execute|try|delete|remove|edit|touch|change|commit):? ", re.I)


def own_words(text: str) -> str:
    """The text without code blocks, quotations, logs, and what is introduced as someone else's."""
    text = _BLOCKS.sub("\n", text.replace("\r\n", "\n"))
    if lead_in := _LEAD_IN.search(text):
        pasted = text[lead_in.end() :]
        # A paste has no mark at its end, unless it was a block or a quotation.
        if not re.match(r"[ \t]*\n\n\n|\s*[\"“>]", pasted):
            *earlier, last = pasted.strip().split("\n\n")
            # A program's output holds no paragraph of prose, so one at its end is the user's again.
            is_users = earlier and _OUTPUT.search(lead_in[0])
            text = f"{text[: lead_in.start()]}\n{last if is_users else ''}"
    text = _QUOTED.sub(_unless_named, _PASTED_LINE.sub("", text))
    return _MENTION.sub("", _REPORTED.sub("", text))


def _unless_named(quoted: re.Match[str]) -> str:
    before = quoted[1] or ""
    return quoted[0] if _TAKES_A_NAME.fullmatch(before) else f"{before}something"
