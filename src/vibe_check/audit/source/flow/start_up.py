"""Whether a project serves over stdio, and what it prints on the way there."""

import re
from collections.abc import Sequence

from vibe_check.audit.source.flow.tracer import Act, writes_to_stdout
from vibe_check.audit.source.resolver.frames import Branch, Frame, Invocation
from vibe_check.audit.source.resolver.interpreter import Interpreter
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Module
from vibe_check.audit.source.resolver.values import Closure, Scope, Value, entries
from vibe_check.audit.source.syntax import CLASS_BASED
from vibe_check.audit.source.syntax import nodes as n

# Each pattern starts with a literal, which `re` finds many times faster than an alternation.
_STDIO = (
    re.compile(rb"Stdio(?:Server)?(?:Transport|\()"),
    re.compile(rb"stdio(?:(?:_server|_async)?\(\)|(?<=[\"']stdio)[\"'])"),
    re.compile(rb"\.run(?:_async)?\(\)"),
)
_OTHER_TRANSPORT = re.compile(
    rb"(?i)streamable|[\"'](?:sse|http)[\"']|sse_?(?:server|app)|http_app|httpStream"
)
_STARTS_STDIO = re.compile(
    r"StdioServerTransport|ServeStdio|NewStdioServer|serveStdio|stdio_server|run_stdio_async|stdio"
    r"|StdioServerTransportProvider|WithStdioServerTransport"
)
_REDIRECTS = (
    re.compile(rb"console\.log\s*=[^=]"),
    re.compile(rb"sys\.stdout\s*=[^=]"),
    re.compile(rb"redirect_stdout"),
    re.compile(rb"System\.setOut"),
    re.compile(rb"Console\.SetOut"),
    re.compile(rb"os\.Stdout\s*=[^=]"),
)
_PRINTS = (b"print", b"console.", b"Print", b"stdout", b"Console.")


def stdout_is_protocol(modules: Sequence[Module]) -> bool:
    """Outside Java and C#, stdio is the default, so it is assumed unless only another transport is named."""

    def mention(*patterns: re.Pattern[bytes]) -> bool:
        return any(pattern.search(module.file.data) for module in modules for pattern in patterns)

    has_default = not any(module.file.language in CLASS_BASED for module in modules)
    return (mention(*_STDIO) or (has_default and not mention(_OTHER_TRANSPORT))) and not mention(*_REDIRECTS)


def _names_stdio(data: bytes, span: n.Span) -> bool:
    return any(pattern.search(data, *span) for pattern in _STDIO)


def banners(module: Module, loader: Lookup) -> list[Act]:
    """Prints on the same path through a function as the call that starts serving."""
    data, found = module.file.data, []
    if not _names_stdio(data, (0, len(data))) or not any(word in data for word in _PRINTS):
        return []
    top_level = _StartUp(loader)
    frame = Frame(Scope(module, module.scope))
    for statement in module.statements:
        match statement.node:
            case n.Assign(value=n.Function() as function):
                functions: Sequence[n.Function] = [function]
            case n.Assign(value=n.Class(methods=functions)):
                pass
            case node:
                functions = []
                if not isinstance(node, n.Assign) or _names_stdio(data, statement.span):
                    top_level.evaluate(n.Block([node]), frame)
                    frame.ended_by = None
        for function in functions:
            if _names_stdio(data, function.span):
                start_up = _StartUp(loader)
                start_up.run_alone(Closure(function, module.scope))
                found += start_up.banners()
    return found + top_level.banners()


class _StartUp(Interpreter):
    def __init__(self, loader: Lookup) -> None:
        super().__init__(loader.program, loader)
        self._prints: list[tuple[Act, tuple[Branch, ...]]] = []
        self._starts: list[tuple[Branch, ...]] = []

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        return False

    def invoke(self, call: Invocation) -> Value:
        if writes_to_stdout(call):
            self._prints.append((Act(call.path, call.place, call.span), call.frame.branches))
        elif _starts_stdio(call):
            self._starts.append(call.frame.branches)
        return super().invoke(call)

    def banners(self) -> list[Act]:
        return [
            act
            for act, branches in self._prints
            if any(start[: len(branches)] == branches for start in self._starts)
        ]


def _starts_stdio(call: Invocation) -> bool:
    if call.name in ("run", "run_async") and call.frame.language == "python" and "mcp" in call.path.lower():
        return call.argument(0, "transport", default="stdio") == "stdio"
    is_fastmcp = call.name == "start" and entries(call.argument(0)).get("transportType") == "stdio"
    is_go_sdk = call.name == "Run" and "StdioTransport" in getattr(
        getattr(call.argument(1), "type", None), "path", ""
    )
    return is_fastmcp or is_go_sdk or (bool(call.path) and _STARTS_STDIO.fullmatch(call.name) is not None)
