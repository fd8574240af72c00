"""What passes between `asking` and a wire."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from vibe_check.errors import VibeCheckError

# Thinking spends the cap too.
MAX_OUTPUT_TOKENS = 8_000

FailureKind = Literal["rejected", "unavailable", "unusable"]


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    data: str


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    """With those spent on thinking."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    usage: Usage
    stop: Literal["finished", "refused", "truncated", "aborted"]
    stop_detail: str = ""
    """The provider's own word for it."""


class ModelError(VibeCheckError):
    """No usable answer came.

    `rejected` would fail again with any model, `unavailable` may pass, and `unusable` is this model's fault.
    """

    def __init__(
        self, message: str, kind: FailureKind = "unusable", retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.usage = Usage()
        """What the failed attempts cost."""


Send = Callable[[str, Prompt, dict[str, Any]], Awaitable[Reply]]
"""Takes a model id, a prompt and a JSON schema."""
