"""The audited files as modules: what each defines, and which file an import means."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vibe_check.audit.source.resolver.values import Namespace, Scope
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.syntax import nodes as n

_MUTATORS = frozenset({"append", "extend", "push", "update", "add", "set", "insert", "unshift"})
_INDEX_FILES = ("__init__", "index", "mod")


@dataclass(eq=False, slots=True)
class Statement:
    span: n.Span
    node: n.Node
    has_run: bool = False


class Module:
    """A file whose top-level statements run only when a name that they bind is needed."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.folder = posixpath.dirname(file.path)
        self.scope = Scope(self)
        self.is_too_deep = False

    @cached_property
    def statements(self) -> list[Statement]:
        try:
            return [
                Statement(*part) for span, node in self.file.statements() for part in _flatten(span, node)
            ]
        except RecursionError:
            self.is_too_deep = True
            return []

    @cached_property
    def definitions(self) -> Mapping[str, Sequence[Statement]]:
        found = defaultdict(list)
        for statement in self.statements:
            for name in dict.fromkeys(_bound_names(statement.node)):
                found[name].append(statement)
        return dict(found)

    @cached_property
    def star_imports(self) -> list[str]:
        return [item.node.module for item in self.statements if isinstance(item.node, n.Import)]

    def declares(self, name: str) -> bool:
        """True if the name is defined here, and not just imported."""
        return any(
            not (isinstance(item.node, n.Assign) and isinstance(item.node.value, n.Import))
            for item in self.definitions.get(name, ())
        )


