"""Describe a server with planted faults, and audit it."""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vibe_check.audit.findings import Outcome
from vibe_check.audit.live import HttpTarget, LiveOptions, StdioTarget, audit_server

SERVER = Path(__file__).with_name("planted_server.py")
TITLE = {"title": {"type": "string", "description": "A note's title"}}


def text(words, **fields):
    return {"result": {"content": [{"type": "text", "text": words}], **fields}}


def refusal(words="Invalid arguments"):
    return text(words, isError=True)


def rpc_error(code, message):
    return {"error": {"code": code, "message": message}}


def tool(name="get_note", properties=TITLE, *, valid=None, invalid=None, when=None, optional=(), **listed):
    """`valid` and `invalid` are what it does with such arguments; `when` overrides them by a word in them."""
    schema = {"type": "object", "properties": properties}
    schema["required"] = [name for name in properties if name not in optional]
    usual = {"description": f"Does {name}.", "inputSchema": schema, "annotations": {"readOnlyHint": True}}
    return {
        "listed": {"name": name, **usual, **listed},
        "valid": valid or text("Buy milk."),
        "invalid": invalid or refusal(),
        "when": when or {},
    }


@dataclass
class Planted:
    target: StdioTarget | HttpTarget
    journal_path: Path
    outcome: Outcome | None = None

    def journal(self, key):
        lines = (
            self.journal_path.read_text(encoding="utf-8").splitlines() if self.journal_path.exists() else []
        )
        return [entry for entry in map(json.loads, lines) if key in entry]

    def calls(self, name):
        return [entry["arguments"] for entry in self.journal("tool") if entry["tool"] == name]

    @property
    def called(self):
        return {entry["tool"] for entry in self.journal("tool")}

    @property
    def problems(self):
        return {finding.id for finding in self.outcome.findings if finding.severity != "info"}

    def finding(self, rule):
        (finding,) = (finding for finding in self.outcome.findings if finding.id == rule)
        return finding


@contextmanager
def planted(*tools, faults=(), stateless=False, http=False, env=None, argv=(), redirect=None):
    """Its files go in the working directory, which each test has to itself."""
    folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
    setup = {"tools": tools or [tool()], "faults": faults, "stateless": stateless, "http": http}
    setup |= {"journal": str(folder / "journal"), "redirect": redirect}
    (folder / "setup.json").write_text(json.dumps(setup), encoding="utf-8")
    command = [sys.executable, "-S", str(SERVER), str(folder / "setup.json"), *map(str, argv)]
    if not http:
        yield Planted(StdioTarget(command, env or {}), folder / "journal")
        return
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Planted(
                HttpTarget(f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"), folder / "journal"
            )
        finally:
            process.kill()


def audited(*tools, options=None, **setup):
    with planted(*tools, **setup) as server:
        server.outcome = audit_server(server.target, LiveOptions(**options or {}))
    return server
