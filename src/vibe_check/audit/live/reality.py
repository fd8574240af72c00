"""Make the calls that a user would make, learning real values on the way, and judge the answers."""

import json
import os
from collections.abc import Callable, Collection, Sequence
from typing import Any

from vibe_check.audit.findings import Check, Finding
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.listing.schema_tree import required_of
from vibe_check.audit.live import answers, rules, wording
from vibe_check.audit.live.calls import Call, Caller, Trial
from vibe_check.audit.live.inputs.fields import subject_of
from vibe_check.audit.live.inputs.guesses import ABSENT_IDS, ABSENT_NUMBER
from vibe_check.audit.live.inputs.hosts import names_a_real_host
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.own import OwnThings
from vibe_check.audit.live.inputs.valid import NoValueError
from vibe_check.audit.live.options import LiveOptions
from vibe_check.audit.live.results import tool_result_fault
from vibe_check.audit.live.roles import Role
from vibe_check.excerpts import excerpt
from vibe_check.failure_text import failure_in

_ROUNDS = 3
_ATTEMPTS_A_ROUND = 5
_LONGEST_REFUSAL = 400
_ABSENT = "no-such-thing"
_LEADING = {Role.CREATES: {"create"}, Role.READS: {"list", "search", "find"}}


class Reality:
    """The fuzz check starts from these calls too. It then reports only their crashes and protocol errors."""

    def __init__(self, caller: Caller, options: LiveOptions, seen: KnownValues, own: OwnThings) -> None:
        self._caller = caller
        self._options = options
        self._seen = seen
        self._own = own
        self._check: Check = "reality" if "reality" in options.checks else "fuzz"
        self._sent: dict[str, set[str]] = {}
        self._writes = 0
        self._writes_when_tried: dict[str, int] = {}
        self._finished: set[str] = set()
        self._doubts: dict[str, Finding] = {}

    def run(self, trials: Sequence[Trial], on_tool: Callable[[str], None]) -> None:
        """`trials` are in calling order."""
        try:
            for round_number in range(_ROUNDS):
                for trial in trials:
                    if not round_number:
                        on_tool(trial.name)
                    self._seek_answer(trial)
                self._withdraw_excuses(trials)
                self._look_again(trials)
            if self._check == "reality":
                for trial in trials:
                    self._vary(trial)
                self._withdraw_excuses(trials)
        finally:
            for trial in trials:
                self._settle_doubt(trial)

    def _withdraw_excuses(self, trials: Sequence[Trial]) -> None:
        """Words that are a failure from one tool are no answer from another, even one that searches."""
        for trial in trials:
            if not (trial.answered and trial.best):
                continue
            complaint = answers.excused_complaint(trial.tool, trial.best)
            if complaint and self._caller.ledger.has_reported(rules.ERROR_AS_SUCCESS, trial.best.message):
                trial.answered = False
                self._weigh(trial, trial.best)

    def _look_again(self, trials: Sequence[Trial]) -> None:
        """A list that was read before the writes now shows what they made, and by which ids."""
        for trial in trials:
            if trial.role == Role.READS and trial.answered and trial.best and self._is_outdated(trial):
                call = self._call_once(trial, dict(trial.best.arguments), "on a valid call")
                if call and call.reply.is_success and not self._hollowness(trial, call):
                    self._weigh(trial, call)

    def _is_outdated(self, trial: Trial) -> bool:
        """Whether other tools have written since this was last asked. If so, calls may be repeated."""
        is_outdated = self._writes_when_tried.get(trial.name, self._writes) < self._writes
        self._writes_when_tried[trial.name] = self._writes
        if is_outdated:
            self._sent.pop(trial.name, None)
        return is_outdated

    def _hollowness(self, trial: Trial, call: Call) -> Finding | None:
        complaint = answers.excused_complaint(trial.tool, call)
        if complaint and self._caller.ledger.has_reported(rules.ERROR_AS_SUCCESS, call.message):
            return answers.error_as_success(trial, call, complaint)
        return answers.hollowness(trial, call)

    def _settle_doubt(self, trial: Trial) -> None:
        if doubt := self._doubts.get(trial.tool.name):
            self._caller.ledger.add(doubt)
            if doubt.severity == "info" and answers.is_terse_but_true(trial):
                trial.answered, trial.obstacle, trial.is_empty = True, None, trial.role == Role.READS

    def _seek_answer(self, trial: Trial) -> None:
        name = trial.tool.name
        if not trial.answered and self._is_outdated(trial):
            trial.builder.forget_refusals()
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
        hollow = self._hollowness(trial, call) if is_success else None
        if trial.best is None or is_success:
            trial.best = call
        if is_success and not hollow and not self._is_about_nothing(trial, call):
            trial.answered, trial.obstacle = True, None
            trial.is_empty = trial.role == Role.READS and answers.says_there_is_nothing(call)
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
        has_written = trial.builder.writes and hollow and hollow.id != rules.ERROR_AS_SUCCESS.id
        # A write that succeeded is not repeated for a better answer.
        if is_hopeless or reply.seconds > self._options.slow_seconds or has_written:
            self._finished.add(name)
        if not is_success:
            self._seen.learn_reply(name, call.arguments, reply)
        trial.builder.learn_refusal(call.arguments, message)

    def _is_about_nothing(self, trial: Trial, call: Call) -> bool:
        """A short reply that a guessed id shares with an absent one says "not found", in some words."""
        if trial.role == Role.CREATES or len(call.reply.text) > _LONGEST_REFUSAL:
            return False
        for name, value in call.arguments.items():
            others = ABSENT_IDS if trial.builder.is_a_guessed_id(name, value) else ()
            for other in others:
                if trial.builder.checker.may_accept(changed := {**call.arguments, name: other}):
                    again = self._caller.call(trial, changed, self._check, call.what).reply.text
                    return again.replace(str(other), str(value)) == call.reply.text
        return False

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
            hollow = self._hollowness(trial, call) if call and call.reply.is_success else None
            if call and hollow and hollow.id == rules.ERROR_AS_SUCCESS.id:
                self._report_hollow(call, hollow)

    def _call_once(self, trial: Trial, arguments: dict[str, Any], what: str) -> Call | None:
        key, sent = (
            json.dumps(arguments, sort_keys=True, default=str),
            self._sent.setdefault(trial.name, set()),
        )
        if key in sent or trial.is_spent:
            return None
        sent.add(key)
        call = self._caller.call(trial, arguments, self._check, what)
        trial.valid_calls.append(call)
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
        self._caller.ledger.add(finding, call.message)
        self._caller.report_trace(call)

    def _learn(self, trial: Trial, call: Call) -> None:
        self._seen.learn_reply(trial.tool.name, call.arguments, call.reply)
        self._own.learn(trial.name, call.arguments, call.reply, trial.role)
        self._writes += trial.role != Role.READS


