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
from vibe_check.mentor.language.offers import QUESTION_TOOL, answers, offered, with_names
from vibe_check.mentor.language.utterance import Utterance

KEPT_PROMPTS = 200
_KEPT_PROMPT_CHARS = 20_000
_KEPT_REPLY_CHARS = 1_500
_LONGEST_WHOLE_NAME = 3
# A verb asks for something only where an order can start: "fix the push notifications" asks for no push.
_ORDER_STARTS = (
    r"(?:^|[,:] |\b(?:and|but|then|please|also|now|just|can|may|let'?s|ahead|ok|okay|yes|yeah|sure|git"
    r"|(?:can|could|would|will) (?:you|we)|(?:you|we) (?:should|must)"
    r"|(?:you|free|ok|okay|fine|time|sure|need|have|want|like|ready|forgot|remember|allowed) to) )\W{0,2}"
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
    closing_message: str = ""
    """The agent's last message, while the user has not answered it."""

    @classmethod
    def of(cls, *prompts: str) -> Self:
        return cls(tuple(Utterance(both_ends(prompt, _KEPT_PROMPT_CHARS)) for prompt in prompts if prompt))

    def after(self, event: Event) -> Self:
        """Only the user can consent, so a subagent's task changes nothing."""
        if event.name == QUESTION_TOOL and event.result and not event.result.failed:
            return self._hearing(*(_answer(*answer) for answer in answers(event.input, event.result.output)))
        if event.agent:
            return self
        if event.type == "prompt" and event.text:
            text = both_ends(event.text, _KEPT_PROMPT_CHARS)
            return self._hearing(
                Utterance(
                    text,
                    offered(self.closing_message),
                    replying_to=both_ends(self.closing_message, _KEPT_REPLY_CHARS),
                )
            )
        if event.type == "stop":
            return replace(self, closing_message=event.text)
        if event.plan and event.plan.stage == "approved":
            approval = Utterance("", "go ahead", is_answer=True)
            return replace(self._hearing(approval), approved_plan=event.plan)
        return self

    def since(self, position: int) -> Iterator[Self]:
        """Each later utterance, as a request of its own."""
        return (type(self)((utterance,)) for utterance in self.said[position + 1 :])

    @property
    def is_unread(self) -> bool:
        """What stands is in a language that has no table, so nothing can be said to go beyond it."""
        return any(utterance.is_unread for utterance in self.standing)

    @property
    def approval_stands(self) -> bool:
        """The user has asked for nothing else since they approved the plan."""
        return any(utterance.is_answer and not utterance.text for utterance in self.standing)

    @property
    def prompts(self) -> list[str]:
        """As the user wrote them, oldest first."""
        return [utterance.text for utterance in self.said if utterance.text]

    @property
    def text(self) -> str:
        """What the user last asked for, as they wrote it. A bare "go on" keeps the words before it."""
        return "\n".join(utterance.text for utterance in self.standing if utterance.text)

    @property
    def wishes(self) -> list[str]:
        """The standing clauses that ask for something, in lower-case English."""
        return [wish for utterance in self.standing for wish in utterance.wishes]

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
        mentions = [_mention(name.lower()) for name in names if name]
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

    def _hearing(self, *said: Utterance) -> Self:
        return replace(self, said=(*self.said, *said)[-KEPT_PROMPTS:], closing_message="")

    @property
    def _refusals(self) -> list[str]:
        return [refusal for utterance in self.standing for refusal in utterance.refusals]

    @cached_property
    def standing(self) -> tuple[Utterance, ...]:
        """The last prompt that said more than "go on", and all that came after it."""
        start = len(self.said) - 1
        while start > 0 and (self.said[start].is_answer or self.said[start].only_agrees):
            start -= 1
        return self.said[max(start, 0) :]


def _answer(question: str, answer: str, description: str) -> Utterance:
    """An option that the user picks says what its description says."""
    text = "\n".join(filter(None, (with_names(answer, question), description)))
    return Utterance(text, offered(question), is_answer=True, replying_to=question)


def _mention(name: str) -> re.Pattern[str]:
    # "prod" also finds "production", but the `a` of `a.ts` must not find "and".
    end = "" if len(name) > _LONGEST_WHOLE_NAME else r"(?![\w-])"
    return re.compile(rf"(?<![a-z0-9]){re.escape(name)}{end}")
