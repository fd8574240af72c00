"""One pass over a tree: read its files, find the tools of each project, and apply the rules."""

import gc
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vibe_check.audit.findings import Finding, OnProgress, Progress
from vibe_check.audit.listing import check_listing
from vibe_check.audit.listing.rules import DUPLICATE_NAME
from vibe_check.audit.source import ignores
from vibe_check.audit.source.files import Tree
from vibe_check.audit.source.flow import start_up
from vibe_check.audit.source.flow.behaviour import Act, Behaviour
from vibe_check.audit.source.flow.handlers import trace_switches, trace_tool
from vibe_check.audit.source.flow.helpers import Helpers
from vibe_check.audit.source.gaps import Gaps
from vibe_check.audit.source.projects import Project, Projects
from vibe_check.audit.source.resolver.modules import Module, Program
from vibe_check.audit.source.resolver.values import Closure
from vibe_check.audit.source.rules import behaviour, catalogue, dependencies, secrets
from vibe_check.audit.source.rules import project as project_rules
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.syntax.grammars import GRAMMAR_BY_SUFFIX
from vibe_check.audit.source.syntax.nodes import Span
from vibe_check.audit.source.tools.discovery import Discovery
from vibe_check.audit.source.tools.frameworks import as_served
from vibe_check.audit.source.tools.hints import Hints
from vibe_check.audit.source.tools.inventory import Tool, take_inventory
from vibe_check.audit.source.tools.model import Definition
from vibe_check.audit.source.tools.origins import at_origins, show_where_named
from vibe_check.audit.source.tools.switches import handler_named, switches_on
from vibe_check.excerpts import excerpt

