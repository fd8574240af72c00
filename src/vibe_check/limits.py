"""Size limits, set well above real use so that only a runaway caller meets them."""

from vibe_check.errors import InputError

MAX_TEXT_CHARS = 100_000
MAX_PLAN_CHARS = 1_048_576
MAX_LESSON_CHARS = 20_000
MAX_RULE_CHARS = 4_000
MAX_NAME_CHARS = 1_000
MAX_LIST_ITEMS = 200
MAX_RULES = 1_000


def require_within(field: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InputError(f"{field}: {len(text):,} characters is over the limit of {limit:,}")
