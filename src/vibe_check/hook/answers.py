"""What a hook has decided to say, and how that is put in a client's dialect."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from vibe_check.clients.base.dialect import Dialect, Notice, Reply
from vibe_check.hook import channel
from vibe_check.mentor.rendering import as_note
from vibe_check.mentor.verdict import Verdict, severity

# Claude Code and Copilot cut longer output.
_MAX_TEXT_CHARS = 9_500


class Action(StrEnum):
    NONE = "none"
    NOTE = "note"
    DENY = "deny"
    ASK = "ask"
    HOLD_STOP = "hold-stop"
    BRIEF = "brief"


@dataclass(frozen=True, slots=True)
class Answer:
    action: Action = Action.NONE
    text: str = ""
    """For the agent."""
    for_user: str = ""

    def packed(self, dialect: Dialect, notice: Notice) -> bytes:
        reply = dialect.tell_user(self._for_agent(dialect, notice), self.for_user)
        return channel.pack_reply(reply.stdout, reply.stderr, reply.exit_code)

    def _for_agent(self, dialect: Dialect, notice: Notice) -> Reply:
        match self.action:
            case Action.NONE:
                return Reply()
            case Action.NOTE:
                return dialect.note(notice, self.text)
            case Action.ASK if notice.can_ask:
                return dialect.ask(notice, self.text)
            case Action.DENY | Action.ASK:
                return dialect.deny(notice, self.text)
            case Action.BRIEF:
                return dialect.hand_brief(notice, self.text)
            case Action.HOLD_STOP:
                return dialect.hold_stop(notice, self.text)


def worded(verdicts: Sequence[Verdict]) -> str:
    gravest_first = sorted(verdicts, key=lambda verdict: -severity(verdict.decision))
    return joined([as_note(verdict) for verdict in gravest_first if verdict.decision != "proceed"])


def joined(texts: Sequence[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))[:_MAX_TEXT_CHARS]


def passed_on(words: str) -> str:
    """For a client that shows its user nothing of a hook's, so that the agent must."""
    return words and f"Vibe Check has this for the user. Pass it on in your next message:\n{words}"
