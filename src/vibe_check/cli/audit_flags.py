"""The flags of `vibe-check audit`, and the reading of their values."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from vibe_check.audit.catalogue import why_unknown
from vibe_check.audit.findings import CHECKS, Check
from vibe_check.audit.ignoring import Ignore, parse_ignore
from vibe_check.audit.live.options import HttpTarget, StdioTarget, Target
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt


def _option(name: str, metavar: str, summary: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=summary, show_default=False, **more)


Words = Annotated[list[str] | None, typer.Argument(metavar="[PATH] [-- COMMAND...]", hidden=True)]
Url = Annotated[str | None, _option("--url", "URL", "Audit the server at this HTTP or SSE address.")]
ToolsFile = Annotated[Path | None, _option("--tools-file", "FILE", "Audit a saved reply to tools/list.")]
Only = Annotated[list[str] | None, _option("--only", "CHECKS", "Some of source,protocol,fuzz,reality.")]
Env = Annotated[
    list[str] | None, _option("--env", "NAME[=VALUE]", "A variable for COMMAND; a bare NAME passes yours on.")
]
Header = Annotated[list[str] | None, _option("--header", "NAME=VALUE", "A header for --url.")]
Timeout = Annotated[float, _option("--timeout", "SECONDS", "How long to wait for each reply (15).")]
Tool = Annotated[
    list[str] | None, _option("--tool", "NAME", "Call only this tool, even if it writes. Takes globs.")
]
SkipTool = Annotated[list[str] | None, _option("--skip-tool", "NAME", "Never call this tool. Takes globs.")]
Destructive = Annotated[
    bool, typer.Option("--include-destructive", help="Also call tools that are not marked read-only.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the calls, and make none.")]
Seed = Annotated[int, _option("--seed", "N", "For generated values (0).")]
Slow = Annotated[int, _option("--slow-threshold-ms", "N", "A slower reply is reported (5000).", min=1)]
Bloat = Annotated[int, _option("--bloat-threshold-chars", "N", "A longer reply is reported (100000).", min=4)]
Concurrency = Annotated[
    int, _option("--concurrency", "N", "Also send N calls at once, to find races.", min=0, max=100)
]
Sequential = Annotated[
    bool, typer.Option("--sequential", help="Also delete a parent that the audit made, and read its child.")
]
Replay = Annotated[str | None, _option("--replay", "REQUEST", "Send one JSON request, and print the reply.")]
Exclude = Annotated[list[str] | None, _option("--exclude", "PATTERN", "Leave out source, as in .gitignore.")]
Fix = Annotated[bool, typer.Option("--fix", help="Make the repairs that are certainly safe, then audit.")]
Diff = Annotated[bool, typer.Option("--diff", help="Only print what --fix would change.")]
FailUnder = Annotated[float | None, _option("--fail-under", "SCORE", "Fail below this score, of 100.")]
LeastFast = Annotated[
    float | None, _option("--fail-under-latency", "PERCENT", "Fail if fewer tools answer in time.")
]
LeastSmall = Annotated[
    float | None, _option("--fail-under-response-size", "PERCENT", "Fail if fewer keep to the size limit.")
]
LeastSafe = Annotated[
    float | None, _option("--fail-under-concurrency", "PERCENT", "Fail if fewer withstand --concurrency.")
]
Ignores = Annotated[list[str] | None, _option("--ignore", "RULE[:TOOL]=REASON", "Accept a rule's findings.")]
Baseline = Annotated[Path | None, _option("--baseline", "FILE", "Accept the findings of this JSON report.")]
Isolated = Annotated[
    bool, typer.Option("--isolated", help="Disregard .vibe-check.toml and ignore comments in the source.")
]
DiffAgainst = Annotated[
    Path | None, _option("--diff-against", "FILE", "Name changes since this JSON report.")
]
FailOnBreaking = Annotated[
    bool, typer.Option("--fail-on-breaking-change", help="With --diff-against, fail if callers would break.")
]
Installed = Annotated[bool, typer.Option("--installed", help="Audit the servers in your clients' configs.")]
Servers = Annotated[
    Path | None, _option("--servers", "FILE", "Audit the servers in this list or client config.")
]
Leaderboard = Annotated[Path | None, _option("--leaderboard", "FOLDER", "Write a static page, with badges.")]
JsonFile = Annotated[Path | None, _option("--json-file", "FILE", "Also write the JSON report.")]
Markdown = Annotated[Path | None, _option("--markdown", "FILE", "Also write Markdown; - for stdout.")]
Junit = Annotated[Path | None, _option("--junit", "FILE", "Also write JUnit XML; - for stdout.")]
Sarif = Annotated[Path | None, _option("--sarif", "FILE", "Also write SARIF; - for stdout.")]
Badge = Annotated[Path | None, _option("--badge", "FILE", "Also write an SVG badge; - for stdout.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Show info, ignored findings and every place.")
]
NoColor = Annotated[bool, typer.Option("--no-color", help="Print without colour.")]
NoSave = Annotated[bool, typer.Option("--no-save", help="Keep no copy under $VIBE_CHECK_HOME/audits.")]


def split_words(words: Sequence[str], argv: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The paths and the command. The parser drops the `--` between them, so `argv` has to tell."""
    command = list(argv[argv.index("--") + 1 :]) if "--" in argv else []
    if "--" in argv and not command:
        raise InputError("put the server's command after --")
    named = words[: len(words) - len(command)]
    for word in named:
        if not os.path.exists(word):
            hint = "an address goes after --url" if "://" in word else "a server's command goes after --"
            raise InputError(f"{excerpt(word, 200)!r} does not exist; PATH is source code, and {hint}")
    return [Path(word) for word in named], command