def in_calling_order(trials: Collection[Trial]) -> list[Trial]:
    """What makes a thing comes before what needs it. A parent needs fewer arguments than its child."""
    displaced = {subject_of(trial.name) for trial in trials if trial.role == Role.DISPLACES}
    depths = {
        subject_of(trial.name): len(required_of(trial.builder.root))
        for trial in trials
        if trial.role == Role.CREATES
    }

    def rank(trial: Trial) -> tuple[int, ...]:
        needs = len(required_of(trial.builder.root))
        if trial.role == Role.READS and not needs:
            return (-1,)
        if trial.role >= Role.DISPLACES:
            kind = subject_of(trial.name)
            return (Role.DISPLACES, kind in displaced, -depths.get(kind, needs), trial.role)
        return (trial.role, set(words_of(trial.name)).isdisjoint(_LEADING.get(trial.role, ())), needs)

    return sorted(trials, key=rank)


def _naming_nothing(trial: Trial, best: Call) -> dict[str, Any]:
    """A tool shows how it reports failure only when it fails."""
    arguments = dict(best.arguments)
    for name, value in best.arguments.items():
        if trial.builder.writes and name in trial.builder.given:
            continue
        if isinstance(value, str):
            absent: Any = _absent_beside(value)
        elif type(value) is int and words_of(name)[-1:] == ["id"]:
            absent = ABSENT_NUMBER
        else:
            continue
        changed = arguments | {name: absent}
        if not names_a_real_host(absent, name) and trial.builder.checker.may_accept(changed):
            arguments = changed
    return arguments


def _absent_beside(value: str) -> str:
    if os.path.isabs(value) and (extension := os.path.splitext(value)[1]) and not os.path.isdir(value):
        return os.path.join(os.path.dirname(value), _ABSENT + extension)
    return f"{value.rstrip('/')}/{_ABSENT}" if "/" in value else _ABSENT
