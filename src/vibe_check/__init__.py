"""Vibe Check: a mentor for AI agents. The public API is what `__all__` names."""

__version__ = "0.2.0"
__all__ = [
    "Event",
    "InputError",
    "Mentor",
    "Plan",
    "Result",
    "StoreError",
    "Verdict",
    "VibeCheckError",
    "__version__",
    "check",
]

# Every hook process imports this file, and even `typing` would slow it measurably.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from vibe_check.api import (
        Event,
        InputError,
        Mentor,
        Plan,
        Result,
        StoreError,
        Verdict,
        VibeCheckError,
        check,
    )


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'vibe_check' has no attribute {name!r}")
    from vibe_check import api

    return getattr(api, name)
