"""How Java and C# find things: members by their bare names, overloads, and the class behind an interface."""

import re
from dataclasses import replace

from vibe_check.audit.source.resolver import class_libraries
from vibe_check.audit.source.resolver.calls import Calls
from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.subtypes import implementations
from vibe_check.audit.source.resolver.values import (
    EXCEPTION,
    UNKNOWN,
    Closure,
    List,
    Record,
    Scope,
    Text,
    Type,
    Unknown,
    Value,
)
from vibe_check.audit.source.syntax import CLASS_BASED
from vibe_check.audit.source.syntax import nodes as n

_COLLECTIONS = re.compile(r"I?(?:ReadOnly)?(?:List|Set|Collection|Enumerable)|Iterable")
_HOLDERS = frozenset({"Optional", "IOptions", "Lazy"})
_PLAIN = re.compile(r"[a-z]\w*|String|Object|Integer|Long|Double|Boolean")
_GETTER = n.Function("", 0, (0, 0), tuple, lambda: n.Return(n.Name("value")))


class Classes(Calls):
    def find(self, name: str, scope: Scope) -> Value:
        if name in scope.names:
            return scope.names[name]
        if scope.module.file.language not in CLASS_BASED:
            return super().find(name, scope)
        bare, holders = name.removesuffix("()"), []
        inner = scope
        while inner.parent is not None:
            if name in inner.names:
                return inner.names[name]
            if isinstance(this := inner.names.get("this"), Record | Type):
                if _has_member(this, bare):
                    return self._member_of(this, bare, Frame(scope), is_called=bare != name)
                holders.append(this)
            inner = inner.parent
        if bare == name and not isinstance(found := super().find(name, inner), Unknown):
            return found
        for opened in (node for this in holders for kind in _lineage(this)[:1] for node in kind.node.opened):
            other = self.evaluate(opened, Frame(inner))
            if isinstance(other, Type) and _has_member(other, bare):
                return self._member_of(other, bare, Frame(scope), is_called=bare != name)
        return super().find(bare, inner)

    def load(self, node: n.Import, frame: Frame) -> Value:
        if (
            frame.language == "java"
            and node.name
            and not self.program.resolve(frame.scope.module, node.module)
        ):
            return Unknown(node.name, node.name)
        return super().load(node, frame)

    def member(self, base: Value, name: str, frame: Frame, *, is_called: bool = False) -> Value:
        if frame.scope.module.file.language not in CLASS_BASED:
            return super().member(base, name, frame, is_called=is_called)
        return self._member_of(base, name, frame, is_called=is_called)

    def _member_of(self, base: Value, name: str, frame: Frame, *, is_called: bool) -> Value:
        if isinstance(base, Closure) and is_called:
            # Whatever its interface calls it, a lambda has one method.
            return base
        if name == "Message" and isinstance(base, Unknown) and base.path == EXCEPTION:
            name = "message"
        is_file_name = isinstance(base, Text) and name in ("Name", "getName", "Extension")
        if is_file_name or (name in class_libraries.MEASURES and not isinstance(base, Record | Type)):
            return UNKNOWN
        if is_called and isinstance(base, Record | Type) and (lineage := _lineage(base)):
            if method := self.method(lineage, name, base):
                return method
            field = re.sub(r"^(?:get|is)([A-Z])", lambda match: match[1].lower(), name)
            if frame.language == "java" and _has_member(base, field):
                # The accessor of a record, or one that Lombok writes.
                value = super().member(base, field, frame)
                return Closure(_GETTER, Scope(frame.scope.module, frame.scope, {"value": value}))
        return super().member(base, name, frame, is_called=is_called)

    def _field(self, owner: Type, slot: n.Slot, receiver: Record | Type) -> Value:
        is_static = "static" in slot.tags or "constant" in slot.tags
        return super()._field(owner, slot, owner if is_static else receiver)

    def blank(self, slot: n.Slot, scope: Scope) -> Value:
        if scope.module.file.language not in CLASS_BASED:
            return super().blank(slot, scope)
        return self._injected(self.loader.evaluate(slot.type, Frame(scope)) if slot.type else None)

    def _injected(self, kind: Value) -> Value:
        """What a container of services would hand over for a type."""
        if isinstance(kind, Type):
            is_enum = any("constant" in slot.tags for slot in kind.node.fields)
            return (
                Unknown()
                if is_enum
                else self.loader.specimen(next(iter(implementations(kind, self.loader)), kind))
            )
        if not isinstance(kind, Unknown) or _PLAIN.fullmatch(kind.name) or not kind.name:
            return Unknown()
        inner = kind.args[0] if kind.args else None
        if kind.name in _HOLDERS:
            return self._injected(inner)
        if _COLLECTIONS.fullmatch(kind.name):
            found = (
                implementations(inner, self.loader)
                if isinstance(inner, Type) and inner.node.is_abstract
                else []
            )
            return List(list(map(self.loader.specimen, found)), False) if found else Unknown()
        return Unknown(f"{kind.name}()")

    def invoke(self, call: Invocation) -> Value:
        callee = call.callee
        if call.frame.scope.module.file.language not in CLASS_BASED:
            return super().invoke(call)
        if isinstance(callee, Closure):
            call.direct_to(self._overload(callee, call))
        elif call.name in ("GetRequiredService", "GetService") and "<type>" in call.keywords:
            return self._injected(call.keywords["<type>"])
        elif isinstance(callee, Unknown) and (result := class_libraries.result_of(call, self)) is not None:
            return result
        elif extension := self._extension(call):
            return self.invoke(replace(call, callee=extension, args=[call.receiver, *call.args]))
        result = super().invoke(call)
        if isinstance(callee, Type) and isinstance(result, Record):
            # C# sets properties after the constructor: `new Note(id) { Title = title }`.
            result.fields |= {key: value for key, value in call.keywords.items() if key[0].isupper()}
        return result

    def _extension(self, call: Invocation) -> Closure | None:
        """One that takes other arguments is a namesake of the library's method."""
        if (
            call.frame.language != "csharp"
            or call.receiver is None
            or call.name not in self.program.extensions
        ):
            return None
        module, holder = self.program.extensions[call.name]
        kind = self.loader.find(holder, module.scope)
        method = self.method([kind], call.name, kind) if isinstance(kind, Type) else None
        if method is None or any(
            it.closure and it.closure.function is method.function for it in call.frame.stack()
        ):
            return None
        return method if _takes(method.function, replace(call, args=[None, *call.args])) else None

    def _overload(self, method: Closure, call: Invocation) -> Closure:
        if method.owner is None:
            return method
        inherited = method.owner.lineage()[: 1 if method.function.name == "constructor" else None]
        namesakes = [
            Closure(function, owner.scope, method.receiver, owner)
            for owner in inherited
            for function in owner.node.methods
            if function.name == method.function.name
        ]
        if not namesakes[1:]:
            return method
        running = {frame.closure.function for frame in call.frame.stack() if frame.closure}
        return max(
            namesakes,
            key=lambda it: (_takes(it.function, call), it.function not in running, _fit(it.function, call)),
        )


def _lineage(holder: Record | Type) -> list[Type]:
    kind = holder if isinstance(holder, Type) else holder.type
    return kind.lineage() if isinstance(kind, Type) else []


def _has_member(holder: Record | Type, name: str) -> bool:
    return (isinstance(holder, Record) and name in holder.fields) or any(
        any(it.name == name for it in kind.node.fields) or any(it.name == name for it in kind.node.methods)
        for kind in _lineage(holder)
    )


def _takes(function: n.Function, call: Invocation) -> bool:
    slots = function.parameters
    needed = [slot for slot in slots if not slot.default and not slot.rest and slot.name not in call.keywords]
    return len(needed) <= len(call.args) and (
        len(call.args) <= len(slots) or any(slot.rest for slot in slots)
    )


def _fit(function: n.Function, call: Invocation) -> int:
    """How many arguments are strings where strings are wanted, less those that plainly differ."""
    pairs = [
        (slot.type in (n.Name("String"), n.Name("string")), isinstance(value, str | Text))
        for slot, value in zip(function.parameters, call.args, strict=False)
        if value is not None and not isinstance(value, Unknown)
    ]
    return sum(1 if wanted == given else -1 for wanted, given in pairs)
