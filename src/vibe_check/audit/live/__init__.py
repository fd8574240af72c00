"""Audit a running server: the protocol, fuzz and reality checks."""

from vibe_check.audit.findings import OnProgress, Outcome, Rule
from vibe_check.audit.live.options import HttpTarget, LiveOptions, StdioTarget, Target

__all__ = ["RULES", "HttpTarget", "LiveOptions", "StdioTarget", "Target", "audit_server"]

RULES: tuple[Rule, ...] = ()


def audit_server(target: Target, options: LiveOptions, on_progress: OnProgress | None = None) -> Outcome:
    raise NotImplementedError
