"""Tell an answer that is really an error from one that only talks about errors.

An answer is a failure when the failure is what it says, from its first line. A document, a log or a
source file may quote any error and stays healthy.
"""

import json
import re
from typing import Any

_MAX_JSON_CHARS = 100_000
_MAX_MESSAGE_CHARS = 1_500
_MAX_MESSAGE_LINES = 6
_MAX_SENTENCE_CHARS = 400
_MAX_DEPTH = 3

_DECORATION = re.compile(r"^(?:[\s*_❌⚠⛔🚫✗✘❗\ufe0f]|<(?:tool_use_)?error>)+")
_LABELLED = re.compile(
    r"""(?:
        (?:(?:mcp|api|http|tool|internal|unexpected|unknown|server|fatal|request|database|connection|network
            |validation|authentication|execution|configuration|runtime|uncaught|unhandled)\ ){0,2}
        (?:error|exception|fatal|failed|failure|panic)
        (?:\ ?\[[\w -]+\]|\ ?\([\w -]+\)|\ code|\ -?\d+)?\**\ ?(?::|!|\ -\ |$)
      | \[(?:error|fatal)\]
      | error\ (?!handling|logging|reporting|tracking|monitoring|messag|boundar|budget|rate|codes)
        (?:[a-z]+ing|while|during|in|from|occurred)\b[^\n]{0,150}:
      | npm\ (?:err!|error)
      | (?:错误|錯誤|エラー|오류|ошибка|erro|erreur|fehler)\ ?[:：]
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_EXCEPTION = re.compile(
    r"(?:Uncaught |Exception in thread \S+ )?[\w.]*[a-zA-Z](?:Error|Exception)(?: \[\w+\])?: \S"
)
_SENTENCE = re.compile(
    r"""(?:(?:sorry|oops|unfortunately|i(?:'m|\ am)\ sorry|i\ apologi[sz]e)[,.!]?\ (?:but\ )?)?(?:
        (?:failed|unable)\ to\ \w+
      | (?:could\ not|couldn't|cannot|can't)\ (?!find\ any)
        (?!(?-i:(?!Connect)[A-Z][a-z]+\ [A-Z][a-z]))\w+  # With capitals it is a title, of a song or a book.
      | (?:i|we)\ (?:cannot|can't|can\ not|won't|could\ not|couldn't
            |(?:am|was|were|are)\ (?:unable|not\ able)\ to)
        \ (?:help|assist|do|access|complete|comply|provide|perform|process|fulfill?|connect|retrieve|fetch)\b
      | i'm\ (?:unable|not\ able)\ to\ \w+
      | (?:i|you)\ (?:do\ not|don't)\ have\ (?:the\ )?(?:permission|access)
      | you\ are\ not\ (?:authori[sz]ed|allowed|logged\ in|authenticated)
      | (?:an?\ (?:\w+\ )?(?:error|exception)\ (?:has\ )?occurred|something\ went\ wrong
            |there\ was\ an\ error)
      | (?:[\w-]+\ ){1,2}(?:failed|timed\ out)(?:\ with\b|\ after\b|\ due\ to\b|\ because\b|[:.!]|$)
      | (?:HTTP(?:/[\d.]+)?\ |status(?:\ code)?:?\ )[45]\d\d\b
      | [45]\d\d[:\ ]+(?:bad\ |unauthori|forbidden|not\ found|too\ many|internal|service\ un|gateway
            |client\ error)
      | (?:E(?:NOENT|ACCES|PERM|CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND)
            |(?:connect|getaddrinfo)\ E[A-Z_]{4,})\b
      | \[errno\ -?\d+\]
      | (?:(?:permission|access)\ denied|unauthori[sz]ed|forbidden
            |not\ (?:authori[sz]ed|authenticated|implemented)
          |authentication\ required|bad\ credentials|(?:api\ )?rate[\ -]limit(?:ed|\ exceeded|\ reached)
          |too\ many\ requests|quota\ exceeded|connection\ refused|internal\ server\ error
            |service\ unavailable
          |bad\ (?:gateway|request)|no\ such\ file\ or\ directory|unknown\ tool
            |insufficient\ (?:permissions|scope)
          |(?:file|path|resource|page|repository|tool|method|command)\ not\ found
          |(?:invalid|missing|expired)\ (?:or\ \w+\ )?(?:required\ )?
           (?:api[\ _]key|(?:access\ |auth\ )?token|credentials|arguments?|param(?:eter)?s?|input|request)
        )(?:\ ?[:.,!;(-]|\ (?:for|to|by|on|provided)\b|$)
      | (?:the\ )?[\w\ ]{0,30}(?:api[\ _]key|token|credentials)\ (?:environment\ variable\ )?
        (?:is\ |are\ |has\ )?(?:not\ (?:set|configured|found|provided)|missing|invalid|expired
            |required)(?:[:.,!;]|$)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NOTHING_WRONG = re.compile(
    r"(?:error|exception|failed|failure)s?\W+(?:0|none|null|nil|false|no errors?)\s*(?:$|[,;|])|\d+ failed",
    re.I,
)
_STACK_LINE = re.compile(r"\s|Caused by|goroutine |\.\.\. \d+ more|npm (?:ERR!|error)|[{}\]]|\[\.\.\.\]")
_LOG_LINE = re.compile(
    r"\W{0,2}(?:INFO|DEBUG|WARN(?:ING)?|TRACE|NOTICE)\b|\W{0,2}\d{4}-\d\d-\d\d[ T]\d\d:|#{1,6} |```"
)
_FAILED_STATES = frozenset({"error", "fail", "failed", "failure"})
# What an error response is made of. With other keys, the object is a record about something that failed.
_ENVELOPE_KEYS = frozenset(
    """error errors errormessage errorcode errortype errordescription message msg detail details reason code
    status statuscode statustext ok success iserror type title instance data result hint suggestion help
    documentationurl requestid traceid timestamp path url jsonrpc stack traceback retryafter tool""".split()  # noqa: SIM905
)


def failure_in(text: str) -> str | None:
    """The words that show `text` to be an error or a refusal, or None if it is an answer."""
    return _failure_in(text, _MAX_DEPTH)


def failure_in_json(value: Any) -> str | None:
    """The same for an answer that is already parsed."""
    return _failure_in_value(value, _MAX_DEPTH)


def _failure_in(text: str, depth: int) -> str | None:
    text = text.strip()
    if text.startswith(("{", "[")) and len(text) <= _MAX_JSON_CHARS:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            pass
        else:
            return _failure_in_value(value, depth)
    return _failure_in_prose(text)


def _failure_in_prose(text: str) -> str | None:
    first, _, rest = _DECORATION.sub("", text[:_MAX_JSON_CHARS]).replace("’", "'").partition("\n")
    first = first.strip()
    others = [line for line in rest.splitlines() if line.strip() and not _STACK_LINE.match(line)]
    if len(others) >= _MAX_MESSAGE_LINES or any(map(_LOG_LINE.match, others)):
        return None
    if sum(map(len, others)) > _MAX_MESSAGE_CHARS or _NOTHING_WRONG.match(first):
        return None
    if first == "Traceback (most recent call last):":
        return others[-1].strip() if others else first
    if _LABELLED.match(first) or _EXCEPTION.match(first):
        return f"{first} {others[0].strip()}" if first.endswith(":") and others else first
    if len(first) <= _MAX_SENTENCE_CHARS and len(others) <= 2 and _SENTENCE.match(first):
        return first
    return None


def _failure_in_value(value: Any, depth: int) -> str | None:
    if depth == 0:
        return None
    match value:
        case str():
            return _failure_in(value, depth - 1)
        case [{"type": "text", "text": str(text)}] | {"content": [{"type": "text", "text": str(text)}]}:
            declared = isinstance(value, dict) and value.get("isError") is True
            return text if declared else _failure_in(text, depth - 1)
        case dict():
            return _failure_in_object(value, depth)
    return None


def _failure_in_object(value: dict[Any, Any], depth: int) -> str | None:
    fields = {re.sub("[_-]", "", str(key).lower()): item for key, item in value.items()}
    if len(fields) == 1 and fields.keys() <= {"result", "message", "output", "detail"}:
        return _failure_in_value(next(iter(fields.values())), depth - 1)
    if fields.get("ok") is True or fields.get("success") is True:
        return None
    error = fields.get("error") or fields.get("errors") or fields.get("errormessage")
    says_so = fields.get("ok") is False or fields.get("success") is False or fields.get("iserror") is True
    is_envelope = all(key in _ENVELOPE_KEYS or not item for key, item in fields.items())
    is_envelope = is_envelope and not (fields.get("data") or fields.get("result"))
    has_error = bool(error) and (error is True or not isinstance(error, int | float))
    if (says_so and has_error) or (is_envelope and (says_so or has_error or _has_failed_status(fields))):
        return _message(error) or _message(fields) or json.dumps(value, ensure_ascii=False, default=str)
    return None


def _has_failed_status(fields: dict[str, Any]) -> bool:
    codes = [str(fields.get(name)).lower() for name in ("status", "statuscode", "code")]
    is_explained = bool(_message(fields))
    return codes[0] == "error" or (
        is_explained and any(code in _FAILED_STATES or re.fullmatch(r"[45]\d\d", code) for code in codes)
    )


def _message(error: Any) -> str:
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = next(filter(None, map(error.get, ("message", "msg", "detail", "reason", "title"))), "")
    return error if isinstance(error, str) else ""
