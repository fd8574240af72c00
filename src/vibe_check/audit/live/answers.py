"""Is a successful reply to a valid call a real answer?"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing.annotations import is_marked_read_only
from vibe_check.audit.listing.cost import CHARS_PER_TOKEN
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.listing.schema_tree import list_at, walk
from vibe_check.audit.live import rules, wording
from vibe_check.audit.live.calls import Call, Trial
from vibe_check.audit.live.inputs.valid import FAILURE_WORDS
from vibe_check.audit.live.inputs.validation import Checker, UndecidableError
from vibe_check.audit.live.options import LiveOptions
from vibe_check.audit.live.roles import Role
from vibe_check.excerpts import excerpt

_SHOWS_ERRORS = frozenset(
    {"log", "logs", "errors", "exception", "exceptions", "traceback", "stacktrace", "stderr", "diagnostics"}
)
_LISTS = frozenset({"list", "search", "find", "ls", "glob", "grep"})
_CHECKS = frozenset(
    {"check", "validate", "verify", "lint", "test", "exists", "is", "has", "status", "health"}
)
_NOTHING = ("", "null", "None")


def hollowness(trial: Trial, call: Call) -> Finding | None:
    """The finding that makes a reply no answer at all: an error, a placeholder or nothing."""
    text = call.reply.text
    failure = failure_in_reply(trial.tool, call)
    is_blank = _is_blank(call)
    if not failure and _is_a_bare_object(trial, call):
        return call.quoting(rules.EMPTY_ANSWER, 'the answer is "{}"', severity="info")
    if not (failure or is_blank or wording.is_placeholder(text)) or _is_what_the_disk_holds(call):
        return None
    if failure:
        return (
            None
            if _was_asked_for_an_error(trial.tool, call, failure)
            else error_as_success(trial, call, failure)
        )
    if not is_blank:
        is_requested = text.strip()[:5].lower() in f"{trial.tool.name} {json.dumps(call.arguments)}".lower()
        return None if is_requested else call.quoting(rules.PLACEHOLDER, f'the answer is "{text}"')
    is_list = not call.reply.blocks and _lists(trial)
    said = f'the answer is "{text.strip()}"' if call.reply.blocks else "the result has no content"
    return call.quoting(
        rules.EMPTY_ANSWER, said, severity="info" if is_list or trial.builder.writes else "warning"
    )


def is_real(trial: Trial, call: Call) -> bool:
    return call.reply.is_success and not call.needs_a_user and hollowness(trial, call) is None


def is_failure(trial: Trial, call: Call) -> bool:
    """An empty answer is neither this nor real."""
    return not call.reply.is_success or call.needs_a_user or bool(failure_in_reply(trial.tool, call))


def is_terse_but_true(trial: Trial) -> bool:
    """SDKs send an empty list as no content at all, and a write need not say anything."""
    return _lists(trial) or (trial.builder.writes and trial.role != Role.READS)


def says_there_is_nothing(call: Call) -> bool:
    return _is_blank(call) or wording.is_an_empty_list(call.reply.text)


def excused_complaint(tool: ToolRecord, call: Call) -> str | None:
    """A "not found" that passes for an answer only because this tool searches or checks."""
    return None if failure_in_reply(tool, call) else wording.complaint(call.reply, call.arguments)


def failure_in_reply(tool: ToolRecord, call: Call) -> str | None:
    if failure := wording.failure_sent_as_success(call.reply):
        return failure
    # What a write tool says is its own account, and no document that it quotes.
    if call.reply.text.startswith("Failed to ") and not is_marked_read_only(tool):
        return call.reply.text.partition("\n")[0]
    # For a tool that searches or checks, "not found" and "invalid" are answers.
    complaint = wording.complaint(call.reply, call.arguments)
    is_an_answer = not (_LISTS | _CHECKS).isdisjoint(words_of(tool.name))
    return None if complaint and is_an_answer and not wording.blames_backend(complaint) else complaint


def error_as_success(trial: Trial, call: Call, failure: str) -> Finding:
    # A tool that declares an error field has at least told its clients where to look.
    is_declared = (
        '"error"' in json.dumps(trial.tool.output_schema) and "structuredContent" in call.reply.result
    )
    is_plain = wording.failure_sent_as_success(call.reply) is not None
    return call.quoting(
        rules.ERROR_AS_SUCCESS,
        f'"{excerpt(failure, 140)}", with isError unset',
        check=call.check,
        severity="error" if is_plain and not is_declared else "warning",
        confidence="high" if is_plain else "medium",
    )


def flaws(tool: ToolRecord, call: Call, options: LiveOptions) -> Iterator[Finding]:
    """What is wrong with a successful reply, even one that answers."""
    structured = call.reply.result.get("structuredContent")
    if tool.output_schema and structured is None:
        yield call.finding(
            rules.MISSING_STRUCTURED, "outputSchema is declared, but structuredContent is absent"
        )
    elif tool.output_schema:
        with suppress(UndecidableError):
            if fault := Checker(tool.output_schema).fault(structured):
                yield call.finding(
                    rules.INVALID_STRUCTURED, _shortened(fault), cause=wording.cause_of(fault, "")
                )
    # A client shows the model one or the other, and an image is not counted as text.
    embedded = [block["resource"] for block in call.reply.blocks if isinstance(block.get("resource"), dict)]
    size = len(call.reply.text) + sum(len(str(resource.get("text", ""))) for resource in embedded)
    tokens = max(size, len(json.dumps(structured, ensure_ascii=False))) // CHARS_PER_TOKEN
    if tokens > options.large_tokens:
        yield call.finding(rules.LARGE_ANSWER, f"{call.what}: about {tokens:,} tokens")
    if call.reply.seconds > options.slow_seconds:
        says_so = any(word in f"{tool.description}".lower() for word in ("long running", "long-running"))
        evidence = f"{call.what}: over {options.slow_seconds:g} s"
        yield call.finding(rules.SLOW_ANSWER, evidence, severity="info" if says_so else "warning")


def _shortened(fault: str) -> str:
    """A validator's message starts with the whole value, and ends with what is wrong."""
    return (
        excerpt(fault, 160)
        if len(fault) <= 160
        else f"{excerpt(fault, 80)} {excerpt(fault[-2000:], 2000)[-70:]}"
    )


