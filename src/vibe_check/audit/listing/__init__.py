"""Rules that read only what a tool says of itself, whether from a live list or from source."""

from collections.abc import Sequence

from vibe_check.audit.findings import Check, Finding, Rule, ToolRecord

RULES: tuple[Rule, ...] = ()


def check_listing(tools: Sequence[ToolRecord], check: Check, server: str | None = None) -> list[Finding]:
    raise NotImplementedError
