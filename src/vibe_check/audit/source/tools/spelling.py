"""Names that a program spells out of its classes' own: `DiskUseTool` served as `disk_use`."""

import re
import warnings

from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.interpreter import Interpreter
from vibe_check.audit.source.resolver.subtypes import subtypes
from vibe_check.audit.source.resolver.values import List, Record, Type, Unknown, Value, outline
from vibe_check.audit.source.syntax import nodes as n

_LONGEST_NAME = 64
_CLASS_NAME = {"python": "__qualname__", "javascript": "name", "csharp": "Name"}
_STRING_METHODS = {
    **{name: name for name in ("removesuffix", "removeprefix", "strip", "lstrip", "rstrip")},
    **{name: name for name in ("isupper", "islower", "isdigit")},
    **dict.fromkeys(("endswith", "endsWith", "EndsWith"), "endswith"),
}
_REPEATS = re.compile(r"[*+{]|(?<!\()\?")
_MOST_REPEATS = 3


class Spelling(Interpreter):
    _asked_for: Type | None = None
    """The class that an instance was last asked for."""

    def member(self, base: Value, name: str, frame: Frame, *, is_called: bool = False) -> Value:
        found = super().member(base, name, frame, is_called=is_called)
        kind = base.type if isinstance(base, Record) else base
        if not isinstance(kind, Type) or is_called:
            return found
        if name in ("__class__", "constructor"):
            self._asked_for = kind
            return kind
        # A search of a module's exports for objects with a `name` must not take every class for a tool.
        if frame.language == "javascript" and kind is not self._asked_for:
            return found
        # A class method that is called on an instance is given that instance here.
        is_name = name == "__name__" or (kind is base and name == _CLASS_NAME.get(frame.language))
        return kind.node.name if is_name and isinstance(found, Unknown) else found

    def item(self, base: Value, key: Value, frame: Frame) -> Value:
        if isinstance(base, str) and isinstance(key, Unknown) and key.path == "slice()":
            return _sliced(base, *key.args or ()) or super().item(base, key, frame)
        return super().item(base, key, frame)

    def loop(self, node: n.Loop, frame: Frame) -> Value:
        over = self.evaluate(node.over, frame) if isinstance(node.over, n.Name) else None
        if isinstance(over, str) and 0 < len(over) <= _LONGEST_NAME:
            node = n.Loop(node.target, n.Items([n.Constant(letter) for letter in over]), node.body)
        return super().loop(node, frame)

    def invoke(self, call: Invocation) -> Value:
        if isinstance(call.callee, Unknown):
            found = self._of_class(call)
            found = _of_string(call) if found is None else found
            if found is not None:
                return found
        return super().invoke(call)

    def _of_class(self, call: Invocation) -> Value:
        subject = call.argument(0) if call.path == "type" else call.receiver
        if isinstance(subject, Record) and call.name in ("type", "getClass", "GetType"):
            return subject.type if isinstance(subject.type, Type) else None
        if call.path in ("getClass", "GetType"):
            this = self.find("this", call.frame.scope)
            return this.type if isinstance(this, Record) else None
        if isinstance(subject, Type) and call.name == "GetMethod":
            return self.method(subject.lineage(), outline(call.argument(0)), subject)
        if isinstance(subject, Type) and call.name == "__subclasses__":
            return List(list(subtypes(subject, self)), False)
        return subject.node.name if isinstance(subject, Type) and call.name == "getSimpleName" else None


def _of_string(call: Invocation) -> Value:
    text, args = call.receiver, call.args
    match call.path, text, args:
        case "re.sub", _, [str(pattern), str(new), str(name)]:
            return _substituted(name, pattern, new)
        case "re.compile().sub", Unknown(args=[str(pattern)]), [str(new), str(name)]:
            return _substituted(name, pattern, new)
        case "Regex.Replace", _, [str(name), str(pattern), str(new)]:
            return _substituted(name, pattern, _python_groups(new))
    if not isinstance(text, str):
        return None
    match call.name, args:
        case "replace" | "replaceAll", [Unknown(path="RegExp()", args=[str(pattern), *flags]), str(new)]:
            return _substituted(text, pattern, _python_groups(new), once="g" not in str(flags))
        case "replaceAll", [str(pattern), str(new)] if call.frame.language == "java":
            return _substituted(text, pattern, _python_groups(new))
        case "slice", [*bounds]:
            return _sliced(text, *bounds)
        case name, [str()] | [] if name in _STRING_METHODS and bool(args) != name.startswith("is"):
            result: Value = getattr(text, _STRING_METHODS[name])(*args)
            return result
    return None


def _sliced(text: str, start: Value = None, end: Value = None, *rest: Value) -> str | None:
    if isinstance(start, int | None) and isinstance(end, int | None) and not rest:
        return text[start:end]
    return None


def _python_groups(replacement: str) -> str:
    return re.sub(r"\$(\d|&)", lambda match: rf"\g<{match[1].replace('&', '0')}>", replacement)


def _substituted(name: str, pattern: str, replacement: str, *, once: bool = False) -> str | None:
    """The pattern is the audited program's, so only one that cannot backtrack for long is run."""
    is_quick = len(_REPEATS.findall(pattern)) <= _MOST_REPEATS and not re.search(r"\)[*+]|\{", pattern)
    if (
        not is_quick
        or pattern.count("|") > _MOST_REPEATS
        or max(map(len, (name, pattern, replacement))) > _LONGEST_NAME
    ):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.sub(pattern, replacement, name, count=int(once))
    except (re.error, IndexError):
        return None
