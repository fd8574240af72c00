"""What changed in a server's tools since an earlier report. What either side left unknown is no change."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from vibe_check.audit.findings import Finding, Outcome, Rule
from vibe_check.audit.live.rules import BROKEN_LIST
from vibe_check.audit.signatures import Parameter, Signature
from vibe_check.excerpts import excerpt

_NUMBER = re.compile(r"\b\d+\b")

BREAKING_CHANGE = Rule(
    "breaking-change",
    "protocol",
    "error",
    "high",
    "A call that used to be valid no longer is",
    "Keep accepting the old form, or release a new major version and save a new report to compare against.",
)


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    breaking: bool
    tool: str
    parameter: str | None
    detail: str


@dataclass(frozen=True, slots=True)
class Earlier:
    """What is compared of an earlier report."""

    tools: Sequence[Signature]
    notes: Sequence[str] = ()


def since(earlier: Earlier, offered: Sequence[Signature], outcome: Outcome) -> list[Change]:
    counts = Counter(tool.name for tool in earlier.tools) - Counter(tool.name for tool in offered)
    missing = [tool for tool in earlier.tools if tool.name in counts]
    all_read = not any(_may_be_unread(tool, earlier, outcome) for tool in missing)
    return compare(earlier.tools, offered, all_read=all_read)


def compare(before: Sequence[Signature], after: Sequence[Signature], *, all_read: bool) -> list[Change]:
    """The breaking ones first. Without `all_read`, a missing tool may only be out of sight."""
    unmatched: dict[str, list[Signature]] = defaultdict(list)
    for tool in after:
        unmatched[tool.name].append(tool)
    changes: list[Change] = []
    # Servers of one repository may share a name, so tools that stayed in their file are paired first.
    stayed = {(tool.name, tool.file) for tool in after}
    for old in sorted(before, key=lambda tool: (tool.name, tool.file) not in stayed):
        if namesakes := unmatched[old.name]:
            new = next((tool for tool in namesakes if tool.file == old.file), namesakes[0])
            namesakes.remove(new)
            changes += _of_tool(old, new)
        elif all_read:
            changes.append(Change("tool-removed", True, old.name, None, "the tool was removed"))
        else:
            detail = "the tool was not found, but part of the server could not be read"
            changes.append(Change("tool-not-found", False, old.name, None, detail))
    for tools in unmatched.values():
        changes += [Change("tool-added", False, tool.name, None, "the tool is new") for tool in tools]
    return sorted(changes, key=lambda change: (not change.breaking, change.tool, change.parameter or ""))


def as_findings(changes: Iterable[Change], outcome: Outcome) -> list[Finding]:
    details: dict[str, list[str]] = defaultdict(list)
    for change in changes:
        if change.breaking:
            details[change.tool].append(change.detail)
    places = {tool.name: {"file": tool.file, "line": tool.line} for tool in outcome.tools}
    check = "source" if outcome.checks == ("source",) else "protocol"
    return [
        BREAKING_CHANGE.finding(
            excerpt("; ".join(parts), 300), tool=tool, check=check, **places.get(tool, {})
        )
        for tool, parts in details.items()
    ]


def _may_be_unread(missing: Signature, earlier: Earlier, outcome: Outcome) -> bool:
    if outcome.checks != ("source",):
        broken = [finding.request or {} for finding in outcome.findings if finding.id == BROKEN_LIST.id]
        is_cut_short = not outcome.tools and outcome.inconclusive is not None
        return is_cut_short or any(request.get("method") == "tools/list" for request in broken)
    # The notes name all that was not read. A file that was skipped before too cannot have held this tool.
    known = {_NUMBER.sub("", note) for note in earlier.notes}
    return not outcome.tools or any(
        _NUMBER.sub("", note) not in known or (missing.file is not None and missing.file in note)
        for note in outcome.notes
    )


def _of_tool(old: Signature, new: Signature) -> Iterator[Change]:
    if difference := _rewording(old.description, new.description):
        yield Change("description-changed", False, new.name, None, f"the description {difference}")
    was = {parameter.name: parameter for parameter in old.parameters}
    now = {parameter.name: parameter for parameter in new.parameters}
    for name in sorted(was.keys() | now.keys()):
        if name in was and name in now:
            found = list(_of_parameter(was[name], now[name]))
        elif name in was:
            found = [("parameter-removed", True, "was removed")] if _would_list(new, name, was) else []
        elif not _would_list(old, name, now):
            found = []
        elif now[name].required:
            found = [("parameter-added", True, "is new, and required")]
        else:
            found = [("parameter-added", False, "is new")]
        for kind, breaking, detail in found:
            yield Change(kind, breaking, new.name, name, f"`{name}` {detail}")


def _would_list(tool: Signature, name: str, names: Container[str]) -> bool:
    """Whether the parameter's absence is known. What lies inside a missing one is not named again."""
    if name.endswith("[]"):
        return False
    holder = name.rpartition(".")[0]
    if holder not in names:
        return tool.complete
    return any(parameter.name == holder and parameter.complete for parameter in tool.parameters)


def _of_parameter(old: Parameter, new: Parameter) -> Iterator[tuple[str, bool, str]]:
    if (old.required, new.required) == (False, True):
        yield "now-required", True, "is now required"
    elif (old.required, new.required) == (True, False):
        yield "now-optional", False, "is now optional"
    if old.types and new.types and old.types != new.types:
        accepted = {*new.types, "integer"} if "number" in new.types else set(new.types)
        detail = f"was {' or '.join(old.types)}, and is now {' or '.join(new.types)}"
        yield "type-changed", not accepted.issuperset(old.types), detail
    if old.enum is not None and new.enum is not None:
        yield from _of_enum(_spelled(old.enum), _spelled(new.enum))
    if difference := _rewording(old.description, new.description):
        yield "description-changed", False, f"has a description that {difference}"


def _of_enum(old: set[str], new: set[str]) -> Iterator[tuple[str, bool, str]]:
    if new and not old:
        yield "enum-changed", True, f"now takes only {_listed(new)}"
    elif new and old - new:
        yield "enum-changed", True, f"no longer takes {_listed(old - new)}"
    elif new - old:
        yield "enum-changed", False, f"now also takes {_listed(new - old)}"
    elif old and not new:
        yield "enum-changed", False, "is no longer limited to a list of values"


def _rewording(old: str | None, new: str | None) -> str | None:
    if old is None or new is None or old.split() == new.split():
        return None
    old, new = " ".join(old.split()), " ".join(new.split())
    # Start shortly before the first difference, which may lie far into a long text.
    pairs = enumerate(zip_longest(old, new))
    start = old.rfind(" ", 0, max(next(index for index, (was, now) in pairs if was != now) - 30, 0)) + 1
    lead = "…" if start else ""
    return f'was "{lead}{excerpt(old[start:], 100)}", and is now "{lead}{excerpt(new[start:], 160)}"'


def _spelled(values: Iterable[Any]) -> set[str]:
    return {json.dumps(value, sort_keys=True, ensure_ascii=False) for value in values}


def _listed(values: set[str]) -> str:
    return excerpt(", ".join(sorted(values)))
