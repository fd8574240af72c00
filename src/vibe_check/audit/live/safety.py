"""Which tools may be called."""

import difflib
from collections.abc import Sequence
from fnmatch import fnmatchcase

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.listing.annotations import contradiction, deleting_word, is_marked_read_only
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.live.options import LiveOptions
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

_CHANGES = frozenset(
    {"write", "overwrite", "update", "edit", "move", "rename", "set", "save", "replace", "put"}
)


def why_not_called(tool: ToolRecord, options: LiveOptions) -> str | None:
    if _matches(tool.name, options.skip_tools):
        return "left out by --skip-tool"
    if options.tools:
        return None if _matches(tool.name, options.tools) else "not named by --tool"
    if options.include_destructive:
        return None
    if not is_marked_read_only(tool):
        return "not marked read-only"
    return contradiction(tool)


def may_write(tool: ToolRecord) -> bool:
    """Such a tool is never given the names of things that were there before the audit."""
    words = words_of(tool.name)
    if deleting_word(tool.name) or contradiction(tool) or not _CHANGES.isdisjoint(words[:1]):
        return True
    return not is_marked_read_only(tool)


def unmatched_names(tools: Sequence[ToolRecord], options: LiveOptions) -> list[str]:
    """Notes on names that match no tool. Where a slip would change what is called, it is an error."""
    names, notes = [tool.name for tool in tools], []
    groups = {
        "--tool": options.tools,
        "--skip-tool": options.skip_tools,
        "[audit.arguments]": options.arguments,
    }
    for source, patterns in groups.items():
        for pattern in patterns:
            if pattern == "*" or any(_matches(name, [pattern]) for name in names):
                continue
            close = difflib.get_close_matches(pattern, names, n=1)
            message = f"{source}: the server has no tool named {excerpt(pattern)}"
            message += f"; did you mean {excerpt(close[0])}?" if close else "."
            writes = options.include_destructive or options.tools
            if source == "--tool" or (source == "--skip-tool" and writes):
                raise InputError(message)
            notes.append(message)
    return notes


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
