"""What the user asked for, allowed and ruled out. Nothing else reads the user's words.

In doubt, the user did not ask: that costs one second look.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from vibe_check.excerpts import both_ends
from vibe_check.mentor.events import Event, Plan
from vibe_check.mentor.language.objects import ends_object, is_object, objects_after
from vibe_check.mentor.language.utterance import Utterance

KEPT_PROMPTS = 200
_KEPT_PROMPT_CHARS = 20_000
# A verb asks for something only where an order can start: "fix the push notifications" asks for no push.
_ORDER_STARTS = (
    r"(?:^|[,:] |\b(?:and|but|then|please|to|also|now|you|just|can|may|let's|ahead|ok|okay|yes|git) )\W{0,2}"
)
_GIVES_COMMAND = re.compile(r"(?:^|\b(?:run|do|use|execute|try|with|please|just|then|and|a):? )[`'\"$ ]*$")


@dataclass(frozen=True)
class Request:
    """The user's words in one session. It never changes: `after` gives the next one.

    `verbs` are alternatives for a regex, in English, such as those of `language.verbs`.
    """

    said: tuple[Utterance, ...] = ()
    """Oldest first."""
    approved_plan: Plan | None = None
    """The last plan that the user approved in the client."""

    @classmethod
    def of(cls, *prompts: str) -> Self:
        return cls(tuple(Utterance(both_ends(prompt, _KEPT_PROMPT_CHARS)) for prompt in prompts if prompt))

    def after(self, event: Event) -> Self:
        """Only the user can consent, so a subagent's task changes nothing."""
        if event.agent:
            return self
        if event.type == "prompt":
            return replace(self, said=(*self.said, *self.of(event.text).said)[-KEPT_PROMPTS:])
        if event.plan and event.plan.stage == "approved":
            return replace(self, approved_plan=event.plan)
        return self

    @property
    def prompts(self) -> list[str]:
        """As the user wrote them, oldest first."""
        return [utterance.text for utterance in self.said]

    @property
    def text(self) -> str:
        """What the user last asked for, as they wrote it. A bare "go on" keeps the words before it."""
        return "\n".join(utterance.text for utterance in self._standing)

    @property
    def wishes(self) -> list[str]:
        """The standing clauses that ask for something, in lower-case English."""
        return [wish for utterance in self._standing for wish in utterance.wishes]

    @property
    def has_exception(self) -> bool:
        return any(refusal.startswith(("except", "other than", "apart from")) for refusal in self._refusals)

    def asks_to(self, verbs: str, names: Iterable[str]) -> bool:
        """One of `verbs` has one of `names` as its whole object. The test for what cannot be undone."""
        objects = list(self.objects_of(verbs))
        return any(is_object(name.lower(), rest) for name in names if name for rest in objects)

    def orders(self, verbs: str, names: Iterable[str] = ()) -> bool:
        """An order starts with one of `verbs` and, if there are `names`, mentions one of them."""
        order = re.compile(rf"{_ORDER_STARTS}(?:{verbs})(?!\w)")
        mentions = [re.compile(rf"(?<![a-z0-9]){re.escape(name.lower())}") for name in names if name]
        return bool(verbs) and any(
            order.search(wish) and (not mentions or any(name.search(wish) for name in mentions))
            for wish in self.wishes
        )

    def wishes_for(self, pattern: re.Pattern[str]) -> bool:
        """`pattern` occurs in something that the user asks for, not in what they rule out or wonder about."""
        return any(map(pattern.search, self.wishes))

    def objects_of(self, verbs: str) -> Iterator[str]:
        """What follows each of `verbs` in the user's wishes."""
        for wish in self.wishes:
            yield from objects_after(verbs, wish)

    def gives_command(self, command: str) -> bool:
        """The user gave this very command."""
        command = " ".join(command.lower().split())
        for wish in self.wishes if " " in command else ():
            before, found, after = wish.partition(command)
            is_whole = (ends_object(after) or after[:1] == "`") and after[:1] != "/"
            if found and is_whole and _GIVES_COMMAND.search(before):
                return True
        return False

    def spares(self, names: Iterable[str]) -> bool:
        """One of these names occurs in what the user ruled out."""
        mentioned = set(re.findall(r"[\w.-]*\w", " ".join(self._refusals)))
        return not mentioned.isdisjoint(name.lower() for name in names)

    @property
    def _refusals(self) -> list[str]:
        return [refusal for utterance in self._standing for refusal in utterance.refusals]

    @cached_property
    def _standing(self) -> tuple[Utterance, ...]:
        start = len(self.said) - 1
        while start > 0 and self.said[start].only_agrees:
            start -= 1
        return self.said[max(start, 0) :]
