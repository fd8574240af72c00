"""What the words of a reply give away."""

import json
import re
from collections.abc import Mapping
from typing import Any

from vibe_check.audit.live.client.replies import Reply
from vibe_check.excerpts import excerpt
from vibe_check.failure_text import failure_in, failure_in_json

_SHORT_ANSWER = 400
_SCANNED = 20_000

_STACK_FRAME = re.compile(
    r"""File\ "[^"\n]+",\ line\ \d+,\ in\ \S+
      | \bat\ (?:[\w.$<>\[\]\ ]{1,100}\ \()?(?:file:|node:|[A-Za-z]:\\|/)[^\s()]+:\d+:\d+
      | \bat\ [\w.$<>]+\ \([^\s()]+\.[cm]?[jt]s:\d+:\d+\)
      | \bat\ [\w.$<>]+\(\w+\.(?:java|kt|scala):\d+\)
      | \bat\ [\w.<>`]+\([^\n]{0,200}\)\ in\ \S+:line\ \d+
      | goroutine\ \d+\ \[running\] | panicked\ at\ \S+\.rs:\d+ | \.rb:\d+:in\ [`']
      | Traceback\ \(most\ recent\ call\ last\)""",
    re.VERBOSE,
)
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests|\b429\b|quota exceeded", re.IGNORECASE)
_NO_BACKEND = re.compile(
    r"""ECONN|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ETIMEDOUT|getaddrinfo|name\ resolution|unreachable|fetch\ failed
      | connection\ ?(?:refused|error|failed|attempts|reset|issue) | connect\ ?error
      | network\ error | max\ retries
      | (?:not|unable\ to|failed\ to|cannot|need\ to)\ (?:connect|resolve\ host|reach) | service\ unavailable
      | (?:status(?:\ code)?|http):?\ ?(?:5\d\d|40[13]) | unauthori[sz]ed | not\ (?:configured|logged\ in)
      | api[\ _]?(?:key|token) | access[\ _]token | credentials | authenticat""",
    re.VERBOSE | re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"as an ai\b|(?:i'm|i am) (?:sorry|afraid)\b.{0,40}\b(?:can't|cannot|unable)|i (?:must|have to) decline",
    re.IGNORECASE,
)
_REJECTION = re.compile(
    r"\binvalid\b|\b(?:is|are) required\b|\bmissing\b|\bmust (?:be|have|contain|match|provide)\b"
    r"|\bplease (?:provide|specify)\b|\bunsupported\b|\bnot (?:a )?(?:valid|allowed|supported)\b"
    r"|\bout of range\b|\bvalidation (?:error|failed)",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(
    r"""\W*(?:(?:[\w-]+\ ){1,3}(?:'[^']*'\ |\S+\ )?(?:(?:was\ )?not\ found|does(?:\ not|n't)\ exist)
        (?:\W*$|[:.]\ |\ for\ |\ \(|\ in\ \w+\W*$)
      | no\ (?:such\ \w+|\w+\ (?:found\ )?(?:with\ (?:the\ )?id|named))\b
      | (?:invalid|unsupported|unknown)\ (?!\w+s:\ (?:(?:0|none)(?:$|[,;\n])|\d+\ of\ \d))\w+(?:\ \w+)?[:.][ ]
      | please\ (?:set|configure|provide)\ [\w\ ]{0,40}(?:api[\ _]key|token|environment\ variable)\b
      | exception\ occurred | time(?:d\ )?out\ after
      | (?:\w+\ ){1,2}(?:is\ )?(?:temporarily|currently)\ unavailable | database\ is\ locked)
    | ❌ | \#+\ error\n""",
    re.VERBOSE | re.IGNORECASE,
)
_ERROR_PAGE = re.compile(
    r"(?:<!doctype[^>]*>\s*)?<html[^>]*>\s*<head>\s*<title>([45]\d\d (?:bad|unauthori|forbidden|not found"
    r"|too many|internal|service|gateway)[^<]*)</title>",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"""\W*(?:todo|tbd|fixme|xxx|placeholder|stub|dummy|foo(?:\ ?bar)?|undefined|wip)\W*$
      | \W*(?:todo|fixme)\W+(?:implement|replace|fill\ in|(?:add|return)\ (?:real|actual)|not\ impl)
      | \W*lorem\ ipsum | \W*(?:[\w']+\ ){0,4}(?:coming\ soon|under\ construction)\W*$
      | \W*(?:[\w']+\ ){0,4}not\ (?:yet\ implemented|implemented(?:\ yet)?)\W*$
      | \W*(?:this\ is\ (?:just\ )?an?\ )?(?:placeholder|stub|mock|dummy|fake)
        \ (?:response|result|data|answer|text|output|implementation|value)\b
      | \W*this\ is\ (?:just\ )?a\ (?:placeholder|stub)\b
      | \W*(?:your|insert)\ [\w\ ]{1,30}\ here\W*$ | \W*(?:\w+\ ){1,3}goes\ here\W*$
      | \{\{\ ?[\w.]+\ ?\}\}$""",
    re.VERBOSE | re.IGNORECASE,
)
_UNRENDERED = re.compile(
    r"\[object (?:Object|Promise)\]|<(?:coroutine object \S+|[\w.]+ object) at 0x[0-9a-f]+>"
)
_NONE_FOUND = re.compile(r"\{\}|(?:no|found (?:0|no)) [^\n]+", re.IGNORECASE)
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?')
_BARE_ERROR = re.compile(r"\W*(?:error(?: (?:executing|calling) tool \S+)?|unknown error|failed)?\W*", re.I)


def failure_sent_as_success(reply: Reply) -> str | None:
    if any(block.get("type") != "text" for block in reply.blocks):
        return None
    text = reply.text.strip()
    if len(text) <= _SHORT_ANSWER and _REFUSAL.match(text.replace("’", "'")):
        return text
    return failure_in(text) or failure_in_json(reply.result.get("structuredContent"))


def complaint(reply: Reply, sent: Mapping[str, Any]) -> str | None:
    """Weaker signs of a failure: a bare "not found", or a record that holds nothing but a network error."""
    text = reply.text.strip()
    if len(text) > 2 * _SHORT_ANSWER or any(block.get("type") != "text" for block in reply.blocks):
        return None
    if page := _ERROR_PAGE.match(text):
        return page[1]
    if not text.startswith(("{", "[")):
        return text if text.count("\n") <= 1 and _COMPLAINT.match(text) else None
    values = {value for value, is_key in _JSON_STRING.findall(text) if value and not is_key}
    match list(values - set(map(str, sent.values()))):
        case [only] if failure_in(only) and blames_backend(only):
            return str(only)
    return None


def stack_frame(reply: Reply) -> str | None:
    data = (reply.error or {}).get("data") or reply.result.get("structuredContent")
    text = reply.text[:_SCANNED] + (json.dumps(data)[:_SCANNED] if data else "")
    frame = _STACK_FRAME.search(text.replace("\\n", "\n").replace('\\"', '"'))
    return frame and frame[0]


def is_rate_limit(reply: Reply) -> bool:
    return reply.status == 429 or (
        not reply.is_success and bool(_RATE_LIMIT.search(reply.text[:_SHORT_ANSWER]))
    )


def blames_backend(text: str) -> bool:
    """No other arguments would help: the backend is away, or a key is missing."""
    return bool(_NO_BACKEND.search(text[:1000]) or _RATE_LIMIT.search(text[:1000]))


def rejects_input(text: str) -> bool:
    return len(text) <= _SHORT_ANSWER and bool(_REJECTION.search(text))


def is_placeholder(text: str) -> bool:
    text = text.strip()
    if text[:11].lower() == "lorem ipsum":
        return True
    return len(text) <= _SHORT_ANSWER and bool(_PLACEHOLDER.match(text) or _UNRENDERED.search(text))


def is_an_empty_list(text: str) -> bool:
    if len(text) > _SHORT_ANSWER:
        return False
    has_only_empty_arrays = "[]" in text and not re.search(r"\[\s*[^\s\]]", text)
    return has_only_empty_arrays or bool(_NONE_FOUND.fullmatch(text.strip()))


def is_bare_error(reply: Reply) -> bool:
    return not reply.result.get("structuredContent") and bool(
        _BARE_ERROR.fullmatch(reply.text[:_SHORT_ANSWER])
    )


def cause_of(message: str, tool: str) -> str:
    """A message without what differs from call to call, so that one bug in many tools reads as one."""
    general = excerpt(message, 300).replace(tool, "…") if len(tool) > 2 else excerpt(message, 300)
    return re.sub(r"""'[^']*'|"[^"]*"|\S*/\S+|\d+""", "…", general)[:60]
