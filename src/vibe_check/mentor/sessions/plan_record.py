"""A checked plan as it is stored."""

from typing import Any

from vibe_check.masking import mask_json
from vibe_check.mentor.events import Plan
from vibe_check.mentor.language.words import terms, total_weight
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
    values = {key: getattr(plan, name) for name, key in _KEYS.items()}
    return {
        "type": "plan",
        **{key: mask_json(value) for key, value in values.items() if value not in (None, "", ())},
    }


def is_same_task(stored: StoredEvent, plan: Plan) -> bool:
    """Whether a stored check had this plan's goal, reworded or not. A session id may be reused."""
    body = stored.body
    before = set(terms(body.get("goal") or body.get("userPrompt", "")))
    now = set(terms(plan.goal or plan.user_prompt))
    shared = total_weight(before & now)
    return before == now or (shared > 0 and shared * 2 >= min(total_weight(before), total_weight(now)))


def earlier_check(stored: StoredEvent) -> EarlierCheck:
    verdict = stored.verdict or {}
    signal_ids = tuple(signal["id"] for signal in verdict.get("signals", ()))
    return EarlierCheck(stored.body.get("plan", ""), verdict.get("advice", ""), signal_ids)
