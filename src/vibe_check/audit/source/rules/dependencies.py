"""An SDK requirement that lets in a major version which the code cannot run on."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.audit.findings import Finding
from vibe_check.audit.source.projects import Project
from vibe_check.audit.source.rules import catalogue
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.excerpts import excerpt

_REMOVED_IN_MCP_2 = re.compile(
    rb"^(?:from|import) mcp\.server\.fastmcp|^from mcp\.server import [^\n#]*FastMCP"
    rb"|^from mcp[\w.]* import [^\n#]*McpError|^[ \t]*@[\w.]+\.(?:list_tools|call_tool)\(",
    re.MULTILINE,
)
_QUOTED_REQUIREMENT = re.compile(r"""["'](mcp(?:\[[\w, ]*\])?\s*(?:[<>=!~(][^"';]*)?)["';]""")
_POETRY_REQUIREMENT = re.compile(r"""^mcp\s*=.*?["'](\*|>=?[^"'<]*)["']""")
_NOT_DEPENDENCIES = re.compile(r"^(?:keywords|name|packages)\s*=\s*(?:\[[^\]]*\]|.*)", re.MULTILINE)
_OPEN_NPM_RANGE = re.compile(
    r'"(?:@modelcontextprotocol/(?:sdk|server)|fastmcp)"\s*:\s*"(?:\*|latest|x|>=?[^"<]*|)"'
)


def check(project: Project, sources: Sequence[SourceFile]) -> Iterator[Finding]:
    for path, text in project.manifests.items():
        if path.endswith("package.json") and (match := _OPEN_NPM_RANGE.search(text)):
            evidence = f"{excerpt(match[0])} takes any later major version"
            line = text.count("\n", 0, match.start()) + 1
            yield catalogue.UNBOUNDED_SDK.finding(
                evidence, file=path, line=line, severity="info", confidence="low"
            )
    requirements = [found for path, text in project.manifests.items() for found in _requirements(path, text)]
    if not requirements or not all(_admits_2(written) for _, _, written in requirements):
        return
    for source in sources:
        if source.language == "python" and (use := _REMOVED_IN_MCP_2.search(source.data)):
            path, line, written = requirements[0]
            used_at = source.data.count(b"\n", 0, use.start()) + 1
            used = excerpt(use[0].decode(errors="replace"), 60)
            evidence = (
                f"{excerpt(written)} admits mcp 2, where `{used}` fails ({excerpt(source.path)}:{used_at})"
            )
            yield catalogue.UNBOUNDED_SDK.finding(evidence, file=path, line=line)
            return


def _requirements(path: str, text: str) -> Iterator[tuple[str, int, str]]:
    text = _NOT_DEPENDENCIES.sub(lambda match: "\n" * match[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), 1):
        line = line.partition("#")[0].strip()
        if path.endswith((".txt", ".cfg")) and re.match(r"mcp\b(?![-.])", line):
            yield path, number, line.rstrip("\\ ")
        elif path.endswith(".toml") and (match := _POETRY_REQUIREMENT.match(line)):
            yield path, number, f"mcp{match[1].strip('*')}"
        elif path.endswith((".toml", ".py")) and (match := _QUOTED_REQUIREMENT.search(line)):
            yield path, number, match[1]


def _admits_2(written: str) -> bool:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return Requirement(written).specifier.contains("2.0.1")
    except InvalidRequirement:
        return False
