"""One audit from start to end: run the checks that a subject allows, and judge what they found."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from vibe_check.audit import changes
from vibe_check.audit.findings import CHECKS, Check, Finding, OnProgress, Outcome
from vibe_check.audit.ignoring import Ignore, Known, apply_baseline, apply_ignores
from vibe_check.audit.live.options import LIVE_CHECKS, LiveOptions, StdioTarget, Target
from vibe_check.audit.merging import NOT_LISTED, merge, one_per_rule_and_tool
from vibe_check.audit.quoting import quote
from vibe_check.audit.report import Report, judge
from vibe_check.audit.signatures import Signature, signature_of
from vibe_check.audit.source.options import SourceOptions
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt


@dataclass(frozen=True, slots=True)
class Subject:
    """A server's source, the running server, or both."""

    path: Path | None = None
    target: Target | None = None
    name: str | None = None

    @property
    def folder(self) -> Path | None:
        return self.path.parent if self.path and self.path.is_file() else self.path

    @property
    def label(self) -> str:
        """Not yet masked. A URL loses its user and its query, which often hold keys."""
        parts = [] if self.path is None else [str(self.path)]
        if isinstance(self.target, StdioTarget):
            parts.append(shlex.join(self.target.command))
        elif self.target is not None:
            url = urlsplit(self.target.url)
            parts.append(f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")
        return " -- ".join(parts)


@dataclass(frozen=True, slots=True)
class AuditOptions:
    checks: Sequence[Check] = CHECKS
    live: LiveOptions = field(default_factory=LiveOptions)
    source: SourceOptions = field(default_factory=SourceOptions)
    ignores: Sequence[Ignore] = ()
    obey_comments: bool = True
    baseline: Sequence[Known] = ()
    earlier_tools: Sequence[Signature] | None = None
    fail_on_breaking_change: bool = False
    fail_under: float | None = None


def run_audit(subject: Subject, options: AuditOptions, on_progress: OnProgress | None = None) -> Report:
    outcome = _run_checks(subject, options, on_progress)
    findings = list(outcome.findings)
    changed = None
    if options.earlier_tools is not None:
        changed = tuple(
            changes.compare(options.earlier_tools, _offered(outcome), all_read=_all_read(outcome))
        )
        if options.fail_on_breaking_change:
            findings += changes.as_findings(changed, "source" if outcome.revision is None else "protocol")
    if subject.path is not None and "source" in outcome.checks:
        findings = _read_in_place(findings, subject.path)
    if not options.obey_comments:
        findings = [replace(finding, ignored=None) for finding in findings]
    findings = one_per_rule_and_tool(apply_ignores(findings, options.ignores), outcome.tools)
    outcome = replace(outcome, findings=tuple(apply_baseline(findings, options.baseline)))
    report = judge(outcome, subject.label, fail_under=options.fail_under, dry_run=options.live.dry_run)
    return replace(
        report, name=subject.name and quote(subject.name, 100), changes=changed, folder=subject.folder
    )


def _run_checks(subject: Subject, options: AuditOptions, on_progress: OnProgress | None) -> Outcome:
    # Imported here, since each half is slow to load and many audits need only one.
    outcomes = []
    if subject.path is not None and "source" in options.checks:
        from vibe_check.audit.source import audit_source

        outcomes.append(audit_source(subject.path, options.source, on_progress))
    live_checks = [check for check in LIVE_CHECKS if check in options.checks]
    if subject.target is not None and live_checks:
        from vibe_check.audit.live import audit_server

        live = replace(options.live, checks=live_checks, name=subject.name)
        outcomes.append(audit_server(subject.target, live, on_progress))
    if not outcomes:
        raise InputError(f"none of the chosen checks applies to {excerpt(subject.label)}")
    return merge(*outcomes) if len(outcomes) == 2 else outcomes[0]


def _offered(outcome: Outcome) -> list[Signature]:
    return [signature_of(tool) for tool in outcome.tools if tool.skipped != NOT_LISTED]


def _all_read(outcome: Outcome) -> bool:
    return True


def _read_in_place(findings: list[Finding], path: Path) -> list[Finding]:
    return findings
