"""What `doctor` shows about the model in the loop."""

from dataclasses import dataclass
from typing import Literal

from vibe_check.errors import VibeCheckError
from vibe_check.excerpts import counted
from vibe_check.mentor.reviewer.options import SWITCH, call_budget, choose_for_loop
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.model_reviews import ModelReviews

_WHAT_IS_SENT = (
    "your last prompts, the checked plan, advisory rules, the ids of earlier notes and, of the latest steps, "
    "commands, file names, tool arguments, the first changed lines and error lines, with secrets masked"
)


@dataclass(frozen=True, slots=True)
class LoopHealth:
    status: Literal["ok", "warn", "fail"]
    detail: str


def describe_loop(settings: Settings, database: Database) -> LoopHealth:
    try:
        budget = call_budget(settings)
        if not budget:
            why = "VIBE_CHECK_MODEL_CALLS is 0" if settings.switch(SWITCH, default=False) else f"see {SWITCH}"
            return LoopHealth("ok", f"off: no hook event is sent to a model ({why})")
        choice = choose_for_loop(settings)
        if choice.target is None:
            return LoopHealth("fail", f"on, but no model can be asked: {choice.reason}")
        if not settings.switch("VIBE_CHECK_RESIDENT", default=True):
            return LoopHealth("warn", "on, but it runs in the resident, which VIBE_CHECK_RESIDENT turns off")
        latest = ModelReviews(database).latest()
    except VibeCheckError as error:
        return LoopHealth("fail", str(error))
    target = choice.target
    recipient = f"{target.name} at {target.base_url}"
    detail = f"on: up to {counted(budget, 'time')} a session, {recipient} is sent {_WHAT_IS_SENT}"
    if latest and latest.failure:
        return LoopHealth("warn", f"{detail}. The last review failed: {latest.failure}")
    return LoopHealth("ok", detail)
