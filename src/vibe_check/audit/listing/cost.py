"""What the whole tool list costs a client."""

import json
from collections.abc import Iterator, Sequence

from vibe_check.audit.findings import Finding, Severity, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.excerpts import counted, excerpt

CHARS_PER_TOKEN = 4
_TOKEN_LIMITS: tuple[tuple[int, Severity], ...] = ((100_000, "error"), (20_000, "warning"), (10_000, "info"))
_TOOL_LIMITS = {"Windsurf": 100, "VS Code": 128}


def check(tools: Sequence[ToolRecord]) -> Iterator[Finding]:
    tokens = sum(map(_tokens, tools))
    if severity := next((severity for limit, severity in _TOKEN_LIMITS if tokens > limit), None):
        largest = max(tools, key=_tokens)
        yield rules.COSTLY_LIST.finding(
            f"about {tokens:,} tokens for {counted(len(tools), 'tool')}; "
            f"the largest is {excerpt(largest.name)}, at {_tokens(largest):,}",
            severity=severity,
        )
    if passed := [f"{client} takes {limit}" for client, limit in _TOOL_LIMITS.items() if len(tools) > limit]:
        yield rules.TOO_MANY_TOOLS.finding(f"{len(tools):,} tools; {' and '.join(passed)}")


def _tokens(tool: ToolRecord) -> int:
    """Output schemas and annotations are not sent to the model."""
    shown = [tool.name, tool.description, tool.input_schema]
    return len(json.dumps(shown, separators=(",", ":"), ensure_ascii=False)) // CHARS_PER_TOKEN
