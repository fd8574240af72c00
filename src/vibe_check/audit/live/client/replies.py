"""What came of one request."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from vibe_check.audit.listing.schema_tree import list_at

METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
UNSUPPORTED_VERSION = -32022

Loss = Literal["died", "hung", "timeout", "dropped", "oversized", "http"]
"""After `timeout` and `dropped` the server still answers others. `http` is a status with no JSON-RPC."""


@dataclass(frozen=True, slots=True)
class Reply:
    message: Mapping[str, Any] | None = None
    loss: Loss | None = None
    detail: str = ""
    """What happened instead of a reply."""
    status: int | None = None
    seconds: float = 0.0

    @property
    def error(self) -> Mapping[str, Any] | None:
        error = (self.message or {}).get("error")
        return error if error is None or isinstance(error, dict) else {"message": error}

    @property
    def code(self) -> Any:
        return (self.error or {}).get("code")

    @property
    def is_result(self) -> bool:
        return self.message is not None and self.error is None

    @property
    def result(self) -> Mapping[str, Any]:
        result = (self.message or {}).get("result")
        return result if isinstance(result, dict) else {}

    @property
    def is_success(self) -> bool:
        return self.is_result and not self.result.get("isError")

    @property
    def blocks(self) -> list[Mapping[str, Any]]:
        return [block for block in list_at(self.result, "content") if isinstance(block, dict)]

    @property
    def text(self) -> str:
        """What an agent would read."""
        if self.error is not None:
            return str(self.error.get("message", ""))
        return self.detail or "\n".join(
            one["text"] for one in self.blocks if isinstance(one.get("text"), str)
        )

    @property
    def summary(self) -> str:
        return f"error {self.code}: {self.text}" if self.error is not None else self.text
