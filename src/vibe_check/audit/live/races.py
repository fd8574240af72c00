"""Send calls at once, and compare what comes back with what the same calls give alone."""

import json
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from vibe_check.audit.findings import Rule
from vibe_check.audit.live import answers, rules, wording
from vibe_check.audit.live.calls import Call, Caller, Trial
from vibe_check.audit.live.inputs.own import new_id
from vibe_check.audit.live.marks import Marks, marked
from vibe_check.audit.live.roles import Role
from vibe_check.excerpts import counted, excerpt

_MAX_VARIANTS = 3
_MAX_WITNESSES = 8


class Races:
    def __init__(self, caller: Caller, trials: Sequence[Trial], width: int) -> None:
        self._caller = caller
        self._trials = [trial for trial in trials if trial.answered and not trial.is_spent]
        self._width = width
        self._marks = Marks()

    def check(self) -> None:
        readers = [trial for trial in self._trials if trial.role == Role.READS]
        for trial in readers:
            self._race_reader(trial)
        creators = [trial for trial in self._trials if trial.role == Role.CREATES]
        watched = sum(self._race_creator(trial, readers) for trial in creators)
        raced = sum(trial.raced for trial in self._trials)
        self._caller.ledger.notes.append(
            f"{counted(raced, 'tool')} got {self._width} calls at once. "
            f"Lost updates could be looked for in {watched} of them."
        )

    def _race_reader(self, trial: Trial) -> None:
        variants = {json.dumps(call.arguments, default=str): call.arguments for call in _varied(trial)}
        alone = [self._alone(trial, arguments) for arguments in islice(variants.values(), _MAX_VARIANTS)]
        if not alone or trial.is_spent:
            return
        expected = list(islice(cycle(alone), self._width))
        for call, own in zip(
            self._together(trial, [one.arguments for one in expected]), expected, strict=True
        ):
            if call.is_lost or call.reply.text == own.reply.text:
                continue
            other = next((one for one in alone if one.reply.text == call.reply.text), None)
            if other and self._is_steady(trial, own) and self._is_steady(trial, other):
                self._report_crossed(call, other)
                return
            if not answers.is_failure(trial, own) and self._report_failure(trial, call, own.arguments):
                return

    def _race_creator(self, trial: Trial, readers: Sequence[Trial]) -> bool:
        """Returns whether a lost write would have been seen."""
        first, second = self._marks.next(), self._marks.next()
        if marked(trial, first) is None:
            return False
        before = [self._alone(trial, marked(trial, mark) or {}) for mark in (first, second)]
        if any(answers.is_failure(trial, call) for call in before):
            return False
        witness = self._witness(readers, (first, second))
        marks = [self._marks.next() for _ in range(self._width)]
        calls = dict(
            zip(marks, self._together(trial, [marked(trial, one) or {} for one in marks]), strict=True)
        )
        last = self._marks.next()
        failed = next((call for call in calls.values() if answers.is_failure(trial, call)), None)
        if failed and not failed.is_lost:
            self._report_failure(trial, failed, marked(trial, self._marks.next()) or {})
        made = {mark: call for mark, call in calls.items() if not answers.is_failure(trial, call)}
        self._check_replies(made, before)
        if witness is None or trial.is_spent:
            return False
        self._alone(trial, marked(trial, last) or {})
        shown = self._read(witness)
        # An answer that shows the writes before and after has no page or delay that hides those between.
        if not all(mark in shown for mark in (first, second, last)):
            return False
        if lost := [call for mark, call in made.items() if mark not in shown]:
            evidence = (
                f"{len(made)} calls at once succeeded, and {excerpt(witness.name)} lacks {len(lost)} of them"
            )
            self._report(rules.LOST_UPDATE, lost[0], evidence)
        return True

    def _check_replies(self, made: Mapping[str, Call], alone: Sequence[Call]) -> None:
        for mark, call in made.items():
            others = [made[one] for one in made if one in call.reply.text]
            if len(others) == 1 and mark not in call.reply.text:
                self._report_crossed(call, others[0])
        ids = [new_id(call.tool, call.reply) for call in made.values()]
        are_distinct_alone = len({new_id(call.tool, call.reply) for call in alone} - {None}) == len(alone)
        for handle, call in zip(ids, made.values(), strict=True):
            if are_distinct_alone and handle and ids.count(handle) > 1:
                evidence = (
                    f"{ids.count(handle)} calls at once were all given the id {excerpt(str(handle.value))}"
                )
                self._report(rules.LOST_UPDATE, call, evidence)

    def _witness(self, readers: Sequence[Trial], marks: Sequence[str]) -> Trial | None:
        """A tool that shows both writes, so that the second did not simply replace the first."""
        for reader in readers[:_MAX_WITNESSES]:
            shown = self._read(reader)
            if all(mark in shown for mark in marks):
                return reader
        return None

    def _read(self, reader: Trial) -> str:
        if reader.best is None or reader.is_spent:
            return ""
        return self._alone(reader, reader.best.arguments).reply.text

    def _is_steady(self, trial: Trial, call: Call) -> bool:
        """A tool that tells the time, or throws dice, may give any answer."""
        return all(self._alone(trial, call.arguments).reply.text == call.reply.text for _ in range(3))

    def _report_crossed(self, call: Call, other: Call) -> None:
        sent, answered = (excerpt(json.dumps(one.arguments, default=str), 100) for one in (call, other))
        evidence = f"{call.what}: the call with {sent} got the answer to {answered}"
        self._report(rules.CROSSED_CALLS, call, evidence)

    def _report_failure(self, trial: Trial, call: Call, again: Mapping[str, Any]) -> bool:
        if not answers.is_failure(trial, call) or wording.is_rate_limit(call.reply):
            return False
        if not answers.is_failure(trial, self._alone(trial, again)):
            self._report(rules.FAILS_CONCURRENTLY, call, f"{call.what}: {excerpt(call.reply.summary, 160)}")
        return True

    def _report(self, rule: Rule, call: Call, evidence: str) -> None:
        """With no request to replay, as none shows the fault alone."""
        self._caller.ledger.add(rule.finding(evidence, tool=call.tool))

    def _alone(self, trial: Trial, arguments: Mapping[str, Any]) -> Call:
        return self._caller.call(trial, arguments, "reality", "on a valid call")

    def _together(self, trial: Trial, calls: Sequence[Mapping[str, Any]]) -> list[Call]:
        trial.raced = True
        return self._caller.call_together(trial, calls)


def _varied(trial: Trial) -> list[Call]:
    """The call that was answered, and the others with different replies."""
    by_reply = {call.reply.text: call for call in reversed(trial.valid_calls) if not call.is_lost}
    return [*filter(None, [trial.best]), *by_reply.values()]
