"""Servers without an SDK route a call by hand: a function that compares something with each tool's name."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Module
from vibe_check.audit.source.resolver.values import Closure, Type
from vibe_check.audit.source.syntax import nodes as n

_BEFORE = re.compile(rb"(?:\bcase|==)\s*\Z")
_AFTER = re.compile(rb"\s*=>|\.equals\(")


def switches_on(name: str, modules: Sequence[Module], lookup: Lookup) -> list[Closure]:
    quoted = re.compile(rb"""["']%s["']""" % re.escape(name.encode(errors="replace")))
    found = []
    for module in modules:
        data = module.file.data
        for match in quoted.finditer(data) if name.encode(errors="replace") in data else ():
            if _BEFORE.search(data, max(0, match.start() - 12), match.start()) or _AFTER.match(
                data, match.end()
            ):
                found += _functions_at(match.start(), module, lookup)
    return list({each.function: each for each in found}.values())


def _functions_at(position: int, module: Module, lookup: Lookup) -> Iterator[Closure]:
    for statement in module.statements:
        match statement.node:
            case n.Assign(value=n.Function(span=(start, end)) as function) if start <= position < end:
                yield Closure(function, module.scope)
            case n.Assign(value=n.Class(name=name, methods=methods)):
                for method in (it for it in methods if it.span[0] <= position < it.span[1]):
                    if isinstance(kind := lookup.find(name, module.scope), Type):
                        yield Closure(method, module.scope, kind, kind)
