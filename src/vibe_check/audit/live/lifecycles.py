"""Create a thing, read it, delete it, and read it again."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vibe_check.audit.findings import Rule
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.live import answers, rules
from vibe_check.audit.live.calls import Call, Caller, Trial
from vibe_check.audit.live.inputs.fields import subject_of
from vibe_check.audit.live.inputs.own import new_id
from vibe_check.audit.live.inputs.valid import NoValueError
from vibe_check.audit.live.marks import Marks, label_of, marked, replaced
from vibe_check.audit.live.roles import ROLE_OF_VERB, Role
from vibe_check.excerpts import excerpt

_SECONDS_TO_SETTLE = 1.0
# With one of these, a deletion that succeeds may be only a rehearsal.
_SAFETY_CATCHES = frozenset({"confirm", "confirmed", "confirmation", "dry", "dryrun", "preview"})


@dataclass(frozen=True, slots=True)
class Thing:
    """One that was just made, beside the one that the valid calls were aimed at."""

    creator: Trial
    mark: str
    new_id: Any

    def aim(self, trial: Trial, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, with the id or the name of the earlier thing replaced by this one's."""
        kind, aimed = subject_of(self.creator.name), dict(arguments)
        for name, value in arguments.items():
            if name in trial.builder.given:
                continue
            for handle in trial.builder.handles_for(name, kind):
                if handle.key == "id" and self.new_id is not None:
                    aimed[name] = replaced(aimed[name], handle.value, self.new_id)
            if aimed[name] == value and subject_of(trial.name) == kind:
                aimed[name] = replaced(value, label_of(self.creator), self.mark)
        return aimed


class Lifecycles:
    def __init__(self, caller: Caller, trials: Sequence[Trial], *, is_thorough: bool) -> None:
        self._caller = caller
        self._trials = trials
        self._is_thorough = is_thorough
        self._marks = Marks()

    def check(self) -> None:
        followed = [
            deleter.name
            for deleter in self._trials
            if _surely_removes(deleter)
            and any(self._follow(creator, deleter) for creator in self._about(deleter, Role.CREATES))
        ]
        if self._is_thorough:
            self._caller.ledger.notes.append(
                f"Reading after deletion was checked for {excerpt(', '.join(followed))}."
                if followed
                else "--sequential checked nothing: no tools created, showed and deleted one kind of thing."
            )

    def _follow(self, creator: Trial, deleter: Trial) -> bool:
        """Returns whether a thing that could be read was deleted."""
        if not self._about(creator, Role.READS) or not (thing := self._create(creator)):
            return False
        with suppress(NoValueError):
            usual = deleter.builder.build()
            if (aimed := thing.aim(deleter, usual)) == usual:
                return False
            reads = list(self._reads(thing))
            children = list(self._children_of(thing)) if self._is_thorough else []
            if answers.is_failure(deleter, self._call(deleter, aimed)):
                return False
            said = f"after {excerpt(deleter.name)} succeeded"
            self._report_unchanged(reads, rules.READABLE_AFTER_DELETE, f"{said}, the answer is the same")
            self._report_unchanged(children, rules.ORPHAN, f"{said} on its parent, the answer is the same")
            return bool(reads)
        return False

    def _create(self, creator: Trial, parent: Thing | None = None) -> Thing | None:
        mark = self._marks.next()
        if (arguments := marked(creator, mark)) is None or creator.is_spent:
            return None
        aimed = parent.aim(creator, arguments) if parent else arguments
        if parent and aimed == arguments:
            return None
        call = self._call(creator, aimed)
        handle = new_id(creator.name, call.reply)
        return None if answers.is_failure(creator, call) else Thing(creator, mark, handle and handle.value)

    def _children_of(self, parent: Thing) -> Iterator[tuple[Trial, Call]]:
        for creator in self._trials:
            is_another_kind = subject_of(creator.name) != subject_of(parent.creator.name)
            if creator.role == Role.CREATES and is_another_kind and (child := self._create(creator, parent)):
                yield from self._reads(child, parent)

    def _reads(self, thing: Thing, parent: Thing | None = None) -> Iterator[tuple[Trial, Call]]:
        """The calls whose answers show the thing, and do not merely repeat what was asked."""
        for reader in self._about(thing.creator, Role.READS):
            usual = reader.best.arguments if reader.best else {}
            arguments = thing.aim(reader, parent.aim(reader, usual) if parent else usual)
            call = self._call(reader, arguments)
            if not answers.is_real(reader, call) or thing.mark not in call.reply.text:
                continue
            unmade = self._marks.next()
            absent = replaced(arguments, thing.mark, unmade)
            if absent == arguments or self._call(reader, absent).reply.text != call.reply.text.replace(
                thing.mark, unmade
            ):
                yield reader, call

    def _report_unchanged(self, reads: Sequence[tuple[Trial, Call]], rule: Rule, what: str) -> None:
        """An answer that differs may say that the thing is deleted. A store gets a moment to catch up."""
        for reader, before in reads:
            if self._call(reader, before.arguments).reply.text == before.reply.text:
                time.sleep(_SECONDS_TO_SETTLE)
                if self._call(reader, before.arguments).reply.text == before.reply.text:
                    evidence = f"{what}: {excerpt(before.reply.text, 120)}"
                    self._caller.ledger.add(rule.finding(evidence, tool=reader.name))

    def _about(self, trial: Trial, role: Role) -> list[Trial]:
        kind = subject_of(trial.name)
        return [
            one
            for one in self._trials
            if one.role == role
            and one.answered
            and not one.is_spent
            and kind
            and subject_of(one.name) == kind
        ]

    def _call(self, trial: Trial, arguments: Mapping[str, Any]) -> Call:
        return self._caller.call(trial, arguments, "reality", "on a valid call")


def _surely_removes(trial: Trial) -> bool:
    """`clear` and `reset` leave the thing there."""
    has_a_catch = any(_SAFETY_CATCHES.intersection(words_of(name)) for name in trial.builder.parameters)
    verbs = {ROLE_OF_VERB.get(word) for word in words_of(trial.name)}
    return trial.role == Role.DELETES and Role.DELETES in verbs and not has_a_catch
