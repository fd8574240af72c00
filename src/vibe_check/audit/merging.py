"""Join the audit of a server's source with the audit of the running server."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vibe_check.audit.findings import SEVERITIES, Finding, Outcome, ToolRecord
from vibe_check.audit.listing import rules as listing

NOT_LISTED = "the running server does not list it"
# The source can only suggest these; the live list shows what clients really get.
_SETTLED_BY_THE_LIST = frozenset(
    rule.id
    for rule in (
        listing.MISSING_DESCRIPTION,
        listing.INDISTINGUISHABLE,
        listing.UNDOCUMENTED_PARAMETER,
        listing.MISSING_ANNOTATIONS,
        listing.DUPLICATE_NAME,
    )
)


def merge(source: Outcome, live: Outcome) -> Outcome:
    origins = _origins(source.tools, live.tools)
    live_names = {(origin.name, origin.file): name for name, origin in origins.items()}
    places = {name: (origin.file, origin.line) for name, origin in origins.items()}

    tools = []
    for tool in live.tools:
        origin = origins.get(tool.name) or ToolRecord(tool.name, read=False)
        tools.append(replace(tool, file=origin.file, line=origin.line, read=origin.read, lost=origin.lost))
    tools += [
        replace(tool, called=False, answered=False, skipped=NOT_LISTED)
        for tool in source.tools
        if (tool.name, tool.file) not in live_names
    ]

    findings = []
    for finding in live.findings:
        file, line = places.get(finding.tool or "", (None, None))
        findings.append(replace(finding, file=file, line=line))
    definitions = Counter(tool.name for tool in source.tools)
    only_definition = {name: live for (name, _), live in live_names.items() if definitions[name] == 1}
    for finding in source.findings:
        name = live_names.get((finding.tool or "", finding.file)) or only_definition.get(finding.tool or "")
        if not (name and "protocol" in live.checks and finding.id in _SETTLED_BY_THE_LIST):
            findings.append(replace(finding, tool=name or finding.tool))

    notes = [*source.notes, *live.notes]
    if unplaced := [tool.name for tool in live.tools if tool.name not in origins]:
        notes.append(f"Listed by the server, but not found in the source: {', '.join(unplaced)}.")
    return replace(
        live,
        checks=(*source.checks, *live.checks),
        tools=tuple(tools),
        findings=tuple(findings),
        notes=tuple(notes),
        unread=source.unread,
    )


def one_per_rule_and_tool(findings: Iterable[Finding], tools: Sequence[ToolRecord]) -> list[Finding]:
    """The worst first. Where a rule is broken outside any tool, each place counts."""
    namesakes = Counter(tool.name for tool in tools if tool.file)
    kept: dict[object, Finding] = {}
    for finding in sorted(findings, key=_weight):
        if finding.tool is None:
            place: object = (finding.file, finding.line)
        else:
            place = finding.file if namesakes[finding.tool] > 1 else None
        kept.setdefault((finding.id, finding.tool, place), finding)
    return list(kept.values())


def _weight(finding: Finding) -> tuple[object, ...]:
    return (
        finding.ignored is not None,
        SEVERITIES.index(finding.severity),
        finding.category != "security",
        ("high", "medium", "low").index(finding.confidence),
        finding.id,
        # What was seen to happen is better evidence than what was read.
        finding.check == "source",
        finding.file or "",
        finding.line or 0,
        finding.tool or "",
    )


def _origins(defined: Sequence[ToolRecord], listed: Sequence[ToolRecord]) -> dict[str, ToolRecord]:
    """The definition of each listed tool, by its listed name."""
    names = {tool.name for tool in listed}
    by_name: dict[str, list[ToolRecord]] = defaultdict(list)
    for tool in defined:
        by_name[tool.name].append(tool)
    matches_in_file = Counter(tool.file for tool in defined if tool.name in names)
    origins = {}
    for tool in listed:
        candidates = by_name.get(tool.name) or _before_prefixing(tool.name, by_name, names)
        if candidates:
            origins[tool.name] = max(
                candidates, key=lambda it: (it.description == tool.description, matches_in_file[it.file])
            )
    return origins


def _before_prefixing(name: str, by_name: dict[str, list[ToolRecord]], listed: set[str]) -> list[ToolRecord]:
    """A server may put a prefix, known only at run time, before the names in its source."""
    endings = (name[index + 1 :] for index, char in enumerate(name[:200]) if char in "_-./")
    return next((by_name[ending] for ending in endings if ending in by_name and ending not in listed), [])
