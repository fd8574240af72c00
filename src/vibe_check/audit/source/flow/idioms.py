"""Ways of writing a handler that the plain resolver would lose an argument in."""

from dataclasses import replace

from vibe_check.audit.source.flow.checks import harmless
from vibe_check.audit.source.flow.guards import Guarded
from vibe_check.audit.source.flow.helpers import Helpers
from vibe_check.audit.source.flow.results import either_result
from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.values import Record, Scope, Type, Unknown, Value, derived, is_tainted
from vibe_check.audit.source.syntax import nodes as n

_COMMAND = "Command.new()"
_COMMAND_SETTINGS = frozenset(
    {"arg", "args", "stdin", "stdout", "stderr", "env", "current_dir", "kill_on_drop"}
)
_FILLS_ARGUMENT = frozenset({"BindArguments", "Unmarshal", "Decode"})


class Idioms(Guarded):
    def __init__(self, helpers: Helpers) -> None:
        super().__init__(helpers.loader)
        self._helpers = helpers

    def invoke(self, call: Invocation) -> Value:
        if (
            call.path == "isinstance"
            and (answer := _is_instance(call.argument(0), call.argument(1))) is not None
        ):
            return answer
        if call.path == n.YIELD:
            # What a context manager yields is what `with` binds.
            call.frame.yielded = call.argument(0)
        return super().invoke(call)

    def find(self, name: str, scope: Scope) -> Value:
        if name in scope.names and not self._held and scope.parent:
            return scope.names[name]
        value = super().find(name, scope)
        is_unset = (value is None or value is False) and name in scope.module.definitions
        if is_unset and not _is_local(name, scope):
            return self._helpers.set_later(name, None if value is None else False, scope.module)
        return value

    def member(self, base: Value, name: str, frame: Frame, *, is_called: bool = False) -> Value:
        value = super().member(base, name, frame, is_called=is_called)
        if (value is None or value is False) and isinstance(base, Record) and isinstance(base.type, Type):
            return self._helpers.set_later(name, None if value is None else False, base.type.scope.module)
        return value

    def item(self, base: Value, key: Value, frame: Frame) -> Value:
        value = super().item(base, key, frame)
        # A piece between two slashes is as good as a file's base name.
        is_split = isinstance(base, Unknown) and base.name == "split" and base.args == ["/"]
        is_piece = is_split and isinstance(key, int)
        return harmless(value, frozenset({"path"})) if is_piece and isinstance(value, Unknown) else value

    def call(self, node: n.Call, frame: Frame, is_statement: bool = False) -> Value:
        if is_statement and self._helpers.only_raises(node.callee, frame):
            # As with `raise`, how the message is put together does not matter.
            return self.abandon(n.Raise(), frame)
        result = super().call(node, frame, is_statement)
        if isinstance(result, Unknown) and result.args and node.args and _fills_argument(result):
            source = derived(result, result.args[0])
            self.bind(node.args[-1], source, frame)
        elif frame.language == "rust" and isinstance(result, Unknown) and _COMMAND in result.path:
            return self._built(node, result, frame, is_statement)
        return result

    def _built(self, node: n.Node, command: Unknown, frame: Frame, is_statement: bool) -> Unknown:
        """Rust's commands are changed in place, and each method returns the command."""
        if command.name not in _COMMAND_SETTINGS:
            return command
        command = replace(command, path=command.path.partition(_COMMAND)[0] + _COMMAND)
        while isinstance(node, n.Call) and isinstance(node.callee, n.Member):
            node = node.callee.base
        if is_statement and isinstance(node, n.Name) and node.name in frame.scope.names:
            self.bind(node, command, frame)
        return command

    def either_result(self, first: Value, second: Value) -> Value:
        return either_result(first, second)


def _is_local(name: str, scope: Scope) -> bool:
    return scope.parent is not None and (name in scope.names or _is_local(name, scope.parent))


def _is_instance(value: Value, kind: Value) -> bool | None:
    """Known only of a tool's arguments, once they have been made into one of the project's classes."""
    made = value.type if isinstance(value, Record) and value.place and is_tainted(value) else None
    if isinstance(made, Type) and isinstance(kind, Type):
        return any(each.node is kind.node for each in made.lineage())
    return None


def _fills_argument(result: Unknown) -> bool:
    return result.name in _FILLS_ARGUMENT or (result.name == "Parse" and "/zog." in result.path)
