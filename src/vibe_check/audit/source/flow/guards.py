"""Which checks are in force. One counts only where a value that fails it is refused or replaced."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vibe_check.audit.source.flow import checks
from vibe_check.audit.source.flow.checks import comparisons
from vibe_check.audit.source.flow.checks.model import EVERY, Check
from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.interpreter import Interpreter
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.operators import operate
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    UNKNOWN,
    Closure,
    List,
    Scope,
    Text,
    Unknown,
    Value,
    is_tainted,
    origins,
    truth,
)
from vibe_check.audit.source.syntax import nodes as n

Checks = frozenset[Check]

_COLLECTS = frozenset({"append", "push", "add", "Add"})


class InForce(NamedTuple):
    lasting: Checks = frozenset()
    """A value that fails these raises, so they hold for the callers too."""
    local: Checks = frozenset()
    """These hold until the branch or the function ends."""


@dataclass(slots=True)
class _Fork:
    before: InForce
    tested: Checks
    after: InForce
    is_first_side: bool = True
    values: list[Value] = field(default_factory=list)


@dataclass(slots=True)
class _Outcome:
    """What the returns of one call add up to."""

    lasting: set[Check] = field(default_factory=set)
    local: set[Check] = field(default_factory=set)
    vouched: set[Check] = field(default_factory=set)
    """Checks that were in force where their argument was returned."""
    unlisted: set[str | None] = field(default_factory=set)
    """Arguments that are returned somewhere without having been found in a list."""
    told: set[Check] = field(default_factory=set)
    """Checks whose outcome the result tells to the caller."""


class Guarded(Interpreter):
    """It errs towards trust: a check that is made on one way through a function counts for all."""

    def __init__(self, loader: Lookup) -> None:
        super().__init__(loader.program, loader)
        self.in_force = InForce()
        self.evaluated: list[Check] = []
        """Each check as it is made, or as a name that holds its outcome is read."""
        self._reader = checks.Reader()
        self._held: dict[tuple[Scope, str], Checks] = {}
        self._forks: list[_Fork] = []
        self._outcomes = [_Outcome()]
        self._raises = 0

    def checks_on(self, parameter: str | None) -> list[Check]:
        """A check of an object counts for its fields."""
        names = parameter, (parameter or "").partition(".")[0]
        return [check for held in self.in_force for check in held if check.parameter in names]

    def trust(self, call: Invocation) -> None:
        """For a function that will not be gone into."""
        self._see(checks.by_name(call))

    def invoke(self, call: Invocation) -> Value:
        if not (call.is_given_argument or is_tainted(call.receiver)):
            return super().invoke(call)
        if isinstance(call.callee, Closure):
            result = super().invoke(call)
            self._see(checks.by_name(call, is_read=True))
            return result
        if call.name in _COLLECTS and self.in_force.local and isinstance(call.receiver, List):
            call.args = [self._as_checked(value) for value in call.args]
        self._see(self._reader.checks_in(call))
        return checks.replaced(call) or super().invoke(call)

    def _as_checked(self, value: Value) -> Value:
        """What is put by where a check has passed stays harmless after that branch."""
        for check in self.in_force.local:
            if isinstance(value, Unknown) and _carries(value, check):
                value = checks.harmless(value, check.fits)
        return value

    def operation(self, node: n.Operation, frame: Frame) -> Value:
        start = len(self.evaluated)
        values = [self.evaluate(operand, frame) for operand in node.operands]
        is_negated = node.operator == "not"
        match node.operator, values:
            case "in", [item, holder] if is_tainted(item) or is_tainted(holder, 0):
                self._see(comparisons.of_membership(item, holder))
            case "==" | "!=", [left, right]:
                for value, other in ((left, right), (right, left)):
                    if is_tainted(value, 0):
                        self._see(comparisons.of_equality(value, other))
                is_negated = (node.operator == "!=") != (right is None or right is False)
                # An object here may stand for a choice between it and null.
                if right is None and not isinstance(left, CONSTANTS):
                    values = [UNKNOWN, None]
        if is_negated and len(self.evaluated) > start:
            self.evaluated[start:] = [check.negated() for check in self.evaluated[start:]]
        return operate(node.operator, values)

    def find(self, name: str, scope: Scope) -> Value:
        if self._held and (scope, name) in self._held:
            self.evaluated += self._held[scope, name]
        return scope.names[name] if name in scope.names else super().find(name, scope)

    def assign(self, node: n.Assign, frame: Frame) -> Value:
        start = len(self.evaluated)
        value = self.evaluate(node.value, frame)
        if len(self.evaluated) > start:
            self._hold(node.target, self.evaluated[start:], frame)
        self.bind(node.target, value, frame, node.line)
        return value

    def call(self, node: n.Call, frame: Frame, is_statement: bool = False) -> Value:
        start = len(self.evaluated)
        result = super().call(node, frame, is_statement)
        if is_statement and len(self.evaluated) > start and isinstance(node.callee, n.Member):
            # The object keeps the outcome, as a cursor does its rows.
            self._hold(
                node.callee.base, self.evaluated[start:] if node.callee.name == "execute" else (), frame
            )
        return result

    def choose(self, node: n.If, frame: Frame) -> Value:
        start = len(self.evaluated)
        settled = self.settle(node, frame)
        tested = frozenset(self.evaluated[start:])
        del self.evaluated[start:]
        if settled is not None:
            return self.evaluate(node.then if settled else node.otherwise, frame)
        otherwise = node.otherwise
        if otherwise is n.EMPTY and (name := _tested_for_presence(node.test)):
            # After `if name: name = clean(name)`, what was not cleaned is empty.
            is_argument = isinstance(held := frame.scope.names.get(name.name), Unknown) and held.origin
            otherwise = n.Assign(name, n.NULL) if is_argument else otherwise
        return self.fork(node, [node.then, otherwise], frame, tested)

    def fork(
        self, where: n.Node, sides: Sequence[n.Node], frame: Frame, tested: Checks = frozenset()
    ) -> Value:
        fork = _Fork(self.in_force, tested, self.in_force)
        self._forks.append(fork)
        value = super().fork(where, sides, frame)
        self._forks.pop()
        self.in_force = fork.after
        for check in tested if len(fork.values) == 2 else ():
            # As in `name if is_plain(name) else "default"`.
            if isinstance(value, Unknown | Text) and _is_left_out(check, *fork.values):
                value = checks.harmless(value, check.fits)
        return value

    def take_side(self, side: n.Node, position: int, frame: Frame) -> Value:
        fork = self._forks[-1]
        self.in_force, fork.is_first_side = fork.before, position == 0
        passed = fork.tested and frozenset(
            it for it in fork.tested if it.passes_when in (None, position == 0)
        )
        if passed:
            self._enforce(local=passed)
        raises = self._raises
        value = self.evaluate(side, frame)
        reached, self.in_force = self.in_force, fork.after
        if not frame.ended_by and reached is not fork.before:
            self._enforce(reached.lasting, reached.local - passed)
        if fork.tested:
            fork.values.append(value)
            self._judge_side(fork, frame, has_raised=self._raises > raises)
        fork.after = self.in_force
        return value

    def _judge_side(self, fork: _Fork, frame: Frame, *, has_raised: bool) -> None:
        failed = [each for each in fork.tested if each.passes_when is not fork.is_first_side]
        if isinstance(frame.ended_by, n.Raise):
            self._enforce(lasting=failed)
        elif frame.ended_by:
            self._enforce(local=failed)
        if has_raised:
            self._enforce(lasting=(each for each in failed if not each.passes_when))
        for name, old in (frame.overwritten or {}).items():
            new = frame.scope.names[name]
            self._enforce(
                lasting=(each for each in failed if _carries(old, each) and not _carries(new, each))
            )
            if not is_tainted(new):
                self._hold(n.Name(name), self._told_by(new, [fork]), frame)

    def loop(self, node: n.Loop, frame: Frame) -> Value:
        start, before, raises = len(self.evaluated), self.in_force.local, self._raises
        over = self.evaluate(node.over, frame)
        self._hold(node.target, self.evaluated[start:], frame)
        result = self.loop_over(node, over, frame)
        if self.in_force.local is not before and _never_returns(node.body):
            # Skipping an item refuses an argument only if the items are that argument.
            kept = before.union(each for each in self.in_force.local if _carries(over, each))
            self.in_force = self.in_force._replace(local=kept)
            self._enforce(lasting=kept - before if self._raises > raises else ())
        return result

    def leave(self, node: n.Return, frame: Frame) -> Value:
        start = len(self.evaluated)
        super().leave(node, frame)
        value, outcome = frame.exits[-1].value if frame.exits else None, self._outcomes[-1]
        inside = len(frame.branches) - len(frame.caller.branches if frame.caller else ())
        outcome.told.update(
            self.evaluated[start:], self._told_by(value, self._forks[-inside:] if inside else ())
        )
        vouched = [each for each in self.in_force.local if _carries(value, each)]
        if isinstance(value, Unknown) and value.origin and not any(each.fits == EVERY for each in vouched):
            outcome.unlisted.add(value.origin.parameter)
        outcome.vouched.update(vouched)
        outcome.lasting |= self.in_force.lasting
        outcome.local |= self.in_force.local
        return UNKNOWN

    def abandon(self, node: n.Raise | n.Continue, frame: Frame) -> Value:
        self._raises += isinstance(node, n.Raise)
        return super().abandon(node, frame)

    def run_body(self, body: n.Node, frame: Frame) -> None:
        before, start, outcome = self.in_force, len(self.evaluated), _Outcome()
        self._outcomes.append(outcome)
        super().run_body(body, frame)
        self._outcomes.pop()
        # A function that ends by raising lets a value out only by its earlier returns.
        outcome.lasting |= outcome.local if isinstance(frame.ended_by, n.Raise) else self.in_force.lasting
        outcome.lasting.update(
            each for each in outcome.vouched if each.fits != EVERY or each.parameter not in outcome.unlisted
        )
        self.in_force = before
        self._enforce(lasting=outcome.lasting - before.local)
        self.evaluated[start:] = outcome.told

    def _see(self, found: Iterable[Check]) -> None:
        for check in found:
            if check.raises:
                self._enforce(lasting=[check])
            else:
                self.evaluated.append(check)

    def _enforce(self, lasting: Iterable[Check] = (), local: Iterable[Check] = ()) -> None:
        both = InForce(self.in_force.lasting.union(lasting), self.in_force.local.union(local))
        if both != self.in_force:
            self.in_force = both

    def _hold(self, target: n.Node, found: Iterable[Check], frame: Frame) -> None:
        if held := frozenset(found):
            for name in _names_in(target):
                key = frame.scope, name
                self._held[key] = held.union(self._held.get(key, ()))

    def _told_by(self, value: Value, forks: Iterable[_Fork]) -> Iterator[Check]:
        """The checks that chose a value, as a test of that value would see them."""
        is_true = True if isinstance(value, Text) else truth(value)
        for fork in forks:
            for check in fork.tested:
                if is_true is None or check.passes_when is None:
                    yield check.turned(None)
                else:
                    yield check.turned(is_true == (check.passes_when is fork.is_first_side))


def _carries(value: Value, check: Check) -> bool:
    return any(
        each.parameter == check.parameter and not check.fits & each.harmless for each in origins(value)
    )


def _is_left_out(check: Check, first: Value, second: Value) -> bool:
    kept = _carries(first, check), _carries(second, check)
    return kept[0] != kept[1] and check.passes_when in (None, kept[0])


def _tested_for_presence(test: n.Node) -> n.Name | None:
    match test:
        case (n.Name() as name) | n.Operation("!=", [n.Name() as name, n.Constant(None)]):
            return name
    return None


def _names_in(target: n.Node) -> Iterator[str]:
    match target:
        case n.Name(name):
            yield name
        case n.Items(items):
            for item in items:
                yield from _names_in(item)
        case n.Fields(entries):
            for _, item in entries:
                yield from _names_in(item)


def _never_returns(node: n.Node) -> bool:
    match node:
        case n.Block(body):
            return all(map(_never_returns, body))
        case n.If(_, then, otherwise):
            return _never_returns(then) and _never_returns(otherwise)
        case n.Loop(body=inner) | n.Try(body=inner):
            return _never_returns(inner)
    return not isinstance(node, n.Return)
