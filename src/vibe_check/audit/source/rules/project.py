"""What a server's repository should hold besides its code."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from vibe_check.audit.findings import Finding
from vibe_check.audit.source.files import MANIFEST, Tree, repository_above
from vibe_check.audit.source.projects import Project, Projects
from vibe_check.audit.source.resolver.values import known_text
from vibe_check.audit.source.rules import catalogue
from vibe_check.audit.source.syntax import CLASS_BASED, SourceFile
from vibe_check.audit.source.tools.annotated import snake_case
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.excerpts import counted, excerpt

_README = re.compile(r"readme(?:[._-].*)?", re.IGNORECASE)
_LICENCE = re.compile(r"(?:un)?licen[cs]e(?:[._-].*)?|copying(?:\..*)?", re.IGNORECASE)
_TESTS = re.compile(r"tests?|__tests__")
_DOCUMENT = (".md", ".mdx", ".rst", ".adoc")
_NOT_FOR_USERS = re.compile(r"(?:changelog|history|agents|claude|contributing)\b", re.IGNORECASE)
_LINK_TO_TOOL_LIST = re.compile(
    r"\[[^\]]*(?:(?<=\[)tools|(?:available|all|list of|supported) tools|tools? (?:reference|list|catalog))"
    r"[^\]]*\]\(https?:",
    re.IGNORECASE,
)
_DEPRECATED = re.compile(r"\bdeprecated\b", re.IGNORECASE)


def check(
    project: Project, tools: Sequence[Tool], sources: Sequence[SourceFile], tree: Tree, projects: Projects
) -> Iterator[Finding]:
    where = project.folder or "the project"
    file = next(iter(project.manifests), None)
    folders = [each.folder for each in projects.around(posixpath.join(project.folder, "_"))]
    # When part of a repository is audited, what lies above it still counts.
    above = [name for folder in repository_above(tree.root) for name in _names_in(str(folder))]
    nearby = [posixpath.basename(path) for folder in folders for path in projects.files_in[folder]] + above
    readmes = _readmes(project, tools, folders, tree, projects)
    has_licence = any(map(_LICENCE.fullmatch, nearby)) or any(
        re.search(r'^\s*"?license"?\s*[:=.]', text, re.MULTILINE) for text in project.manifests.values()
    )
    has_tests = (
        any(project.holds(path) or posixpath.dirname(path) in folders for path in tree.tests)
        or any(path.startswith(f"{project.folder}.") for path in tree.tests)
        or any(map(_TESTS.fullmatch, above))
        or _is_tested_from_outside(project, tree, projects)
        or any(source.language == "rust" and b"#[cfg(test)]" in source.data for source in sources)
    )
    is_packaged = any(map(MANIFEST.fullmatch, nearby)) or any(
        b"# /// script" in source.data for source in sources
    )
    for is_there, rule, what in (
        (
            readmes or (not project.manifests and any(map(_README.fullmatch, above))),
            catalogue.MISSING_README,
            "README",
        ),
        (has_licence, catalogue.MISSING_LICENCE, "licence"),
        (has_tests, catalogue.MISSING_TESTS, "tests"),
        (is_packaged, catalogue.MISSING_PACKAGING, "package manifest"),
    ):
        if not is_there:
            yield rule.finding(f"no {what} in {excerpt(where)}", file=file)
    if readmes:
        yield from _undocumented(project, tools, readmes, tree, projects)


def _is_tested_from_outside(project: Project, tree: Tree, projects: Projects) -> bool:
    """Another package of the repository has tests, and they or its manifest name this one."""
    name = str(project.parsed("package.json").get("name") or posixpath.basename(project.folder))
    mention = re.compile(rf"""["'>/\\]{re.escape(name)}["'</\\]""")
    owners = dict.fromkeys(filter(lambda it: it.folder, map(projects.of, tree.tests)))
    manifests = (text for owner in owners for text in owner.manifests.values())
    tests = (tree.text(path) for path in tree.tests if os.path.isfile(tree.root / path))
    return bool(name) and any(map(mention.search, chain(manifests, tests)))


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _readmes(
    project: Project, tools: Sequence[Tool], folders: Sequence[str], tree: Tree, projects: Projects
) -> list[str]:
    """The project's own; or else an outer one, if that is about its tools."""
    for folder in folders:
        found = [path for path in projects.files_in[folder] if _README.fullmatch(posixpath.basename(path))]
        if found and (folder == project.folder or _is_about(tools, _words(found, tree))):
            return sorted(found, key=len)
    return []


def _is_about(tools: Sequence[Tool], words: set[str]) -> bool:
    # In Java and C#, a repository's one program is made of projects in folders of their own.
    is_part = tools[0].definition.place.file.language in CLASS_BASED and "mcp" in words
    return is_part or any(_is_mentioned(tool, words) for tool in tools)


def _undocumented(
    project: Project, tools: Sequence[Tool], readmes: list[str], tree: Tree, projects: Projects
) -> Iterator[Finding]:
    words = _words(readmes, tree)
    if all(_is_mentioned(tool, words) for tool in tools):
        return
    links = {
        posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
        for path in readmes
        for link in re.findall(r"\]\(([^)#\s]+)", tree.text(path))
    }
    documents = [
        path
        for path in (*tree.files, *tree.others)
        if path.endswith(_DOCUMENT)
        and not _NOT_FOR_USERS.match(posixpath.basename(path))
        and (path in links or projects.of(path) is project)
    ]
    words |= _words(documents, tree)
    # Docs may leave out a prefix that all the names share.
    prefixes = {"".join(tool.record.name.lower().partition("_")[:2]) for tool in tools}
    if len(prefixes) == 1 and tools[2:]:
        words |= {prefix + word for prefix in prefixes for word in words}
    missing = [
        tool.record
        for tool in tools
        if not _is_mentioned(tool, words) and not _DEPRECATED.search(tool.record.description or "")
    ]
    # The list may be on a site that cannot be read from here.
    is_elsewhere = any(_LINK_TO_TOOL_LIST.search(tree.text(path)) for path in readmes)
    severity = "info" if is_elsewhere else "warning"
    if len(missing) > max(10, 0.8 * len(tools)):
        evidence = f"the docs leave out {len(missing)} of the {counted(len(tools), 'tool')}"
        yield catalogue.UNDOCUMENTED_TOOL.finding(evidence, file=readmes[0], severity=severity)
        return
    for record in missing:
        evidence = f"{excerpt(record.name)} is not in {excerpt(readmes[0])} or the other docs"
        yield catalogue.UNDOCUMENTED_TOOL.finding(
            evidence, tool=record.name, file=record.file, line=record.line, severity=severity
        )


def _words(paths: Sequence[str], tree: Tree) -> set[str]:
    text = "\n".join(map(tree.text, paths)).replace("\\_", "_").lower()
    words = {word.strip("._-") for pattern in (r"[\w.-]+", r"\w+") for word in set(re.findall(pattern, text))}
    # Docs often show a tool as a client does, behind the server's prefix: `mcp__notes__search`.
    prefixed = [word for word in words if word.startswith("mcp") and len(word) < 200]
    return words | {word[at + 1 :] for word in prefixed for at, letter in enumerate(word) if letter in "_-"}


def _is_mentioned(tool: Tool, words: set[str]) -> bool:
    name, written = tool.record.name, tool.definition.name_as_written or ""
    # A C# method's tool has had two spellings, and docs often keep the other one.
    spellings = (name.strip("._-"), known_text(tool.definition.name), written, snake_case(written))
    return any(it and it.lower() in words for it in spellings) or not re.fullmatch(r"[\w.-]+", name)