_GENERATED = re.compile(
    rb"^\W{1,6}(?:code generated .*do not edit|@generated"
    rb"|(?:this file (?:is|was) )?auto-?generated.*do not (?:edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
# A mock that is kept beside the code is no part of the server, so what does not parse in it is no gap.
_IMPORTS_TEST_RUNNER = re.compile(rb"from [\"'](?:vitest|@jest/globals)[\"']")
_SPEAKS_MCP = re.compile(rb"mcp|MCP|Mcp|modelcontextprotocol|tools/list")
_BYTES_KEPT_PARSED = 8_000_000
_MINIFIED_LINE_BYTES = 2_000


class Scan:
    def __init__(self, tree: Tree, on_progress: OnProgress) -> None:
        self.tree = tree
        self.tools: list[Tool] = []
        self.findings: list[Finding] = []
        self.prints: list[Act] = []
        """Every write to stdout that is a fault, where a finding names only a tool's first."""
        self._on_progress = on_progress
        self.projects = Projects(tree)
        self._bytes_read = 0
        self.gaps = Gaps(tree)
        self._errors: dict[SourceFile, list[Span]] = {}
        self._mentions = Hints()
        program = Program(list(self._read_sources()), self.projects.packages())
        self.discovery = Discovery(program, self._mentions)
        self._helpers = Helpers(self.discovery)

    def run(self) -> None:
        self.discovery.run()
        modules: dict[Project, list[Module]] = defaultdict(list)
        for module in self.discovery.program.modules:
            modules[self.projects.of(module.file.path)].append(module)
        defined = self._by_project(at_origins(self.discovery.definitions, self.discovery.entries))
        decorated = self._by_project(self.discovery.decorated)
        named_sites = {found.site for found in self.discovery.definitions if isinstance(found.name, str)}
        for project, own in modules.items():
            texts = [*(module.file.data for module in own), *map(str.encode, project.manifests.values())]
            if not any(map(_SPEAKS_MCP.search, texts)):
                continue
            sources = [module.file for module in own]
            self.gaps.unparsed_tools += [
                source.path
                for source in sources
                if any(self._mentions.in_span(source, span) for span in self._errors.get(source, ()))
            ]
            served = as_served(defined[project], project, sources, self.projects)
            inventory = take_inventory(served, decorated[project], sources, self.discovery)
            self.tree.notes += [
                f"The name of a tool at {excerpt(place.file.path)}:{place.line} is only known at run time."
                for place in inventory.unnamed
                if place not in named_sites
            ]
            show_where_named(inventory.tools, sources)
            self.tools += inventory.tools
            if inventory.tools:
                self.findings += self._check_project(project, inventory.tools, own)
        self._note_gaps()

    def _note_gaps(self) -> None:
        too_deep = {module.file.path for module in self.discovery.program.modules if module.is_too_deep}
        for path in sorted(too_deep | self.discovery.too_deep):
            self.tree.skip(path, "some of its code is nested too deeply to follow")
        self.tree.notes += self.gaps.notes()

    def _by_project(self, definitions: Sequence[Definition]) -> dict[Project, list[Definition]]:
        found = defaultdict(list)
        for definition in definitions:
            found[self.projects.of(definition.place.file.path)].append(definition)
        return found

    def _read_sources(self) -> Iterator[SourceFile]:
        for done, path in enumerate(self.tree.files):
            self._on_progress(Progress("source", done, len(self.tree.files), path))
            if grammar := GRAMMAR_BY_SUFFIX.get(posixpath.splitext(path)[1]):
                data = self.tree.read(path)
                if data is not None and (source := self._read_source(SourceFile(path, data, grammar))):
                    yield source
            elif secrets.holds_settings(path):
                self.findings += secrets.check(path, self.tree.text(path))
            else:
                self.gaps.see_other_file(path)

    def _read_source(self, source: SourceFile) -> SourceFile | None:
        path, data = source.path, source.data
        if not self.tree.is_one_file and _GENERATED.search(data, 0, 1_000):
            self.gaps.generated.append(path)
            self.tree.unread.add(path)
            return None
        if source.language == "javascript" and len(data) > _MINIFIED_LINE_BYTES * (data.count(b"\n") + 10):
            self.tree.skip(path, "it is minified")
            return None
        if (line := source.first_error_line()) and not _IMPORTS_TEST_RUNNER.search(data):
            self.tree.skip(path, f"it could not be parsed at line {line}", in_part=True)
            self._errors[source] = [node.byte_range for node in source.errors()]
        text = data.decode()
        self.findings += [*secrets.check(path, text, source), *ignores.malformed(path, text)]
        self._bytes_read += len(data)
        if self._bytes_read > _BYTES_KEPT_PARSED and not self._mentions.in_file(source):
            source.forget_tree()
        return source

    def _check_project(
        self, project: Project, tools: Sequence[Tool], modules: Sequence[Module]
    ) -> Iterator[Finding]:
        listed = check_listing([tool.record for tool in tools], "source")
        # Here a name may be used twice without harm, by two servers.
        yield from (finding for finding in listed if finding.id != DUPLICATE_NAME.id)
        is_stdio = start_up.stdout_is_protocol(modules)
        shares_stdin = start_up.stdin_is_protocol(modules)
        for done, tool in enumerate(tools):
            self._on_progress(Progress("source", done, len(tools), tool.record.name))
            yield from _duplicated(tool)
            seen = self._trace(tool, project, modules)
            self._record_coverage(tool, seen)
            if seen is None:
                continue
            self.prints += seen.prints if is_stdio else ()
            yield from behaviour.check(tool, seen, is_stdio=is_stdio, shares_stdin=shares_stdin)
        for act in start_up.banners(modules, self.discovery, self.discovery.too_deep) if is_stdio else ():
            self.prints.append(act)
            evidence = f"{act.what} writes to stdout as the server starts"
            yield catalogue.WRITES_TO_STDOUT.finding(evidence, file=act.place.file.path, line=act.place.line)
        sources = [module.file for module in modules]
        yield from dependencies.check(project, sources)
        if not self.tree.is_one_file:
            yield from project_rules.check(project, tools, sources, self.tree, self.projects)

    def _trace(self, tool: Tool, project: Project, modules: Sequence[Module]) -> Behaviour | None:
        """None if its handler could not be read."""
        dispatchers = {
            each.function: each
            for each in self.discovery.wiring.dispatchers
            if self.projects.of(each.place.file.path) is project
        }
        beside = [each for each in dispatchers.values() if each.place.file is tool.definition.place.file]
        try:
            tool.handler = tool.handler or handler_named(tool.record.name, modules, self.discovery)
            seen = trace_tool(tool, beside or list(dispatchers.values()), self._helpers)
            return seen or trace_switches(
                tool, switches_on(tool.record.name, modules, self.discovery), self._helpers
            )
        except RecursionError:
            self.discovery.too_deep.add(tool.definition.place.file.path)
            return None

    def _record_coverage(self, tool: Tool, seen: Behaviour | None) -> None:
        is_read = seen is not None and not (tool.handler and self._is_broken(tool.handler))
        losses = dict.fromkeys(seen.lost if seen else ())
        tool.record = replace(tool.record, read=is_read, lost=len(losses))
        if not is_read:
            self.gaps.without_handler.append(tool.record.name)
        for act in losses:
            self.gaps.losses[act].append(tool.record.name)

    def _is_broken(self, handler: Closure) -> bool:
        start, end = handler.function.span
        return any(start <= last and first <= end for first, last in self._errors.get(handler.place.file, ()))


def collect_rarely() -> None:
    """Nearly all that a scan makes lives to its end, and each collection would go over it again."""
    gc.set_threshold(1_000_000, 20, 100)


def scan_tree(tree: Tree, on_progress: OnProgress) -> Scan:
    thresholds = gc.get_threshold()
    collect_rarely()
    try:
        scan = Scan(tree, on_progress)
        scan.run()
    finally:
        gc.set_threshold(*thresholds)
    return scan


def _duplicated(tool: Tool) -> Iterator[Finding]:
    if other := tool.duplicate:
        record = tool.record
        evidence = excerpt(f"{record.name} is also defined at {other.file.path}:{other.line}", 200)
        finding = DUPLICATE_NAME.finding(evidence, tool=record.name, file=record.file, line=record.line)
        yield replace(finding, check="source")
