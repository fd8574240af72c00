"""Find a method by its name alone, for a call on an object of unknown type."""

import posixpath
import re
from collections.abc import Iterator

from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Module
from vibe_check.audit.source.resolver.values import Closure, Type
from vibe_check.audit.source.syntax import nodes as n

# A name of one word, such as `get` or `run`, is as likely a library's.
_DISTINCTIVE = re.compile(r"[a-z0-9][_A-Z][A-Za-z]")


def methods_named(name: str, caller: Module, loader: Lookup) -> list[Closure]:
    """The project's own methods of that name; in a tree of several projects, those of the nearest."""
    if not _DISTINCTIVE.search(name):
        return []
    key = caller.file.language, name
    if key not in loader.program.methods:
        mentioning = (each for each in loader.program.modules if _may_define(each, *key))
        loader.program.methods[key] = [found for each in mentioning for found in _defined(name, each, loader)]
    found = loader.program.methods[key]
    folders = [_shared_folder(each, caller) for each in found]
    return [each for each, folder in zip(found, folders, strict=True) if folder or not any(folders)]


def _may_define(module: Module, language: str, name: str) -> bool:
    before = {"python": "def ", "rust": "fn ", "go": ") "}.get(language, "")
    return module.file.language == language and f"{before}{name}".encode() in module.file.data


def _defined(name: str, module: Module, loader: Lookup) -> Iterator[Closure]:
    for statement in module.statements:
        match statement.node:
            case n.Assign(n.Name(owner), n.Class(methods=methods)) if any(
                each.name == name for each in methods
            ):
                pass
            case n.Assign(value=n.Function(owner=str(owner)) as function) if function.name == name:
                pass
            case _:
                continue
        kind = loader.find(owner, module.scope)
        method = loader.method([kind], name, kind) if isinstance(kind, Type) else None
        if method and not _is_abstract(method.function.body):
            yield method


def _is_abstract(body: n.Node) -> bool:
    return isinstance(body, n.Block) and all(isinstance(each, n.Constant | n.Raise) for each in body.body)


def _shared_folder(method: Closure, caller: Module) -> str:
    shared = posixpath.commonpath([method.scope.module.folder, caller.folder])
    return "" if shared in ("src", "packages") else shared
