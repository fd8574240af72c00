"""Whether a project serves over stdio, and what it prints on the way there."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.audit.source.flow.behaviour import Act, writes_to_stdout
from vibe_check.audit.source.resolver.frames import Branch, Frame, Invocation
from vibe_check.audit.source.resolver.interpreter import Interpreter
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Module
from vibe_check.audit.source.resolver.values import UNKNOWN, Closure, Scope, Type, Value, entries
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
_PYTHON_SDK_2 = re.compile(rb"from mcp\.server(?:\.mcpserver\b| import MCPServer)")
_PRINTS = (b"print", b"console.", b"Print", b"stdout", b"Console.")
_CALLERS_FOLLOWED = 3
_HELPERS_FOLLOWED = 2


def stdout_is_protocol(modules: Sequence[Module]) -> bool:
    return _serves_stdio(modules) and not _mention(modules, *_REDIRECTS)


def stdin_is_protocol(modules: Sequence[Module]) -> bool:
    """Version 2 of the Python SDK moves the protocol off stdin while it serves."""
    return _serves_stdio(modules) and not _mention(modules, _PYTHON_SDK_2)


def _serves_stdio(modules: Sequence[Module]) -> bool:
    """Outside Java and C#, stdio is the default, so it is assumed unless only another transport is named."""
    has_default = not any(module.file.language in CLASS_BASED for module in modules)
    return _mention(modules, *_STDIO) or (has_default and not _mention(modules, _OTHER_TRANSPORT))


def _mention(modules: Sequence[Module], *patterns: re.Pattern[bytes]) -> bool:
    return any(pattern.search(module.file.data) for module in modules for pattern in patterns)


def banners(modules: Sequence[Module], loader: Lookup, too_deep: set[str]) -> list[Act]:
    """Prints on the same path as the call that starts serving, or as a call that leads to that one."""
    found: list[Act] = []
    starters: set[n.Function] = set()
    patterns: Sequence[re.Pattern[bytes]] = _STDIO
    for _ in range(1 + _CALLERS_FOLLOWED):
        fresh = []
        for module in modules:
            try:
                for function, start_up in _runs(module, patterns, _StartUp(loader, starters)):
                    found += start_up.banners()
                    if function and start_up.starts and _serves_only_stdio(function, module):
                        fresh += [] if function in starters else [function]
            except RecursionError:
                too_deep.add(module.file.path)
        starters.update(fresh)
        patterns = [re.compile(re.escape(each.name.encode()) + rb"\(") for each in fresh if each.name]
    return list(dict.fromkeys(found))


def _serves_only_stdio(function: n.Function, module: Module) -> bool:
    return not _OTHER_TRANSPORT.search(module.file.data, *function.span)


def _runs(
    module: Module, patterns: Sequence[re.Pattern[bytes]], top_level: "_StartUp"
) -> Iterator[tuple[n.Function | None, "_StartUp"]]:
    """Go through each function that mentions one of the patterns, and then the module's top level."""

    def mentions(span: n.Span) -> bool:
        return any(pattern.search(module.file.data, *span) for pattern in patterns)

    if not mentions((0, len(module.file.data))):
        return
    frame = Frame(Scope(module, module.scope))
    for statement in module.statements:
        match statement.node:
            case n.Assign(value=n.Function() as function):
                closures = [Closure(function, module.scope)] if mentions(function.span) else []
            case n.Assign(n.Name(name), n.Class(methods=methods)):
                named = [each for each in methods if mentions(each.span)]
                kind = top_level.find(name, module.scope) if named else None
                owner = kind if isinstance(kind, Type) else None
                closures = [Closure(each, module.scope, owner, owner) for each in named]
            case node:
                closures = []
                if not isinstance(node, n.Assign) or mentions(statement.span):
                    top_level.evaluate(n.Block([node]), frame)
                    frame.ended_by = None
        for closure in closures:
            start_up = _StartUp(top_level.loader, top_level.starters)
            start_up.run_alone(closure)
            yield closure.function, start_up
    yield None, top_level


class _StartUp(Interpreter):
    def __init__(self, loader: Lookup, starters: set[n.Function]) -> None:
        super().__init__(loader.program, loader)
        self.starters = starters
        """Functions that are known to start serving."""
        self.starts: list[tuple[Branch, ...]] = []
        self._is_over = False
        self._prints: list[tuple[Act, tuple[Branch, ...]]] = []

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        text = closure.place.file.data[slice(*closure.function.span)]
        return (
            call.frame.depth < _HELPERS_FOLLOWED
            and (not closure.function.name or any(word in text for word in _PRINTS))
            and not any(pattern.search(text) for pattern in _STDIO)
        )

    def invoke(self, call: Invocation) -> Value:
        frame = call.frame
        if isinstance(call.callee, Closure) and call.callee.function in self.starters:
            self._start(call)
            return UNKNOWN
        # A helper that may return first is likely a logger that knows the transport.
        if writes_to_stdout(call) and not (
            self._is_over or any(it.exits for it in frame.stack() if it.caller)
        ):
            self._prints.append((Act(call.path, call.place, call.span), frame.branches))
        elif _starts_stdio(call):
            self._start(call)
        return super().invoke(call)

    def _start(self, call: Invocation) -> None:
        self.starts.append(call.frame.branches)
        # Elsewhere than in JavaScript, the call returns only when the client has gone.
        is_serving = isinstance(call.callee, Closure) or call.name in ("run", "Run", "ServeStdio")
        self._is_over |= is_serving and call.frame.language != "javascript" and not call.frame.branches

    def banners(self) -> list[Act]:
        return [
            act
            for act, branches in self._prints
            if any(start[: len(branches)] == branches for start in self.starts)
        ]


def _starts_stdio(call: Invocation) -> bool:
    if call.name in ("run", "run_async") and call.frame.language == "python" and "mcp" in call.path.lower():
        return call.argument(0, "transport", default="stdio") == "stdio"
    is_fastmcp = call.name == "start" and entries(call.argument(0)).get("transportType") == "stdio"
    is_go_sdk = call.name == "Run" and "StdioTransport" in getattr(
        getattr(call.argument(1), "type", None), "path", ""
    )
    return is_fastmcp or is_go_sdk or (bool(call.path) and _STARTS_STDIO.fullmatch(call.name) is not None)
