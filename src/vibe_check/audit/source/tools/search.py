"""Which code to go through in search of tools.

Only code that mentions tools is visited. A function that defines a tool without knowing its name is a
wrapper: its name is sought too, and its callers are visited in the next round.
"""

import re
from abc import abstractmethod
from collections import defaultdict, deque

from vibe_check.audit.source.resolver.frames import Budget, Exit, Frame, Invocation
from vibe_check.audit.source.resolver.modules import Module, Program
from vibe_check.audit.source.resolver.values import (
    Closure,
    List,
    Record,
    Unknown,
    Value,
)
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.hints import Hints
from vibe_check.audit.source.tools.spelling import Spelling

_ROUNDS = 4
_MAX_HELPER_DEPTH = 3
_COST_OF_A_RUN = 50
# Too many functions have these names for their callers to mean anything.
_COMMON_NAMES = re.compile(
    r"__\w+|\w{0,2}|handler?|execute|run|call|main|constructor|get|new|tool|decorat(?:or|e)|wrapper|inner"
)


class Search(Spelling):
    def __init__(self, program: Program, mentions: Hints) -> None:
        super().__init__(program)
        self.too_deep: set[str] = set()
        self._wrappers: dict[str, Closure | None] = {}
        self._new_wrappers: dict[str, Closure | None] = {}
        self._handlers: set[n.Function] = set()
        self._mentions = self._sought = mentions
        self._pending: deque[Closure] = deque()
        self._made: dict[n.Function, Value] = {}
        self._budgets: dict[n.Function, Budget] = defaultdict(Budget)

    @abstractmethod
    def count_definitions(self) -> int: ...

    def run(self) -> None:
        for _ in range(_ROUNDS):
            for module in self.program.modules:
                if self._sought.in_file(module.file):
                    self._visit(module)
            if not self._new_wrappers:
                break
            self._sought = Hints(self._new_wrappers)
            self._wrappers |= self._new_wrappers
            self._new_wrappers = {}

    def _visit(self, module: Module) -> None:
        try:
            reassigned = {id(each) for found in module.definitions.values() if found[1:] for each in found}
            for statement in module.statements:
                is_sought = self._sought.in_span(module.file, statement.span)
                is_due = is_sought or id(statement) in reassigned
                if (is_due and not statement.has_run) or (
                    is_sought and self._wrappers and not _holds_state(statement.node)
                ):
                    self.run_statement(statement, module)
            while self._pending:
                closure = self._pending.popleft()
                # A function that is met again and again draws on one budget.
                budget = self._budgets[closure.function]
                if budget.steps > 0 and closure.function not in self._handlers:
                    budget.steps -= _COST_OF_A_RUN
                    self.run_alone(closure, budget)
        except RecursionError:
            self.too_deep.add(module.file.path)

    def run_guarded(self, closure: Closure) -> list[Exit]:
        try:
            return self.run_alone(closure).exits
        except RecursionError:
            self.too_deep.add(closure.place.file.path)
            return []

    def _queue(self, closure: Closure) -> None:
        if self._sought.in_span(closure.place.file, closure.function.span):
            self._pending.append(closure)

    def should_enter(self, closure: Closure, call: Invocation) -> bool:
        if closure.function in self._handlers:
            return False
        if self._is_about_tools(closure):
            return True
        # The rest matters only if it builds a name, a description or a schema, and such helpers are shallow.
        helpers = sum(not self._is_about_tools(each.closure) for each in call.frame.stack() if each.closure)
        if helpers >= _MAX_HELPER_DEPTH or (closure.function.is_async and not closure.scope.parent):
            return False
        given = (*call.args, *call.keywords.values())
        is_constructor = closure.function.name in ("__init__", "constructor")
        if call.is_statement and not is_constructor and not closure.scope.parent:
            return any(isinstance(value, List | Record | Closure) for value in given)
        return True

    def enter(self, closure: Closure, call: Invocation) -> Value:
        given = (*call.args, *call.keywords.values(), closure.receiver)
        tells_nothing = all(
            value is None or (isinstance(value, Unknown) and value.args is None) for value in given
        )
        if not tells_nothing or closure.scope.parent or closure.scope.module.file.language == "python":
            return super().enter(closure, call)
        # A function that makes tools out of nothing makes the same ones for each of its callers.
        if closure.function not in self._made:
            before, result = self.count_definitions(), super().enter(closure, call)
            if self.count_definitions() == before:
                return result
            self._made[closure.function] = result
        return self._made[closure.function]

    def _is_about_tools(self, closure: Closure) -> bool:
        function = closure.function
        return function.name in self._wrappers or self._mentions.in_span(
            closure.scope.module.file, function.span
        )

    def settle(self, node: n.If, frame: Frame) -> bool | None:
        settled = super().settle(node, frame)
        # A flag that is off by default can be turned on, and then its tools are served.
        is_flag = not (isinstance(node.test, n.Operation) and node.test.operator in ("==", "!=", "or", "in"))
        return None if is_flag and frame.depth == 0 else settled

    def _note_wrappers(self, frame: Frame) -> None:
        names = [frame.closure.function.name] if frame.closure else []
        scope = frame.scope.parent
        while scope and scope.function:
            names, scope = [*names, scope.function.name], scope.parent
        if frame.closure and frame.closure.owner:
            names.append(frame.closure.owner.node.name)
        for name in names:
            if not _COMMON_NAMES.fullmatch(name) and name not in self._wrappers:
                self._new_wrappers[name] = frame.closure if name == names[0] else None


def _holds_state(node: n.Node) -> bool:
    """Running such a statement again would make a second server or a second list."""
    return isinstance(node, n.Assign) and not isinstance(node.value, n.Function | n.Class)
