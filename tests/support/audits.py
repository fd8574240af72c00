"""Run `vibe-check audit` on a planted server, and make reports without a server."""

import json

from vibe_check.audit.findings import CHECKS, Finding, Outcome, ToolRecord
from vibe_check.audit.report import judge

KEY = "ghp_" + "a1B2" * 9


def audit(cli, server, *flags, **more):
    return cli("audit", *flags, "--", *server.target.command, **more)


def audit_json(cli, server, *flags):
    done = audit(cli, server, "--json", *flags)
    return done.returncode, json.loads(done.stdout)


def finding(rule="accepts-invalid-input", severity="warning", tool="get_note", **fields):
    usual = {"check": "fuzz", "confidence": "high", "evidence": "it was seen", "repair": "Mend it."}
    return Finding(id=rule, severity=severity, tool=tool, **usual | fields)


def called(name="get_note", **fields):
    return ToolRecord(name, **{"called": True, "answered": True, "read": True} | fields)


def report_of(*findings, tools=None, fail_under=None, **fields):
    outcome = Outcome(CHECKS, tuple([called()] if tools is None else tools), findings, **fields)
    return judge(outcome, "server", fail_under=fail_under)
