"""Send invalid calls, and tell a proper refusal from each way of getting it wrong."""

from itertools import islice

from vibe_check.audit.live import answers, rules, wording
from vibe_check.audit.live.calls import Call, Caller, Trial
from vibe_check.audit.live.inputs.invalid import Case, invalid_cases
from vibe_check.audit.live.inputs.validation import UndecidableError
from vibe_check.audit.live.options import LiveOptions
from vibe_check.excerpts import excerpt

MAX_CASES = 80
# Each case that is not refused may reach a backend, and by this many the point is made.
_MAX_UNREFUSED = 16
_MIN_CASES = 3


def fuzz(caller: Caller, trial: Trial, options: LiveOptions) -> str | None:
    """Returns why the tool's cases were cut short, if they were."""
    if (best := trial.best) is None:
        return "there is no valid call to start from"
    if obstacle := _obstacle(trial, best):
        return obstacle
    accepted: list[tuple[Case, Call]] = []
    unrefused, seconds = 0, 0.0
    try:
        cases = invalid_cases(trial.builder, dict(best.arguments), options.seed)
        for number, case in enumerate(islice(cases, MAX_CASES)):
            if unrefused >= _MAX_UNREFUSED:
                break
            if trial.is_spent:
                return "the server kept dying or hanging"
            if seconds > options.slow_seconds and number >= _MIN_CASES:
                return "the calls were slow"
            call = caller.call(trial, case.value, "fuzz", case.description)
            if wording.is_rate_limit(call.reply):
                return "the server limited the rate"
            if call.is_lost:
                continue
            seconds += call.reply.seconds
            if _is_accepted(caller, trial, best, call):
                accepted.append((case, call))
            if unrefused or not case.is_harmless:
                unrefused += _got_past_validation(call, best)
    finally:
        _report_accepted(caller, accepted)
    return None


def _obstacle(trial: Trial, best: Call) -> str | None:
    try:
        if trial.builder.checker.fault(best.arguments):
            return "there is no valid call to start from"
    except UndecidableError:
        return "the schema is too broken to say what is invalid"
    return "the valid call got no reply" if best.is_lost else None


def _got_past_validation(call: Call, best: Call) -> bool:
    return call.reply.is_success or call.reply.summary == best.reply.summary


def _is_accepted(caller: Caller, trial: Trial, best: Call, call: Call) -> bool:
    """Reports the replies that are neither acceptance nor a proper refusal."""
    reply = call.reply
    if call.is_protocol_error:
        # The same error as on the valid call is that call's finding, and says nothing of this input.
        if wording.cause_of(reply.summary, call.tool) != wording.cause_of(best.reply.summary, call.tool):
            caller.ledger.add(call.quoting(rules.BAD_INPUT_ERROR, reply.summary))
        return False
    if not reply.is_success or call.needs_a_user:
        return False
    # A remark about the odd argument may come with the answer.
    if trial.answered and _repeats(reply.text, best.reply.text):
        return True
    failure = answers.failure_in_reply(trial.tool, call)
    if not failure and wording.rejects_input(reply.text) and not wording.rejects_input(best.reply.text):
        failure = reply.text
    if failure:
        caller.ledger.add(answers.error_as_success(trial, call, failure), call.message)
        caller.report_trace(call)
    return not failure


def _repeats(text: str, answer: str) -> bool:
    return text == answer or (bool(answer.strip()) and f"\n{answer}\n" in f"\n{text}\n")


def _report_accepted(caller: Caller, accepted: list[tuple[Case, Call]]) -> None:
    harmful = [(case, call) for case, call in accepted if not case.is_harmless]
    if not accepted:
        return
    case, call = min(harmful or accepted, key=lambda pair: len(str(pair[0].value)))
    evidence = f"succeeded {excerpt(case.description, 160)}"
    if not harmful:
        caller.ledger.add(call.finding(rules.COERCES_INPUT, evidence))
        return
    kinds = sorted({case.kind for case, _ in harmful})
    if len(kinds) > 1:
        evidence += f" (accepted: {', '.join(kinds)})"
    is_unchecked = not {"missing", "type"}.isdisjoint(kinds)
    cause = "types or required arguments are not checked" if is_unchecked else "constraints are not checked"
    caller.ledger.add(call.finding(rules.ACCEPTS_INVALID, evidence, cause=cause))
