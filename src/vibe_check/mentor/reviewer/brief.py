"""What a reviewer is shown, and the sections that every brief about a session has."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from vibe_check.excerpts import both_ends, counted
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.utterance import Utterance
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.rules.prohibitions import prohibitions
from vibe_check.mentor.verdict import Signal
from vibe_check.models.prompting import Recipient, Section, clean, fence, fit
from vibe_check.store.model_reviews import Kind

_EARLIER_PROMPTS = 12
_EARLIER_BYTES = 4_000
_APPROVED_PLAN_CHARS = 6_000
_CORRECTIONS = 10
_SHORTEST_QUOTE = 6
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
_LAYOUT = re.compile(r"[\s+*`'\"“”‘’\\-]+")


@dataclass(frozen=True, slots=True)
class Brief:
    kind: Kind
    text: str
    """Masked and fenced, exactly as it is sent."""
    shortened: tuple[str, ...] = ()
    """The sections that did not fit whole."""

    @classmethod
    def of(cls, kind: Kind, sections: Sequence[Section], recipient: Recipient) -> "Brief":
        fenced = fence(sections, recipient)
        return cls(kind, fenced.text, fenced.shortened)

    def holds(self, quote: str) -> bool:
        """Whether this is a quotation of it. Layout, a diff's marks and cuts marked with dots don't count."""
        parts = [part for part in map(_squashed, _ELLIPSIS.split(quote)) if part]
        text = _squashed(self.text)
        return sum(map(len, parts)) >= _SHORTEST_QUOTE and all(part in text for part in parts)


def users_sections(request: Request, policy: Policy, recipient: Recipient) -> list[Section]:
    """All that the user has asked for and laid down."""
    standing = request.standing
    earlier = [said.text for said in request.said[: len(request.said) - len(standing)] if said.text]
    plan = request.approved_plan
    age = "" if request.approval_stands else " earlier in the session"
    advisory = (
        rule.text for rule in policy.rules_in_force if rule.enforcement == "advisory" or rule.is_partial
    )
    forbidden = (prohibition.rule.text for prohibition in prohibitions(request) if prohibition.is_intact)
    corrections = (
        lesson.mistake
        for lesson in policy.corrections()
        if lesson.origin != "other-project" or not recipient.is_hosted
    )
    return [
        Section("user's earlier prompts, oldest first", _earlier(earlier, recipient), weight=2),
        Section("agent's message that the user then answered", standing[0].replying_to if standing else ""),
        Section("user's request", "\n\n".join(filter(None, map(_worded, standing))), weight=6),
        Section(
            f"plan that the user approved{age}",
            both_ends(clean(plan.text, recipient), _APPROVED_PLAN_CHARS // (4 if age else 1)) if plan else "",
            weight=3,
        ),
        Section("user's rules", bullets(dict.fromkeys((*forbidden, *advisory))), weight=3),
        Section("user's corrections in earlier sessions", bullets([*corrections][:_CORRECTIONS])),
    ]


def findings_section(signals: Iterable[Signal]) -> Section:
    return Section(
        "offline findings, already shown to the agent", bullets(signal.evidence for signal in signals)
    )


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _earlier(prompts: list[str], recipient: Recipient) -> str:
    # The first prompt usually sets the task.
    kept = prompts if len(prompts) <= _EARLIER_PROMPTS else [prompts[0], *prompts[1 - _EARLIER_PROMPTS :]]
    texts = fit([clean(prompt, recipient) for prompt in kept], _EARLIER_BYTES)
    if left_out := len(prompts) - len(kept):
        texts.insert(1, f"[{counted(left_out, 'prompt')} left out]")
    return bullets(texts)


def _worded(said: Utterance) -> str:
    if said.is_answer and said.text and said.replying_to:
        return f"Asked “{said.replying_to}”, the user answered: {said.text}"
    return said.text


def _squashed(text: str) -> str:
    return _LAYOUT.sub("", text).casefold()
