"""A checked plan as it is stored."""

from typing import Any

from vibe_check.masking import mask_json
from vibe_check.mentor.events import Plan
from vibe_check.mentor.plans.context import EarlierCheck
from vibe_check.store.events import StoredEvent

_KEYS = {
    "goal": "goal",
    "text": "plan",
    "user_prompt": "userPrompt",
    "progress": "progress",
    "uncertainties": "uncertainties",
    "task_context": "taskContext",
    "phase": "phase",
    "confidence": "confidence",
}


def plan_to_dict(plan: Plan) -> dict[str, Any]:
    given = {
        key: value for name, key in _KEYS.items() if (value := getattr(plan, name)) not in (None, "", ())
    }
    return {"type": "plan", **mask_json(given)}


def earlier_check(stored: StoredEvent) -> EarlierCheck:
    verdict = stored.verdict or {}
    signal_ids = tuple(signal["id"] for signal in verdict.get("signals", ()))
    return EarlierCheck(stored.body.get("plan", ""), verdict.get("advice", ""), signal_ids)
