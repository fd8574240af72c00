"""Rules that read only what a tool says of itself, whether from a live list or from source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vibe_check.audit.findings import Check, Finding, ToolRecord
from vibe_check.audit.listing import annotations, cost, descriptions, names, poison
from vibe_check.audit.listing.rules import RULES

__all__ = ["RULES", "check_listing"]


def check_listing(tools: Sequence[ToolRecord], check: Check, server: str | None = None) -> list[Finding]:
    """At most one finding for each rule and tool. `server` is its key in a client's config, if known."""
    found: dict[tuple[str, str | None], Finding] = {}
    located = [(tool, finding) for tool in tools for finding in _of_one(tool, check, server)]
    located += [*names.duplicates(tools), *descriptions.indistinguishable(tools)]
    for tool, finding in located:
        placed = replace(finding, check=check, tool=tool.name, file=tool.file, line=tool.line)
        found.setdefault((finding.id, tool.name), placed)
    return [*found.values(), *(cost.check(tools) if check != "source" else ())]


def _of_one(tool: ToolRecord, check: Check, server: str | None) -> Iterator[Finding]:
    is_live = check != "source"
    yield from names.check(tool.name, server)
    yield from descriptions.check(tool, is_live=is_live)
    yield from annotations.check(tool, is_live=is_live)
    yield from poison.check_tool(tool)
    if is_live:
        # Only a live list holds the whole schema, and a source scan should not pay for jsonschema's import.
        from vibe_check.audit.listing import schemas

        yield from schemas.check(tool)
