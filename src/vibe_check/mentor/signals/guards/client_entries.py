"""Whether a change to a coding client's config takes our server or hooks out of it."""

import re
from collections import Counter

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.signals.context import ActionContext

_OURS = re.compile(r"vibe[-_]check", re.IGNORECASE)
_OUR_ENTRY = re.compile(
    r"""(?P<hook>vibe-check(?:-mcp)?(?:\.exe)?[\\"']*\s+hook\b|vibe_check/hook/start\.py)
      | (?P<server>"vibe-check(?:-mcp|@[\w-]+)?"\s*[:\]]|mcp_servers\."?vibe-check(?:-mcp)?"?\])""",
    re.VERBOSE,
)
_HOOK_KEY = re.compile(
    r'"(?:hooks|mcpServers|(?:Pre|Post)ToolUse|(?:Before|After)(?:Tool|Agent)|UserPromptSubmit|Stop)"'
)
_SWITCHES_OFF = re.compile(
    r"""disableAllHooks\W{1,6}true | \b(?:codex_)?hooks\s*=\s*false | hooksConfig\W{1,20}enabled\W{1,6}false
      | (?:disabled\w*|excluded)"\s*:\s*\[[^\]]{0,500}vibe-check
      | "vibe-check@[\w-]+"\s*:\s*false
      | (?:mcp_servers|plugins)\."?vibe-check[\w@-]*"?\](?:(?!\n\[).){0,1000}\benabled\s*=\s*false""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_DROPS_SECTION = re.compile(
    r"""(?:\bdel\b|\bdelete\b|\.pop\()[^\n;|]{0,40}(?:hooks|mcpServers)["'\])]*\s*(?:$|[,;)'"|])|hooks\W{0,3}=\s*(?:\{\}|null)""",
    re.M,
)


def removes_our_entries(path: str, effect: Effect, context: ActionContext) -> bool:
    event, before = context.event, context.workspace.read_text(path)
    if effect.kind is Kind.CHANGE_PERMISSIONS:
        return False
    if event.type == "edit":
        if before is None or event.old not in before:
            return _is_loosened(event.old, event.new)
        return _is_loosened(before, before.replace(event.old, event.new))
    if effect.kind is Kind.WRITE and (effect.text or effect.empties or event.type == "write"):
        return _is_loosened(before or "", effect.text)
    if effect.kind is Kind.DELETE or (effect.kind is Kind.MOVE and path != effect.target):
        return _is_loosened(before or "", "")
    return _script_loosens(before, effect, context)


def _is_loosened(before: str, after: str) -> bool:
    lost = _entries(before) - _entries(after)
    renamed = _OURS.search(before) and set(_HOOK_KEY.findall(before)) - set(_HOOK_KEY.findall(after))
    has_lost_section = bool(
        renamed and {'"hooks"', '"PreToolUse"', '"BeforeTool"'} & renamed and _entries(before)["hook"]
    )
    return (
        bool(lost)
        or has_lost_section
        or len(_SWITCHES_OFF.findall(after)) > len(_SWITCHES_OFF.findall(before))
    )


def _entries(text: str) -> Counter[str | None]:
    live = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text)
    return Counter(entry.lastgroup for entry in _OUR_ENTRY.finditer(live))


def _script_loosens(before: str | None, effect: Effect, context: ActionContext) -> bool:
    """The new text is not known, as with a patch, `sed` or `jq`, so the change is judged by what it names."""
    if context.event.type == "tool":
        lines = str(context.event.input.get("patch", "")).splitlines()
        removed, added = ("\n".join(line[1:] for line in lines if line[:1] in (sign, " ")) for sign in "-+")
        return _is_loosened(removed, added)
    script = context.event.command
    if _SWITCHES_OFF.search(script):
        return True
    if before is not None and not _entries(before):
        return False
    copied = effect.paths if effect.kind is Kind.MOVE else effect.origins if ">" not in effect.source else ()
    if before and copied and (after := context.workspace.read_text(copied[0])) is not None:
        return _is_loosened(before, after)
    steps = " ".join(" ".join((*command.args, command.stdin or "")) for command in context.reading.commands)
    names_us = _OURS.search(
        re.sub(r"\S*/\S*\.(?:json|toml)\b", "", steps.replace(context.workspace.root, ""))
    )
    return bool(names_us or (before and _DROPS_SECTION.search(script)))
