"""The user's decisions about what was stopped in a project. Each returns a sentence saying what it did."""

import difflib
import re
from typing import Literal, NamedTuple

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.mentor import handover
from vibe_check.mentor.rules.exemptions import Exemptions
from vibe_check.mentor.rules.project_file import FILE_NAME, load_project_file
from vibe_check.mentor.signals import guards, patterns, rules
from vibe_check.mentor.signals.retired import RETIRED_IDS
from vibe_check.store.database import Database
from vibe_check.store.holds import HeldAction, Holds

_RULE_SUFFIX = re.compile(r"-[0-9a-f]{6}$")


class Exempt(NamedTuple):
    id: str
    source: Literal["user", "file"]
    rule: str = ""


class Overrides:
    def __init__(self, database: Database, project: str) -> None:
        self.project = project
        self._holds = Holds(database)
        self._exemptions = Exemptions(database)

    def held(self, *, with_run: bool = False) -> list[HeldAction]:
        return self._holds.in_project(self.project, with_run=with_run)

    def exempt(self) -> list[Exempt]:
        granted = self._exemptions.granted(self.project)
        from_file = self._exemptions.from_accepted_file(self.project)
        by_user = [Exempt(signal_id, "user", rule) for signal_id, rule in granted.items()]
        return sorted([*by_user, *(Exempt(signal_id, "file") for signal_id in from_file)])

    def waiting_in_file(self) -> list[str]:
        return sorted(
            load_project_file(self.project).exempt - self._exemptions.from_accepted_file(self.project)
        )

    def exemption_for(self, signal_id: str, evidence: str) -> str | None:
        """The id that `allow` takes to exempt a stored signal. A rule has one only while its stop is held."""
        if signal_id in _plain_ids():
            return signal_id
        concerns = (concern for hold in self.held(with_run=True) for concern in hold.concerns)
        return next((concern.id for concern in concerns if concern.evidence == evidence), None)

    def allow(self, given_id: str) -> str:
        if hold := self._holds.get(given_id):
            return self._allow_once(hold)
        signal_id, rule = self._signal_named(given_id)
        self._exemptions.grant(self.project, signal_id, rule)
        subject = (
            f'The rule "{excerpt(rule)}" is no longer enforced' if rule else f"{signal_id} is now exempt"
        )
        return f"{subject} in {self.project}. To take this back: vibe-check allow --withdraw {signal_id}"

    def withdraw(self, given_id: str) -> str:
        if hold := self._holds.get(given_id):
            if self._holds.set_allowed(hold.id, allowed=False):
                return f"Held again: {hold.action}"
            if hold.state != "waiting":
                raise InputError(f"that action has already run: {hold.action}")
        was_granted = self._exemptions.withdraw(self.project, given_id)
        if given_id in self._exemptions.from_accepted_file(self.project):
            raise InputError(
                f"{given_id} is still exempt through {FILE_NAME}; remove it there, "
                "or run `vibe-check allow --withdraw --accept-file`"
            )
        if not was_granted:
            raise InputError(f"{excerpt(given_id, 60)!r} is neither allowed nor exempt in {self.project}")
        return f"{given_id} is checked again in {self.project}."

    def accept_file(self) -> str:
        file = load_project_file(self.project)
        if file.problem:
            raise InputError(f"{file.problem}; nothing was accepted")
        if not file.digest:
            raise InputError(f"there is no {FILE_NAME} in {self.project}")
        for signal_id in sorted(file.exempt):
            if signal_id in rules.SIGNAL_IDS:
                raise InputError(
                    f"{FILE_NAME} exempts {signal_id}, which would lift every rule; name one rule's id"
                )
            if signal_id not in _plain_ids() and _RULE_SUFFIX.sub("", signal_id) not in rules.SIGNAL_IDS:
                raise InputError(
                    f"{FILE_NAME} exempts {excerpt(signal_id, 60)!r}, no signal's id.{_hint(signal_id)}"
                )
        self._exemptions.accept_file(self.project, file.digest)
        exempt = ", ".join(sorted(file.exempt)) or "nothing"
        return f"Accepted {FILE_NAME}, which exempts {exempt}. Any change to it must be accepted again."

    def withdraw_file(self) -> str:
        if not self._exemptions.withdraw_file(self.project):
            raise InputError(f"no {FILE_NAME} has been accepted in {self.project}")
        return f"The exemptions in {FILE_NAME} no longer count."

    def _allow_once(self, hold: HeldAction) -> str:
        if hold.state == "run":
            raise InputError(
                f"that action has already run, and a new try is held under a new id: {hold.action}"
            )
        is_new = self._holds.set_allowed(hold.id, allowed=True)
        allowed = "Allowed" if is_new else "Already allowed"
        return f"{allowed} once, the next time that the agent tries it: {hold.action}"

    def exemptions_offered(self, given_id: str) -> list[str]:
        """The ids that would keep an action like this held one from being held again."""
        hold = self._holds.get(given_id)
        if hold is None:
            return []
        # What is blocked and breaks no rule of the user's is a catastrophe.
        return list(dict.fromkeys(each.id for each in hold.concerns if each.rule or hold.decision != "block"))

    def _signal_named(self, given_id: str) -> tuple[str, str]:
        """The id to exempt, and its rule if it has one."""
        broken = {
            concern.id: concern.rule
            for hold in self.held(with_run=True)
            for concern in hold.concerns
            if concern.rule and given_id in (concern.id, _RULE_SUFFIX.sub("", concern.id))
        }
        if len(broken) == 1:
            return broken.popitem()
        if broken or given_id in rules.SIGNAL_IDS:
            choices = "".join(f"\n  {signal_id}  {excerpt(rule)}" for signal_id, rule in broken.items())
            raise InputError(
                f"{given_id} stands for every rule. Give the id that the stop named, "
                f"or remove the rule with `vibe-check rules remove`.{choices}"
            )
        if given_id not in _plain_ids():
            raise InputError(
                f"{excerpt(given_id, 60)!r} is not the id of a signal, or of an action held in the last day."
                + (_hint(given_id) or " `vibe-check allow` lists what is held.")
            )
        return given_id, ""


def _plain_ids() -> frozenset[str]:
    # Hooks load this module, and should not pay for the plan review.
    from vibe_check.mentor.plans.signals import table as plan_signals

    return (
        guards.SIGNAL_IDS | patterns.SIGNAL_IDS | handover.SIGNAL_IDS | plan_signals.SIGNAL_IDS | RETIRED_IDS
    )


def _hint(given_id: str) -> str:
    close = difflib.get_close_matches(given_id[:100], _plain_ids(), n=1)
    return f" Did you mean {close[0]}?" if close else ""
