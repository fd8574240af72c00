"""Make the calls that a user would make, learning real values on the way, and judge the answers."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from vibe_check.audit.findings import Check, Finding
from vibe_check.audit.listing.annotations import deleting_word
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.listing.schema_tree import required_of
from vibe_check.audit.live import answers, rules, wording
from vibe_check.audit.live.calls import Call, Caller, Trial
from vibe_check.audit.live.inputs.guesses import ABSENT_NUMBER
from vibe_check.audit.live.inputs.hosts import names_a_real_host
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.valid import NoValueError
from vibe_check.audit.live.options import LiveOptions
from vibe_check.audit.live.results import tool_result_fault
from vibe_check.excerpts import excerpt
from vibe_check.failure_text import failure_in

_ROUNDS = 3
_ATTEMPTS_A_ROUND = 4
_ABSENT = "no-such-thing"
_FIRST = frozenset({"list", "search", "find", "create", "add", "write"})


class Reality:
    """The fuzz check starts from these calls too. It then reports only their crashes and protocol errors."""

    def __init__(self, caller: Caller, options: LiveOptions, seen: KnownValues, made: KnownValues) -> None:
        self._caller = caller
        self._options = options
        self._seen = seen
        self._made = made
        self._check: Check = "reality" if "reality" in options.checks else "fuzz"
        self._sent: set[str] = set()
        self._finished: set[str] = set()
        self._doubts: dict[str, Finding] = {}

    def run(self, trials: Sequence[Trial], on_tool: Callable[[int, str], None]) -> None:
        ordered = sorted(trials, key=calling_order)
        try:
            for round_number in range(_ROUNDS):
                for position, trial in enumerate(ordered):
                    if not round_number:
                        on_tool(position, trial.tool.name)
                    self._seek_answer(trial)
            if self._check == "reality":
                for trial in ordered:
                    self._vary(trial)
        finally:
            for trial in ordered:
                self._settle_doubt(trial)

    def _settle_doubt(self, trial: Trial) -> None:
        if doubt := self._doubts.get(trial.tool.name):
            self._caller.ledger.add(doubt)
            # An empty list, or a write that says nothing, is terse but true.
            if doubt.severity == "info":
                trial.answered, trial.obstacle = True, None

    def _seek_answer(self, trial: Trial) -> None:
        name = trial.tool.name
        for _ in range(_ATTEMPTS_A_ROUND):
            if trial.answered or name in self._finished:
                return
            try:
                arguments = trial.builder.build()
            except NoValueError as error:
                place = excerpt(str(error))
                trial.obstacle = (
                    trial.obstacle or f"no safe, valid value for {place}; give one in .vibe-check.toml"
                )
                return
            if not (call := self._call_once(trial, arguments, "on a valid call")):
                return
            self._weigh(trial, call)

    def _weigh(self, trial: Trial, call: Call) -> None:
        name, reply = trial.tool.name, call.reply
        is_success = reply.is_success and not call.needs_a_user
        hollow = answers.hollowness(trial, call) if is_success else None
        if trial.best is None or is_success:
            trial.best = call
        if is_success and not hollow:
            trial.answered, trial.obstacle = True, None
            self._doubts.pop(name, None)
            self._learn(trial, call)
            return
        if hollow and hollow.id == rules.EMPTY_ANSWER.id:
            # It stands only if no other arguments get an answer. A malformed result has its own finding.
            if not tool_result_fault(reply.result):
                self._doubts.setdefault(name, hollow)
        elif hollow:
            self._report_hollow(call, hollow)
        message = (reply.text.lstrip()[:1] == "{" and failure_in(reply.text)) or reply.text
        said = "it asks the user for input" if call.needs_a_user else message or "an empty reply"
        trial.obstacle = f"no real answer: {excerpt(said, 240)}"
        is_hopeless = reply.loss or call.needs_a_user or wording.blames_backend(reply.text)
        # A write that succeeded is not repeated for a better answer.
        if is_hopeless or reply.seconds > self._options.slow_seconds or (is_success and trial.builder.writes):
            self._finished.add(name)
        if not is_success:
            self._seen.learn_reply(name, call.arguments, reply)
        trial.builder.learn_refusal(call.arguments, message)

    def _vary(self, trial: Trial) -> None:
        """Two more valid calls: one with the options filled in, and one that ought to fail."""
        best = trial.best
        if best is None or best.is_lost or best.reply.seconds > self._options.slow_seconds:
            return
        if trial.blames_backend:
            return
        variants = {"on a valid call that names nothing real": _naming_nothing(trial, best)}
        if trial.answered and not trial.builder.writes:
            variants["on a valid call with its options"] = trial.builder.with_options(dict(best.arguments))
        for what, arguments in variants.items():
            call = self._call_once(trial, arguments, what)
            hollow = answers.hollowness(trial, call) if call and call.reply.is_success else None
            if call and hollow and hollow.id == rules.ERROR_AS_SUCCESS.id:
                self._report_hollow(call, hollow)

    def _call_once(self, trial: Trial, arguments: dict[str, Any], what: str) -> Call | None:
        key = json.dumps([trial.tool.name, arguments], sort_keys=True, default=str)
        if key in self._sent or trial.is_spent:
            return None
        self._sent.add(key)
        call = self._caller.call(trial, arguments, self._check, what)
        reply, report = call.reply, self._caller.ledger.add
        if call.is_protocol_error:
            report(call.quoting(rules.VALID_CALL_ERROR, reply.summary, check=self._check))
        elif reply.loss == "oversized":
            report(call.quoting(rules.LARGE_ANSWER, reply.detail))
        elif reply.is_success and not call.needs_a_user:
            for finding in answers.flaws(trial.tool, call, self._options):
                report(finding)
        elif reply.result.get("isError") and wording.is_bare_error(reply):
            report(call.quoting(rules.UNEXPLAINED_ERROR, f'the error is only "{reply.text}"'))
        return call

    def _report_hollow(self, call: Call, finding: Finding) -> None:
        self._caller.ledger.add(finding)
        self._caller.report_trace(call)

    def _learn(self, trial: Trial, call: Call) -> None:
        self._seen.learn_reply(trial.tool.name, call.arguments, call.reply)
        self._made.directories = self._seen.directories
        if trial.builder.writes and not {"create", "add", "new"}.isdisjoint(words_of(trial.tool.name)):
            self._made.learn_creation(trial.tool.name, call.reply)


def calling_order(trial: Trial) -> tuple[bool, ...]:
    """First the tools whose answers the others need, and last those that delete."""
    name = trial.tool.name
    return (
        deleting_word(name) is not None,
        trial.builder.writes,
        bool(required_of(trial.builder.root)),
        _FIRST.isdisjoint(words_of(name)),
    )


def _naming_nothing(trial: Trial, best: Call) -> dict[str, Any]:
    """A tool shows how it reports failure only when it fails."""
    arguments = dict(best.arguments)
    for name, value in best.arguments.items():
        if trial.builder.writes and name in trial.builder.given:
            continue
        if isinstance(value, str):
            absent: Any = f"{value.rstrip('/')}/{_ABSENT}" if "/" in value else _ABSENT
        elif type(value) is int and words_of(name)[-1:] == ["id"]:
            absent = ABSENT_NUMBER
        else:
            continue
        changed = arguments | {name: absent}
        if not names_a_real_host(absent, name) and trial.builder.checker.may_accept(changed):
            arguments = changed
    return arguments
