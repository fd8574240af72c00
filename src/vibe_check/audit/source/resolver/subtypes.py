"""The classes in the audited code that derive from one."""

from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import Type
from vibe_check.audit.source.syntax import nodes as n


def subtypes(kind: Type, lookup: Lookup) -> list[Type]:
    """Those that name it as a base."""
    if kind.subtypes is None:
        kind.subtypes = []
        name, language = kind.node.name, kind.scope.module.file.language
        for module in lookup.program.modules if name else ():
            if module.file.language != language or name.encode() not in module.file.data:
                continue
            for statement in module.statements:
                match statement.node:
                    case n.Assign(n.Name(child), n.Class(bases=bases)) if name in map(_last_name, bases):
                        found = lookup.find(child, module.scope)
                        if isinstance(found, Type) and found.node is not kind.node:
                            kind.subtypes.append(found)
    # A class is made anew whenever its statement is run again.
    return [it for it in kind.subtypes if any(base.node is kind.node for base in it.lineage())]


def descendants(kind: Type, lookup: Lookup) -> list[Type]:
    found = {kind.node: kind}
    pending = [kind]
    while pending:
        fresh = [it for it in subtypes(pending.pop(0), lookup) if it.node not in found]
        found |= {it.node: it for it in fresh}
        pending += fresh
    return list(found.values())[1:]


def implementations(kind: Type, lookup: Lookup) -> list[Type]:
    """The classes that can stand for an interface or an abstract class; any other stands for itself."""
    if not kind.node.is_abstract:
        return [kind]
    return [it for it in descendants(kind, lookup) if not it.node.is_abstract]


def _last_name(node: n.Node) -> str:
    while isinstance(node, n.Index):
        node = node.base
    return node.name if isinstance(node, n.Name | n.Member) else ""
