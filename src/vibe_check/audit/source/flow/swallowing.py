"""Catch-all blocks after which nobody learns of the failure."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from vibe_check.audit.source.syntax import nodes as n

_MAY_FAIL = re.compile(r"close|unlink|remove|^rm|kill|clean|parse|loads|progress|^(?:int|float)$")


class Swallow(NamedTuple):
    what: str
    is_explained: bool
    returns_at: int | None = None


def swallowed(catch: n.Catch, attempt: n.Try, function: n.Function) -> Swallow | None:
    if not catch.catches_all:
        return None
    holds_result = any(isinstance(node, n.Return) for node in attempt.body.body)
    is_last = isinstance(function.body, n.Block) and function.body.body[-1] is attempt
    *before, last = catch.body.body or [n.EMPTY]
    if not all(map(_is_logging, before)):
        return None
    if holds_result and is_last and (last is n.EMPTY or _is_logging(last)):
        return Swallow("every exception is caught, and the tool returns nothing", False)
    match last:
        case n.Block([]) if holds_result and _tries_again(attempt, function):
            return None
        case n.Block([]) if not _is_incidental(attempt):
            return Swallow("every exception is caught and nothing is done", catch.has_comment)
        case n.Return(n.Constant(None | "") | n.Items([]) | n.Template([]) | n.Fields([]), line):
            return Swallow(
                "every exception is caught and an empty result is returned", catch.has_comment, line
            )
    return None


def attempts_in(nodes: Sequence[n.Node]) -> Iterator[n.Try]:
    for node in nodes:
        match node:
            case n.Try():
                yield node
            case n.Block(body):
                yield from attempts_in(body)
            case n.If(_, then, otherwise):
                yield from attempts_in([then, otherwise])
            case n.Loop(body=inner):
                yield from attempts_in([inner])


def _is_logging(node: n.Node) -> bool:
    match node:
        case n.Call(n.Member(_, name) | n.Name(name)):
            return name.removeprefix("Log").lower() in (
                "debug",
                "info",
                "warn",
                "warning",
                "error",
                "exception",
                "log",
                "print",
                "print_exc",
            )
    return False


def _is_incidental(attempt: n.Try) -> bool:
    """Tidying up, or trying to parse something, may fail without the tool having failed."""
    match attempt.body.body:
        case [n.Assign(_, n.Constant())]:
            return True
        case [n.Call(callee) | n.Assign(_, n.Call(callee))] if isinstance(callee, n.Member | n.Name):
            return _MAY_FAIL.search(callee.name) is not None
    return False


def _tries_again(attempt: n.Try, function: n.Function) -> bool:
    """One way to the result is tried, and then another whose failure is its own affair."""
    statements = function.body.body if isinstance(function.body, n.Block) else ()
    after = list(dropwhile(lambda node: node is not attempt, statements))[1:]
    values = (node.value if isinstance(node, n.Assign | n.Return) else node for node in after)
    return any(isinstance(node, n.Call | n.Try | n.Raise) for node in values)
