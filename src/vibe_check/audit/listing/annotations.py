"""Does a tool say whether it changes anything, and can that be believed?"""

import re
from collections.abc import Iterator

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.audit.listing.names import words_of

_DELETES = re.compile(
    "delete|del|remove|rm|rmdir|unlink|drop|destroy|purge|wipe|erase|truncate|clear|reset|prune|flush"
    "|kill|terminate|uninstall|revoke|discard|forget|evict|nuke|cleanup"
)
_READS = re.compile(
    "get|list|read|show|find|search|describe|check|count|view|fetch|query|explain|preview|estimate"
    "|simulate|validate|analy[sz]e|is|can|how"
)
_HARMLESS_AFTER = frozenset({"preview", "dry", "dryrun", "down", "rate", "rates"})


def deleting_word(name: str) -> str | None:
    """`delete` in `bulk_delete` and `find_and_delete`, but not in `get_delete_status`."""
    words = words_of(name)
    is_object = False
    for position, word in enumerate(words):
        if word in ("and", "then", "or"):
            is_object = False
        elif _READS.fullmatch(word):
            # In `search_index_delete` the first word is a noun, so a last `delete` is taken at its word.
            is_object = words[-1] != "delete" or word not in ("search", "list", "query", "view")
        elif _DELETES.fullmatch(word) and not is_object and _HARMLESS_AFTER.isdisjoint(words[position:]):
            return word
    return None


def is_marked_read_only(tool: ToolRecord) -> bool:
    return (tool.annotations or {}).get("readOnlyHint") is True


def contradiction(tool: ToolRecord) -> str | None:
    """Why a tool's claim to be read-only is in doubt."""
    if not is_marked_read_only(tool):
        return None
    if word := deleting_word(tool.name):
        return f'marked read-only, but its name says "{word}"'
    if (tool.annotations or {}).get("destructiveHint") is True:
        return "marked both read-only and destructive"
    return None


def check(tool: ToolRecord, *, is_live: bool) -> Iterator[Finding]:
    if tool.annotations is None:
        return
    if doubt := contradiction(tool):
        yield rules.CONTRADICTORY_ANNOTATIONS.finding(doubt)
    if tool.annotations.keys().isdisjoint({"readOnlyHint", "destructiveHint"}):
        # In source, annotations may yet be added by code that the scan does not follow.
        yield rules.MISSING_ANNOTATIONS.finding(
            "no readOnlyHint or destructiveHint annotation", severity="warning" if is_live else "info"
        )
