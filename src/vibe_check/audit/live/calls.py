"""Call a tool, and report what is wrong whatever the arguments were: a crash, a hang, a leaked trace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from vibe_check.audit.findings import Check, Finding, Rule, ToolRecord
from vibe_check.audit.live import rules, wording
from vibe_check.audit.live.client.replies import INVALID_PARAMS, Reply
from vibe_check.audit.live.client.session import Session
from vibe_check.audit.live.inputs.valid import ArgumentBuilder
from vibe_check.audit.live.ledger import Ledger
from vibe_check.audit.live.results import missing_fields, tool_result_fault
from vibe_check.audit.live.roles import Role
from vibe_check.excerpts import excerpt

# The last two ask for a client feature, such as elicitation, that an audit does not have.
_PROPER_CODES = (INVALID_PARAMS, -32021, -32042)
_COMPARED = 2_000
_SECONDS_AFTER_A_LOSS = 0.1
_MAX_LOSSES = 3
_MAX_TIMEOUTS = 2


@dataclass(slots=True)
class Trial:
    """One tool, and what its calls have shown so far."""

    tool: ToolRecord
    builder: ArgumentBuilder
    called: bool = False
    answered: bool = False
    best: "Call | None" = None
    """The valid call that got furthest."""
    obstacle: str | None = None
    """Why there is no answer."""
    is_empty: bool = False
    """Its answer is that there is nothing."""
    raced: bool = False
    valid_calls: "list[Call]" = field(default_factory=list)
    losses: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tool.name

    @property
    def role(self) -> Role:
        return self.builder.role

    @property
    def blames_backend(self) -> bool:
        return not self.answered and wording.blames_backend(self.obstacle or "")

    @property
    def is_spent(self) -> bool:
        """Each loss costs a restart or a whole time-out, and by now the fault is known."""
        timeouts = sum(loss in ("timeout", "hung") for loss in self.losses)
        return len(self.losses) >= _MAX_LOSSES or timeouts >= _MAX_TIMEOUTS


@dataclass(frozen=True, slots=True)
class Call:
    tool: str
    arguments: Mapping[str, Any]
    check: Check
    what: str
    """How the arguments were chosen, as in "without the required title"."""
    reply: Reply = field(default_factory=Reply)

    @property
    def request(self) -> dict[str, Any]:
        return {"method": "tools/call", "params": {"name": self.tool, "arguments": self.arguments}}

    @property
    def is_lost(self) -> bool:
        return self.reply.loss in ("died", "hung", "timeout", "dropped")

    @property
    def is_protocol_error(self) -> bool:
        if wording.is_rate_limit(self.reply) or self.reply.status in (401, 403, 413):
            return False
        return self.reply.loss == "http" or (
            self.reply.error is not None and self.reply.code not in _PROPER_CODES
        )

    @property
    def needs_a_user(self) -> bool:
        return self.reply.result.get("resultType") == "input_required"

    @property
    def message(self) -> str:
        """The reply without the values that were sent, to compare with those of other tools."""
        text = self.reply.text[:_COMPARED]
        for value in sorted(map(str, self.arguments.values()), key=len, reverse=True):
            text = text.replace(value, "…") if len(value) > 2 else text
        return wording.cause_of(text, self.tool)

    def finding(self, rule: Rule, evidence: str, **fields: Any) -> Finding:
        return rule.finding(evidence, tool=self.tool, request=self.request, **fields)

    def quoting(self, rule: Rule, said: str, **fields: Any) -> Finding:
        cause = wording.cause_of(said, self.tool)
        return self.finding(rule, f"{excerpt(self.what)}: {excerpt(said, 160)}", cause=cause, **fields)


class Caller:
    def __init__(self, session: Session, ledger: Ledger) -> None:
        self.session = session
        self.ledger = ledger
        self._previous: Call | None = None

    def call(self, trial: Trial, arguments: Mapping[str, Any], check: Check, what: str) -> Call:
        call = self._sent(Call(trial.tool.name, arguments, check, what))
        trial.called = True
        previous = self._previous
        may_repeat = self.session.can_restart and not trial.builder.writes
        if call.reply.loss == "died" and previous and previous.tool != call.tool and may_repeat:
            # A server may die just after its reply to the call before.
            death, call = call.reply.detail, self._sent(call)
            if call.reply.loss != "died":
                late = f"it answered, and then {death}"
                self.ledger.add(
                    previous.quoting(rules.CRASH, late, check=previous.check, confidence="medium")
                )
        self._previous = None if call.is_lost else call
        if call.is_lost:
            trial.losses.append(str(call.reply.loss))
            self.ledger.add(_loss(call, trial))
        elif (
            call.reply.is_result and not call.needs_a_user and (fault := tool_result_fault(call.reply.result))
        ):
            self.ledger.add(
                call.finding(rules.MALFORMED_RESULT, fault, cause=fault, check=self._about_form(call))
            )
        elif self.session.is_stateless and call.reply.is_result:
            self._check_revision(call)
        if not call.reply.is_success and not call.is_lost:
            self.report_trace(call)
        return call

    def call_together(self, trial: Trial, calls: Sequence[Mapping[str, Any]]) -> list[Call]:
        """Send them all before waiting for any, as an agent's client does."""
        what = f"on {len(calls)} calls at once"
        unsent = [Call(trial.name, arguments, "reality", what) for arguments in calls]
        waits = [self.session.begin("tools/call", call.request["params"]) for call in unsent]
        done: list[Call] = []
        for call, wait in zip(unsent, waits, strict=True):
            # A server may take them in turn, so each has the whole time-out, until one uses it up.
            seconds = _SECONDS_AFTER_A_LOSS if any(one.is_lost for one in done) else self.session.timeout
            done.append(replace(call, reply=wait(seconds)))
        self._previous = None
        if lost := next((call for call in done if call.is_lost), None):
            trial.losses.append(str(lost.reply.loss))
            self.ledger.add(_loss(lost, trial))
        return done

    def report_trace(self, call: Call) -> None:
        if frame := wording.stack_frame(call.reply):
            evidence = f"{excerpt(call.what)}: the error has a stack trace ({excerpt(frame, 100)})"
            self.ledger.add(call.finding(rules.STACK_TRACE, evidence, check=call.check))

    def _check_revision(self, call: Call) -> None:
        if missing := missing_fields(call.reply.result, is_cacheable=False):
            fault = f"the result has no {missing}, which {self.session.revision} requires"
            check = self._about_form(call)
            self.ledger.add(
                call.finding(rules.MALFORMED_RESULT, fault, cause=fault, check=check, severity="warning")
            )

    def _about_form(self, call: Call) -> Check:
        return "protocol" if "protocol" in self.ledger.checks else call.check

    def _sent(self, call: Call) -> Call:
        return replace(call, reply=self.session.request("tools/call", call.request["params"]))


def _loss(call: Call, trial: Trial) -> Finding:
    reply = call.reply
    if reply.loss in ("died", "dropped"):
        return call.quoting(rules.CRASH, reply.detail, check=call.check)
    if reply.loss == "hung":
        return call.quoting(rules.HANG, f"{reply.detail}, nor to any other request", check=call.check)
    # The server lives. If the tool has never answered, it may only be slow.
    severity = "error" if trial.answered else "warning"
    return call.quoting(rules.HANG, reply.detail, check=call.check, severity=severity)
