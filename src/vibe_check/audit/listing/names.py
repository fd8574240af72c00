"""Tool names: their words, their form, and clashes between them."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.excerpts import excerpt

_MAX_NAME = 128
_MAX_PREFIXED_NAME = 64
_LONGEST_VS_CODE_PREFIX = 18


def words_of(name: str) -> list[str]:
    """`getHTTPStatus`, `get-http-status` and `get_http_status` have the same words."""
    return [
        word.lower() for word in re.findall(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    ]


def check(name: str, server: str | None) -> Iterator[Finding]:
    if odd := re.search(r"[^A-Za-z0-9_.-]", name):
        yield rules.INVALID_NAME.finding(f"the name contains {odd[0]!a}")
    elif not 0 < len(name) <= _MAX_NAME:
        yield rules.INVALID_NAME.finding(f"the name has {len(name)} characters")
    prefix = len(f"mcp__{server}__") if server else _LONGEST_VS_CODE_PREFIX
    if prefix + len(name) > _MAX_PREFIXED_NAME:
        yield rules.NAME_TOO_LONG.finding(
            f"{len(name)} characters, and {prefix + len(name)} with a client's prefix of {prefix}; "
            "past 64, OpenAI's API rejects a name, and VS Code and Gemini CLI cut it"
        )


def duplicates(tools: Sequence[ToolRecord]) -> Iterator[tuple[ToolRecord, Finding]]:
    seen: dict[str, ToolRecord] = {}
    for tool in tools:
        if first := seen.get(tool.name):
            where = f"also defined at {first.file}:{first.line}" if first.file else "listed more than once"
            yield tool, rules.DUPLICATE_NAME.finding(excerpt(f"{tool.name} is {where}", 200))
        seen.setdefault(tool.name, tool)
