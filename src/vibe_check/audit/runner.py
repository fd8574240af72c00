"""One audit from start to end: run the checks that a subject allows, and judge what they found."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from vibe_check.audit import changes
from vibe_check.audit.findings import CHECKS, Check, OnProgress, Outcome
from vibe_check.audit.gates import apply_gates
from vibe_check.audit.ignoring import Ignore, Known, apply_baseline, apply_ignores
from vibe_check.audit.live.options import LIVE_CHECKS, LiveOptions, StdioTarget, Target
from vibe_check.audit.live.redaction import Redactor
from vibe_check.audit.merging import NOT_LISTED, merge, one_per_rule_and_tool
from vibe_check.audit.quoting import quote
from vibe_check.audit.report import Report, judge
from vibe_check.audit.signatures import signature_of
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt


@dataclass(frozen=True)
class Subject:
    """A server's source, the running server, or both."""

    path: Path | None = None
    target: Target | None = None
    name: str | None = None
    tools_file: Path | None = None
    """A saved `tools/list`, in place of the running server."""

    @property
    def folder(self) -> Path | None:
        return self.path.parent if self.path and self.path.is_file() else self.path

    @property
    def label(self) -> str:
        """A URL loses its user and its query, which often hold keys."""
        parts = [] if self.path is None else [str(self.path)]
        if isinstance(self.target, StdioTarget):
            parts.append(shlex.join(map(self.hide_secrets, self.target.command)))
        elif self.target is not None:
            parts.append(re.sub(r"(?<=//)[^/]*@|[?#].*", "", self.target.url))
        elif self.tools_file is not None:
            parts.append(str(self.tools_file))
        return " -- ".join(parts)

    @property
    def identity(self) -> tuple[str, str]:
        """A folder, and the label that the subject would have if it were named from there."""
        path = self.path and self.path.resolve()
        target, folder = self.target, path and Subject(path).folder
        if isinstance(target, StdioTarget):
            start = Path(target.cwd or "").resolve()
            named = {word: (start / word).resolve() for word in target.command if _is_path(word, start)}
            files = [it for word, it in named.items() if it.is_file() and word != target.command[0]]
            folder = folder or (files[0].parent if files else start)
            words = [_seen_from(folder, named[word]) if word in named else word for word in target.command]
            target = replace(target, command=words)
        relative = Path(_seen_from(folder, path)) if path and folder else None
        if saved := self.tools_file and self.tools_file.resolve():
            folder = folder or saved.parent
            saved = Path(_seen_from(folder, saved))
        return str(folder or ""), Subject(relative, target, tools_file=saved).label

    @cached_property
    def hide_secrets(self) -> Callable[[str], str]:
        """Masks what the user gave the server, should it come back."""
        return str if self.target is None else Redactor(self.target, {}).text


@dataclass(frozen=True, slots=True)
class AuditOptions:
    checks: Sequence[Check] = CHECKS
    live: LiveOptions = field(default_factory=LiveOptions)
    exclude: Sequence[str] = ()
    ignores: Sequence[Ignore] = ()
    obey_comments: bool = True
    baseline: Sequence[Known] = ()
    earlier: changes.Earlier | None = None
    fail_on_breaking_change: bool = False
    fail_under: float | None = None
    gates: Mapping[str, float] = field(default_factory=dict)


def run_audit(subject: Subject, options: AuditOptions, on_progress: OnProgress | None = None) -> Report:
    return conclude(subject, run_checks(subject, options, on_progress), options)


def conclude(subject: Subject, outcome: Outcome, options: AuditOptions) -> Report:
    signatures = tuple(signature_of(tool, subject.hide_secrets) for tool in outcome.tools)
    findings = list(outcome.findings)
    changed = None
    if options.earlier is not None:
        pairs = zip(outcome.tools, signatures, strict=True)
        offered = [signature for tool, signature in pairs if tool.skipped != NOT_LISTED]
        changed = tuple(changes.since(options.earlier, offered, outcome))
        if options.fail_on_breaking_change:
            findings += changes.as_findings(changed, outcome)
    if subject.path is not None and "source" in outcome.checks:
        from vibe_check.audit.source.ignores import ignore_in_place

        findings = ignore_in_place(findings, subject.path)
    if not options.obey_comments:
        findings = [replace(finding, ignored=None) for finding in findings]
    findings = one_per_rule_and_tool(apply_ignores(findings, options.ignores), outcome.tools)
    outcome = replace(
        outcome,
        findings=tuple(apply_baseline(findings, options.baseline)),
        server=outcome.server and subject.hide_secrets(outcome.server),
    )
    report = judge(outcome, subject.label, fail_under=options.fail_under, dry_run=options.live.dry_run)
    return replace(
        apply_gates(report, outcome, options.gates),
        name=subject.name and quote(subject.name, 100),
        signatures=signatures,
        changes=changed,
        folder=subject.folder,
        identity=subject.identity,
    )


def _is_path(word: str, start: Path) -> bool:
    """A bare word such as `serve` is not taken for the folder that happens to have its name."""
    return not {"/", "\\", "."}.isdisjoint(word) and os.path.exists(start / word)


def _seen_from(folder: Path, path: Path) -> str:
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def run_checks(subject: Subject, options: AuditOptions, on_progress: OnProgress | None) -> Outcome:
    # Imported here, since each half is slow to load and many audits need only one.
    outcomes = []
    if subject.path is not None and "source" in options.checks:
        from vibe_check.audit.source import SourceOptions, audit_source

        outcomes.append(audit_source(subject.path, SourceOptions(exclude=options.exclude), on_progress))
    live_checks = [check for check in LIVE_CHECKS if check in options.checks]
    if subject.target is not None and live_checks:
        from vibe_check.audit.live import audit_server

        live = replace(options.live, checks=live_checks, name=subject.name)
        outcomes.append(audit_server(subject.target, live, on_progress))
    elif subject.tools_file is not None and "protocol" in options.checks:
        from vibe_check.audit.live.saved_list import audit_saved_list

        outcomes.append(audit_saved_list(subject.tools_file))
    if not outcomes:
        raise InputError(f"none of the chosen checks applies to {excerpt(subject.label)}")
    return merge(*outcomes) if len(outcomes) == 2 else outcomes[0]