def read_target(
    command: Sequence[str], url: str | None, env: Sequence[str], headers: Sequence[str]
) -> Target | None:
    if command and url is not None:
        raise InputError("pass --url or a command after --, but not both")
    if env and not command:
        raise InputError("--env needs a command after --")
    if headers and url is None:
        raise InputError("--header needs --url")
    if url is not None:
        return HttpTarget(_checked_url(url), dict(map(_header, headers)))
    return StdioTarget(command, dict(map(_variable, env))) if command else None


def read_checks(values: Sequence[str] | None) -> tuple[Check, ...]:
    if not values:
        return CHECKS
    names = [name.strip().lower() for value in values for name in value.split(",")]
    for name in names:
        if name not in CHECKS:
            raise InputError(f"--only: there is no check {excerpt(name, 40)!r}; use {','.join(CHECKS)}")
    return tuple(check for check in CHECKS if check in names)


def read_ignores(values: Sequence[str] | None) -> list[Ignore]:
    ignores = [parse_ignore(*value.partition("=")[::2]) for value in values or ()]
    for ignore in ignores:
        if problem := why_unknown(ignore.id):
            raise InputError(f"--ignore: {problem}")
    return ignores


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError as error:
        raise InputError(f"--url is not a valid address: {excerpt(str(error))}") from error
    raise InputError("--url must start with http:// or https:// and name a host")


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or (not equals and name not in os.environ):
        raise InputError(
            f"--env {excerpt(name, 40)}: write NAME=VALUE, or the name of a variable that is set"
        )
    return name, value if equals else os.environ[name]


def _header(text: str) -> tuple[str, str]:
    """`NAME=VALUE`, or curl's `NAME: VALUE`. An error does not quote it, as it may be a bare key."""
    position = min((text.index(sign) for sign in "=:" if sign in text), default=0)
    name, value = text[:position].strip(), text[position + 1 :].strip()
    if not name or " " in name or not (text.isascii() and text.isprintable()):
        raise InputError("--header must be NAME=VALUE or 'NAME: VALUE', in printable ASCII")
    return name, value
