"""Servers without an SDK route a call by hand, so a tool's code is sought where its name is written."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Module
from vibe_check.audit.source.resolver.values import Closure, Type
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.shapes import handler_of

_NAME_METHOD = re.compile(r"(?:get_?)?(?:tool_?)?name", re.IGNORECASE)
_COMPARED_BEFORE = re.compile(rb"(?:\bcase|==)\s*\Z")
_COMPARED_AFTER = re.compile(rb"\s*=>|\.equals\(")


def switches_on(name: str, modules: Sequence[Module], lookup: Lookup) -> list[Closure]:
    """The functions that compare something with a tool's name."""
    found = (
        function
        for module, (start, end) in _places_of(name, modules)
        if _COMPARED_BEFORE.search(module.file.data, max(0, start - 12), start)
        or _COMPARED_AFTER.match(module.file.data, end)
        for function in _functions_at(start, module, lookup)
    )
    return list({each.function: each for each in found}.values())


def handler_named(name: str, modules: Sequence[Module], lookup: Lookup) -> Closure | None:
    """That of the class whose `name()` is the tool's."""
    for module, (start, _) in _places_of(name, modules):
        for method in _functions_at(start, module, lookup):
            if method.owner and _NAME_METHOD.fullmatch(method.function.name):
                return handler_of(method.owner, lookup)
    return None


def _places_of(name: str, modules: Sequence[Module]) -> Iterator[tuple[Module, n.Span]]:
    written = name.encode(errors="replace")
    quoted = re.compile(rb"""["']%s["']""" % re.escape(written))
    for module in modules:
        if written in module.file.data:
            yield from ((module, match.span()) for match in quoted.finditer(module.file.data))


def _functions_at(position: int, module: Module, lookup: Lookup) -> Iterator[Closure]:
    for statement in module.statements:
        match statement.node:
            case n.Assign(value=n.Function() as function):
                owner, functions = function.owner, [function]
            case n.Assign(value=n.Class(name=owner, methods=methods)):
                functions = list(methods)
            case _:
                continue
        for function in (it for it in functions if it.span[0] <= position < it.span[1]):
            kind = lookup.find(owner, module.scope) if owner else None
            kind = kind if isinstance(kind, Type) else None
            yield Closure(function, module.scope, kind, kind)