class Program:
    def __init__(self, files: Sequence[SourceFile], packages: Mapping[str, str]) -> None:
        """`packages` gives the folder of each npm package, Go module and Rust crate in the tree."""
        self.modules = [Module(file) for file in files]
        self._packages = packages
        self._package_folders = set(packages.values())
        self._by_stem: dict[tuple[str, str], Module] = {}
        self._by_tail: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._siblings: dict[tuple[str, str], list[Module]] = defaultdict(list)
        self._declared: dict[tuple[str, str], dict[str, list[Module]]] = {}
        self._resolved: dict[tuple[str, str, str], Namespace | None] = {}
        for module in self.modules:
            language, stem = module.file.language, posixpath.splitext(module.file.path)[0]
            self._siblings[self._unit(module)].append(module)
            for key in (stem, module.folder) if posixpath.basename(stem) in _INDEX_FILES else (stem,):
                self._by_stem.setdefault((language, key), module)
                self._by_tail[language, posixpath.basename(key)].append(key)

    def declaring(self, module: Module, name: str) -> Sequence[Module]:
        """The files of the same package, crate or C# solution that declare a name, nearest first."""
        if module.file.language in ("python", "javascript"):
            return ()
        unit = self._unit(module)
        if unit not in self._declared:
            self._declared[unit] = defaultdict(list)
            for sibling in self._siblings[unit]:
                for declared in filter(sibling.declares, sibling.definitions):
                    self._declared[unit][declared].append(sibling)
        found = self._declared[unit].get(name, [])
        if module.file.language == "csharp" and found[1:]:
            return sorted(found, key=lambda it: -len(posixpath.commonpath([it.folder, module.folder])))
        return found

    @cached_property
    def extensions(self) -> Mapping[str, tuple[Module, str]]:
        """The file and class of each of C#'s extension methods."""
        return {
            method.name: (module, statement.node.value.name)
            for module in self.modules
            if module.file.language == "csharp" and b"this " in module.file.data
            for statement in module.statements
            if isinstance(statement.node, n.Assign) and isinstance(statement.node.value, n.Class)
            for method in statement.node.value.methods
            if method.parameters and "this" in method.parameters[0].tags
        }

    def resolve(self, importer: Module, name: str) -> Namespace | None:
        """None if the import is of something outside the audited code."""
        key = importer.file.language, importer.folder, name
        if key not in self._resolved:
            find = getattr(self, f"_find_{importer.file.language}")
            module = find(importer, name)
            self._resolved[key] = Namespace(module) if module else None
        return self._resolved[key]

    def submodule(self, module: Module, name: str) -> Module | None:
        return self._by_stem.get((module.file.language, posixpath.join(module.folder, name)))

    def _unit(self, module: Module) -> tuple[str, str]:
        folder = "" if module.file.language == "csharp" else module.folder
        while module.file.language == "rust" and folder and folder not in self._package_folders:
            folder = posixpath.dirname(folder)
        return module.file.language, folder

    def _find_python(self, importer: Module, name: str) -> Module | None:
        tail = name.lstrip(".").replace(".", "/")
        if dots := len(name) - len(name.lstrip(".")):
            return self._at("python", importer.folder, "../" * (dots - 1) + tail)
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        # A folder inside a package is not on the import path, so `app/mcp.py` is not `mcp`.
        stems = [
            stem
            for stem in self._ending_in("python", tail)
            if ("python", stem.removesuffix(tail) + "__init__") not in self._by_stem
            # The audited folder is on the path even if it has an `__init__.py`.
            or (stem == tail and tail.partition("/")[0] != "mcp")
            or (stem == posixpath.join(importer.folder, tail) and "mcp" not in tail.split("/"))
        ]
        return self._nearest(importer, stems)

    def _find_javascript(self, importer: Module, name: str) -> Module | None:
        stem, suffix = posixpath.splitext(name)
        stem = stem if suffix in (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx") else name
        if stem.startswith("."):
            return self._at("javascript", importer.folder, stem)
        package = "/".join(name.split("/")[: 1 + name.startswith("@")])
        if package in self._packages:
            folder, inner = self._packages[package], stem.removeprefix(package).strip("/") or "index"
            return self._at("javascript", folder, f"src/{inner}") or self._at("javascript", folder, inner)
        if stem.startswith(("@/", "~/", "#", "src/")):
            tail = stem.lstrip("@~#/")
            return self._nearest(importer, self._ending_in("javascript", tail))
        return None

    def _find_go(self, importer: Module, name: str) -> Module | None:
        package = name
        while package and package not in self._packages:
            package = package.rpartition("/")[0]
        if not package:
            return None
        folder = (self._packages[package] + name.removeprefix(package)).strip("/")
        return next(iter(self._siblings.get(("go", folder), ())), None)

    def _find_rust(self, importer: Module, name: str) -> Module | None:
        """Names are looked up across a crate, so the file only settles which of two namesakes is meant."""
        first, last = name.partition(".")[0], name.rpartition(".")[2]
        unit = ("rust", self._packages[first]) if first in self._packages else self._unit(importer)
        inside = [stem for stem in self._ending_in("rust", last) if stem.startswith(unit[1])]
        if first in ("crate", "super", "self") or first in self._packages:
            return self._nearest(importer, inside) or next(iter(self._siblings.get(unit, ())), None)
        own = posixpath.splitext(importer.file.path)[0]
        is_child = self._at("rust", importer.folder, first) or self._at("rust", own, first)
        return self._nearest(importer, inside) if is_child and first != "std" else None

    def _find_java(self, importer: Module, name: str) -> Module | None:
        """A class, or any one file of a package."""
        tail = name.replace(".", "/")
        packages = (
            modules[0]
            for (language, folder), modules in self._siblings.items()
            if language == "java" and f"/{folder}".endswith(f"/{tail}")
        )
        return self._nearest(importer, self._ending_in("java", tail)) or next(packages, None)

    def _at(self, language: str, folder: str, relative: str) -> Module | None:
        stem = posixpath.normpath(posixpath.join(folder, relative))
        return self._by_stem.get((language, "" if stem == "." else stem))

    def _ending_in(self, language: str, tail: str) -> list[str]:
        stems = self._by_tail.get((language, posixpath.basename(tail)), [])
        return [stem for stem in stems if f"/{stem}".endswith(f"/{tail}")]

    def _nearest(self, importer: Module, stems: Sequence[str]) -> Module | None:
        if not stems:
            return None
        best = max(stems, key=lambda stem: len(posixpath.commonpath([stem, importer.file.path])))
        return self._by_stem[importer.file.language, best]


def _flatten(span: n.Span, node: n.Node) -> Iterator[tuple[n.Span, n.Node]]:
    if isinstance(node, n.Block):
        for item in node.body:
            yield from _flatten(span, item)
    else:
        yield span, node


def _bound_names(node: n.Node) -> Iterator[str]:
    """The names that a statement binds or changes."""
    match node:
        case n.Assign(target):
            yield from _target_names(target)
        case n.Call(n.Member(n.Name(name), method)) if method in _MUTATORS:
            yield name
        case n.Block(body):
            for item in body:
                yield from _bound_names(item)
        case n.If(_, then, otherwise):
            yield from _bound_names(n.Block([then, otherwise]))
        case n.Loop(body=inner) | n.Try(body=inner):
            yield from _bound_names(inner)


def _target_names(target: n.Node) -> Iterator[str]:
    match target:
        case n.Name(name):
            yield name
        case n.Member(base) | n.Index(base) | n.Operation("or", [base, _]):
            yield from _target_names(base)
        case n.Items(items):
            for item in items:
                yield from _target_names(item)
        case n.Fields(entries):
            for _, item in entries:
                yield from _target_names(item)
