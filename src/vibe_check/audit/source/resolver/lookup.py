"""Names, imports and members."""

from abc import ABC, abstractmethod
from dataclasses import replace

from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.modules import Module, Program, Statement
from vibe_check.audit.source.resolver.values import (
    UNKNOWN,
    Closure,
    List,
    Namespace,
    Origin,
    Record,
    Scope,
    Text,
    Type,
    Unknown,
    Value,
    derived,
)
from vibe_check.audit.source.syntax import nodes as n

# The way from a request to its arguments, which names no parameter yet.
_ENVELOPE = frozenset({"Params", "arguments", "Arguments"})
_FILE_SCOPED = ("python", "javascript")
_HARMLESS_PARTS = frozenset(
    {"length", "size", "name", "stem", "suffix", "scheme", "protocol", "port", "Scheme"}
)


class Lookup(ABC):
    def __init__(self, program: Program, loader: "Lookup | None" = None) -> None:
        self.program = program
        self.loader = loader or self
        """Runs top-level statements, which are nobody's doing in particular."""

    @abstractmethod
    def evaluate(self, node: n.Node, frame: Frame) -> Value: ...

    @abstractmethod
    def invoke(self, call: Invocation) -> Value: ...

    @abstractmethod
    def specimen(self, kind: Type) -> Record: ...

    def run_statement(self, statement: Statement, module: Module) -> None:
        statement.has_run = True
        self.evaluate(n.Block([statement.node]), Frame(module.scope))

    def find(self, name: str, scope: Scope) -> Value:
        inner: Scope | None = scope
        while inner is not None:
            if name in inner.names:
                return inner.names[name]
            inner = inner.parent
        module = scope.module
        if (
            name not in module.definitions
            and not module.star_imports
            and module.file.language in _FILE_SCOPED
        ):
            return Unknown(name, name)
        if holder := self.holder_of(name, module, set()):
            return holder.scope.names[name]
        if module.file.language == "rust" and (namespace := self.program.resolve(module, name)):
            return namespace
        return Unknown(name, name)

    def holder_of(self, name: str, module: Module, seen: set[Module]) -> Module | None:
        """The module that gives a top-level name its value, having run what it takes to do so."""
        seen.add(module)
        if name not in module.scope.names:
            for statement in module.definitions.get(name, ()):
                if not statement.has_run:
                    self.loader.run_statement(statement, module)
        if name in module.scope.names:
            return module
        starred = filter(None, (self.program.resolve(module, star) for star in module.star_imports))
        for other in (*(namespace.module for namespace in starred), *self.program.declaring(module, name)):
            if other not in seen and (holder := self.holder_of(name, other, seen)):
                return holder
        return None

    def exported(self, module: Module) -> dict[str, Value]:
        starred = filter(None, (self.program.resolve(module, star) for star in module.star_imports))
        modules = (module, *(namespace.module for namespace in starred))
        return {name: self.find(name, each.scope) for each in modules for name in each.definitions}

    def load(self, node: n.Import, frame: Frame) -> Value:
        source: Value = self.program.resolve(frame.scope.module, node.module)
        if source is None:
            path = node.module.removeprefix("node:")
            source = Unknown(path, path.rpartition(".")[2])
            if node.name == "default":
                return source
        return source if node.name in (None, "*") else self.member(source, str(node.name), frame)

    def member(self, base: Value, name: str, frame: Frame, *, is_called: bool = False) -> Value:
        if isinstance(base, Unknown):
            origin = base.origin if is_called or not base.origin else self.narrowed(base.origin, name)
            return Unknown(f"{base.path[-300:]}.{name}", name, base, origin=origin)
        if isinstance(base, Record):
            return self._of_record(base, name, frame)
        if isinstance(base, Namespace):
            return self._of_module(base.module, name, frame)
        if isinstance(base, Type):
            return self._of_type(base, base, name, frame)
        if isinstance(base, str) and name == "value":
            return base
        if isinstance(base, Closure) and name in ("__name__", "__doc__"):
            return base.special(name)
        is_kept = isinstance(base, Text) and name not in _HARMLESS_PARTS
        return Unknown(f"?.{name}", name, base, origin=derived(base).origin if is_kept else None)

    def item(self, base: Value, key: Value, frame: Frame) -> Value:
        if isinstance(base, Unknown):
            if origin := base.origin:
                if isinstance(key, str):
                    return Unknown(origin=self.narrowed(origin, key))
                return Unknown(name="[]", origin=origin)
            keys = key.items if isinstance(key, List) else [key]
            return Unknown(f"{base.path}[]", base.name, base.base, keys)
        match base, key:
            case Record() | Namespace(), str(name):
                return self.member(base, name, frame)
            case Record(), int(position):
                return base.fields.get(str(position), UNKNOWN)
            case List(items), int(position) if -len(items) <= position < len(items):
                return items[position]
            case Closure() | Type(), _:
                return base
        return derived(base) if isinstance(base, List | Text) else UNKNOWN

    def narrowed(self, origin: Origin, name: str) -> Origin | None:
        """Where a named part of an argument, or of the arguments, comes from."""
        if origin.parameter is None:
            return origin if name in _ENVELOPE else Origin(origin.tool, name)
        return None if name in _HARMLESS_PARTS else origin

    def _of_module(self, module: Module, name: str, frame: Frame) -> Value:
        if holder := self.holder_of(name, module, set()):
            return holder.scope.names[name]
        if child := self.program.submodule(module, name):
            return Namespace(child)
        if module.file.language == "rust":
            return self.program.resolve(module, f"crate.{name}")
        if name == "default":
            return Namespace(module)
        default = self.find("default", module.scope)
        return (
            default.fields.get(name, UNKNOWN) if isinstance(default, Record) else Unknown(f"?.{name}", name)
        )

    def _of_record(self, record: Record, name: str, frame: Frame) -> Value:
        if name in record.fields:
            value = record.fields[name]
            if isinstance(value, Closure) and value.function.receiver and value.receiver is None:
                return replace(value, receiver=record)
            return value
        if isinstance(record.type, Type):
            return self._of_type(record.type, record, name, frame)
        if isinstance(record.type, Unknown):
            return Unknown(f"{record.type.path}().{name}", name, record)
        rest = record.fields.get("**")
        origin = self.narrowed(rest.origin, name) if isinstance(rest, Unknown) and rest.origin else None
        return Unknown(f"?.{name}", name, record, origin=origin)

    def _of_type(self, kind: Type, receiver: Record | Type, name: str, frame: Frame) -> Value:
        if method := self.method(kind.lineage(), name, receiver):
            return self.invoke(Invocation(method, (), {}, frame)) if method.function.is_getter else method
        for owner in kind.lineage():
            if slot := next((slot for slot in owner.node.fields if slot.name == name), None):
                return self._field(owner, slot, receiver)
        if kind.scope.module.file.language == "rust":
            constant = self.find(f"{kind.node.name}.{name}", kind.scope)
            if not isinstance(constant, Unknown):
                return constant
        outside = [base.path for base in kind.outside_bases() if base.name not in ("ABC", "Generic")]
        return Unknown(f"{outside[0]}().{name}" if outside else f"?.{name}", name, receiver)

    def method(self, lineage: list[Type], name: str, receiver: Value) -> Closure | None:
        for owner in lineage:
            for function in owner.node.methods:
                if function.name == name:
                    return Closure(function, owner.scope, receiver, owner)
            if owner.scope.module.file.language in ("go", "rust"):
                found = self.find(f"{owner.node.name}.{name}", owner.scope)
                if isinstance(found, Closure):
                    return replace(found, receiver=receiver, owner=owner)
        return None

    def _field(self, owner: Type, slot: n.Slot, receiver: Record | Type) -> Value:
        held = receiver.fields if isinstance(receiver, Record) else receiver.constants
        if slot.name not in held:
            held[slot.name] = UNKNOWN  # Ends a definition that refers to itself.
            frame = Frame(Scope(owner.scope.module, owner.scope, {"this": receiver}))
            value = self.loader.evaluate(slot.default, frame) if slot.default else None
            held[slot.name] = self.blank(slot, owner.scope) if value is None else value
        return held[slot.name]

    def blank(self, slot: n.Slot, scope: Scope) -> Value:
        """What can be said of a value from its declared type alone."""
        kind = self.loader.evaluate(slot.type, Frame(scope)) if slot.type else None
        while isinstance(kind, Unknown) and kind.name in ("|", "Optional", "Arc", "Box") and kind.args:
            kind = kind.args[0]
        if isinstance(kind, Type) and not kind.node.is_enum:
            return self.loader.specimen(kind)
        is_imported = isinstance(kind, Unknown) and "." in kind.path and not kind.path.startswith("typing")
        return Unknown(f"{kind.path}()") if is_imported and isinstance(kind, Unknown) else Unknown()
