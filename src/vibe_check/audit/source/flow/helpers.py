"""What can be told of a project's functions without going through them. All of a scan's tools share it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from vibe_check.audit.source.flow.sinks import row_for
from vibe_check.audit.source.flow.sinks.table import names_in
from vibe_check.audit.source.resolver.frames import Frame
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.modules import Module
from vibe_check.audit.source.resolver.values import UNKNOWN, Closure, Scope, Type, Unknown, Value
from vibe_check.audit.source.syntax import nodes as n

# A name of one word, such as `get` or `run`, is as likely a library's.
_DISTINCTIVE = re.compile(r"[a-z0-9][_A-Z][A-Za-z]")
# A plain function that is given nothing cannot be given an argument.
_CALL = re.compile(rb"(?<![\w$])(?![\w$]++\(\))([\w$]++(?:(?:\??\.|::)[\w$]+)*+)(?:<[^()\n]*>|\[\w+\])?\(")
_CALLS_A_VALUE = re.compile(rb"\]\(|to_thread\(|run_in_executor\(|run_sync\(|\.submit\(|partial\(")
_ASSIGNMENT = rb"\b%s(?:: [^=\n]+)? = (?:(?:await |new )*([\w.]+)\()?"
_STEP = re.compile(r"\??\.|::")
_DEFINITIONS = {
    "python": re.compile(rb"def (\w+)"),
    "rust": re.compile(rb"fn (\w+)"),
    "go": re.compile(rb"\) (\w+)\("),
}
_ANY_DEFINITION = re.compile(rb"\s(\w++)(?:\(|<| = )")
_ALSO_OF_COLLECTIONS = frozenset(
    {"get", "put", "delete", "replace", "copy", "remove", "load", "loads", "decode"}
)
_CLIENT = re.compile(r"client|session|http|axios|api", re.IGNORECASE)


class Helpers:
    def __init__(self, loader: Lookup) -> None:
        self.loader = loader
        self._methods: dict[tuple[str, str], list[Closure]] = {}
        self._definers: dict[str, dict[bytes, list[Module]]] = {}
        self._set_later: dict[tuple[Module, str], Value] = {}
        self._reach_sinks: dict[n.Function, bool] = {}

    def methods_named(self, name: str, caller: Module) -> list[Closure]:
        """For a call on an object of unknown type. In a tree of several projects, those of the nearest."""
        language = caller.file.language
        # In Go, a library's objects come with their types, so what is left is the project's own interfaces.
        if language != "go" and not _DISTINCTIVE.search(name):
            return []
        if (language, name) not in self._methods:
            modules = self._mentions(language).get(name.encode(), ())
            self._methods[language, name] = [it for module in modules for it in self._defined(name, module)]
        found = self._methods[language, name]
        return [each for each in found if _shares_folder(each, caller)] or found

    def may_reach_sink(self, closure: Closure) -> bool:
        """Judged by the calls that are written in it, and in what it calls."""
        function = closure.function
        if function not in self._reach_sinks:
            self._reach_sinks[function] = False  # Ends a recursion.
            written = dict.fromkeys(_CALL.findall(closure.place.file.data, *function.span))
            paths = (_STEP.split(each.decode()) for each in written)
            self._reach_sinks[function] = _calls_a_value(closure) or any(
                self._leads_to_sink(path, closure) for path in paths
            )
        return self._reach_sinks[function]

    def set_later(self, name: str, first: bool | None, module: Module) -> Value:
        """For a global or a field that starts as null or false: what its file goes on to assign."""
        if (module, name) not in self._set_later:
            assignments = re.findall(_ASSIGNMENT % re.escape(name.encode()), module.file.data)
            made = [_STEP.split(each.decode()) for each in assignments if each]
            kind = (
                self._member(self.loader.find(made[0][0], module.scope), made[0][1:], module.scope)
                if made
                else None
            )
            value: Value = Unknown() if first is None or assignments[1:] else first
            if isinstance(kind, Type):
                value = self.loader.specimen(kind)
            elif isinstance(kind, Unknown) and made[0][0] in module.definitions:
                value = Unknown(f"{kind.path}()")
            self._set_later[module, name] = value
        return self._set_later[module, name]

    def only_raises(self, callee: n.Node, frame: Frame) -> bool:
        """True for a plain function such as `fail(message)`, whose call is as good as a `raise`."""
        found = self.loader.find(callee.name, frame.scope) if isinstance(callee, n.Name) else None
        if not isinstance(found, Closure) or not isinstance(body := found.function.body, n.Block):
            return False
        is_straight = all(isinstance(each, n.Constant | n.Assign | n.Call) for each in body.body[:-1])
        return is_straight and body.body[-1:] == [n.Raise()] and not self.may_reach_sink(found)

    def _leads_to_sink(self, path: list[str], caller: Closure) -> bool:
        callee, module = self._callee(path, caller), caller.scope.module
        if isinstance(callee, Type):
            callee = self.loader.method(callee.lineage(), "__init__", callee) or self.loader.method(
                callee.lineage(), "constructor", callee
            )
        if isinstance(callee, Closure):
            return self.may_reach_sink(callee)
        if not isinstance(callee, Unknown):
            return False
        if row_for(module.file.language, callee.path) or _is_variable(path, caller):
            return True
        name = path[-1]
        if name in _ALSO_OF_COLLECTIONS:
            return _CLIENT.search("".join(path[-2:-1])) is not None
        return name in names_in(module.file.language) or (
            len(path) > 1 and any(map(self.may_reach_sink, self.methods_named(name, module)))
        )

    def _callee(self, path: list[str], caller: Closure) -> Value:
        if path[0] == caller.function.receiver:
            value = self.loader.specimen(caller.owner) if caller.owner else UNKNOWN
            return self._member(value, path[1:], caller.scope)
        return self._member(self.loader.find(path[0], caller.scope), path[1:], caller.scope)

    def _member(self, value: Value, names: list[str], scope: Scope) -> Value:
        for name in names:
            value = self.loader.member(value, name, Frame(scope))
        return value

    def _mentions(self, language: str) -> Mapping[bytes, list[Module]]:
        """The modules that may define a function of each name."""
        if language not in self._definers:
            found = self._definers[language] = defaultdict(list)
            for module in self.loader.program.modules:
                if module.file.language == language:
                    for name in set(_DEFINITIONS.get(language, _ANY_DEFINITION).findall(module.file.data)):
                        found[name].append(module)
        return self._definers[language]

    def _defined(self, name: str, module: Module) -> Iterator[Closure]:
        for statement in module.statements:
            match statement.node:
                case n.Assign(n.Name(owner), n.Class(methods=methods)) if any(
                    it.name == name for it in methods
                ):
                    pass
                case n.Assign(value=n.Function(owner=str(owner)) as function) if function.name == name:
                    pass
                case _:
                    continue
            kind = self.loader.find(owner, module.scope)
            method = self.loader.method([kind], name, kind) if isinstance(kind, Type) else None
            if method and not _is_abstract(method.function.body):
                yield method


def _calls_a_value(closure: Closure) -> bool:
    return _CALLS_A_VALUE.search(closure.place.file.data, *closure.function.span) is not None


def _is_variable(path: list[str], caller: Closure) -> bool:
    """A variable that is called may hold any function."""
    return not path[1:] and f" {path[0]} = ".encode() in caller.place.file.data[slice(*caller.function.span)]


def _is_abstract(body: n.Node) -> bool:
    return isinstance(body, n.Block) and all(isinstance(each, n.Constant | n.Raise) for each in body.body)


def _shares_folder(method: Closure, caller: Module) -> bool:
    return posixpath.commonpath([method.scope.module.folder, caller.folder]) not in ("", "src", "packages")
