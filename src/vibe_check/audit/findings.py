"""What every check reports: its rules, its findings, and the tools that it saw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from vibe_check.errors import VibeCheckError

Severity = Literal["error", "warning", "info"]
Confidence = Literal["high", "medium", "low"]
Check = Literal["source", "protocol", "fuzz", "reality"]
Category = Literal["quality", "security"]

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
"""The worst first."""
CHECKS: tuple[Check, ...] = ("source", "protocol", "fuzz", "reality")


class UnreachableError(VibeCheckError):
    """The server could not be started or reached, so nothing was audited."""


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    check: Check
    severity: Severity
    confidence: Confidence
    evidence: str
    """One short line, with secrets masked and control codes removed."""
    repair: str
    category: Category = "quality"
    tool: str | None = None
    file: str | None = None
    line: int | None = None
    request: Mapping[str, Any] | None = None
    """The smallest request that shows it, as `{"method": ..., "params": ...}`."""
    replay: str | None = None
    """A shell command that sends `request` again."""
    cause: str = ""
    """Findings with the same id and cause are shown as one problem."""
    excerpt: str | None = None
    """The source line at `file` and `line`."""
    ignored: str | None = None
    """The reason that the user gave for ignoring it."""


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    check: Check
    severity: Severity
    """The usual severity. A finding may differ when its evidence is weaker or stronger."""
    confidence: Confidence
    title: str
    repair: str
    category: Category = "quality"

    def finding(self, evidence: str, **fields: Any) -> Finding:
        """A finding of this rule. `fields` set any other field of `Finding`, or override the rule's."""
        usual: dict[str, Any] = {
            "check": self.check,
            "severity": self.severity,
            "confidence": self.confidence,
            "repair": self.repair,
            "category": self.category,
        }
        return Finding(id=self.id, evidence=evidence, **usual | fields)


@dataclass(frozen=True, slots=True)
class ToolRecord:
    """A tool as clients see it. None is unknown; what is known to be absent is empty."""

    name: str
    description: str | None = None
    input_schema: Mapping[str, Any] | None = None
    output_schema: Mapping[str, Any] | None = None
    annotations: Mapping[str, Any] | None = None
    file: str | None = None
    line: int | None = None
    called: bool | None = None
    answered: bool | None = None
    """A valid call got a real answer."""
    skipped: str | None = None
    """Why it was not called, or why its calls proved nothing."""
    raced: bool | None = None
    """It was sent several calls at once."""
    read: bool | None = None
    """Its handler was found in the source, and gone through."""
    lost: int | None = None
    """At how many places one of its arguments could not be followed further."""


@dataclass(frozen=True, slots=True)
class Outcome:
    checks: tuple[Check, ...] = ()
    """The checks that ran."""
    tools: tuple[ToolRecord, ...] = ()
    findings: tuple[Finding, ...] = ()
    """At most one for each rule and tool."""
    notes: tuple[str, ...] = ()
    """What was skipped or degraded, one sentence each."""
    unread: tuple[str, ...] = ()
    """The source files and folders that were excluded, skipped or only partly parsed."""
    inconclusive: str | None = None
    """Why the run proved too little, or None if it proved enough."""
    server: str | None = None
    """The name and version that the server gives itself."""
    revision: str | None = None
    """The protocol revision that was spoken."""
    planned: tuple[Mapping[str, Any], ...] = ()
    """The requests that a dry run would have sent."""
    arguments_to_fill: str | None = None
    """A block of TOML for `.vibe-check.toml`, with the arguments that got no real answer."""


@dataclass(frozen=True, slots=True)
class Progress:
    check: Check
    done: int
    total: int
    subject: str = ""
    """The tool or file in hand."""


OnProgress = Callable[[Progress], None]