def _lists(trial: Trial) -> bool:
    return not _LISTS.isdisjoint(words_of(trial.name))


def _is_a_bare_object(trial: Trial, call: Call) -> bool:
    """It may be true, and it is also what JavaScript makes of an error. So it is no fault, and no proof."""
    is_bare = [block.get("text") for block in call.reply.blocks] == ["{}"]
    return is_bare and not is_terse_but_true(trial) and not _is_what_the_disk_holds(call)


def _is_blank(call: Call) -> bool:
    if any(block.get("type") != "text" for block in call.reply.blocks):
        return False
    structured = call.reply.result.get("structuredContent")
    values = structured.values() if isinstance(structured, dict) else [structured]
    return call.reply.text.strip() in _NOTHING and all(str(value).strip() in _NOTHING for value in values)


def _was_asked_for_an_error(tool: ToolRecord, call: Call, failure: str) -> bool:
    choices = {str(choice) for _, node in walk(tool.input_schema or {}) for choice in list_at(node, "enum")}
    if any(value in choices and FAILURE_WORDS.search(value) for value in _strings(call.arguments)):
        return True
    words = words_of(tool.name)
    is_about_errors = not _SHOWS_ERRORS.isdisjoint(words) or words[-2:] == ["last", "error"]
    return is_about_errors and not failure.lower().startswith(("failed to", "unable to", "could not"))


def _is_what_the_disk_holds(call: Call) -> bool:
    """A file may be empty, or hold an error message. Reading it out is then the right answer."""
    start = call.reply.text.strip()[:60]
    for path in _strings(call.arguments):
        with suppress(OSError, ValueError):
            if os.path.isfile(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    if file.read(4096).strip()[:60] == start:
                        return True
            elif not start and os.path.isdir(path) and not os.listdir(path):
                return True
    return False


def _strings(arguments: Any) -> list[str]:
    return [value for value in arguments.values() if isinstance(value, str)]
