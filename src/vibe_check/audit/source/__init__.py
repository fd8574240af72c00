"""Audit an MCP server's source, without importing or running it."""

from pathlib import Path

from vibe_check.audit.findings import OnProgress, Outcome, Rule
from vibe_check.audit.source.options import SourceOptions

RULES: tuple[Rule, ...] = ()


def audit_source(path: Path, options: SourceOptions, on_progress: OnProgress | None = None) -> Outcome:
    raise NotImplementedError
