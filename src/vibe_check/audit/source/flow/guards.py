"""Which arguments the code has checked. A check is trusted without being judged."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import get_args

from vibe_check.audit.source.flow.sinks import Kind, Sink
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Text, Unknown, Value, origins

_GUARD = re.compile(
    r"valid(?:ate|_|[A-Z]|$)|[sS]aniti[sz]e|Valid|[eE]scape|^(?:check|ensure|assert|verify|guard|confine)(?:_|[A-Z])"
    r"|[sS]afe_?(?!_?(?:[pP]arse|load|json|Json|get|Get|str|Str))|[aA]llowed|[wW]ithin|[iI]nside"
    r"|^(?:(?:is_)?relative_to|relative|Rel|commonpath|[sS]tarts_?[wW]ith|HasPrefix|IsLocal|strip_prefix"
    r"|(?:full|is_)?match|MatchString|test|is(?:alnum|alpha|digit|identifier))$"
)
_NOT_A_GUARD = re.compile(
    r"model_validate|check_(?:output|call)|[uU]nsafe|[iI]nvalidate|[uU]nescape|[eE]xists|[_a-z][dD]ir$"
)
# A path that is inside its folder may still hold `; rm`.
_ONLY_OF_PLACES = re.compile(r"path|url|uri|file|relative|within|inside|starts_?with|prefix", re.IGNORECASE)
_MEMBERSHIP = frozenset({"includes", "has", "contains", "Contains"})
_TRAVERSALS = ("..", "../", "/")
_PLACES: tuple[Kind, ...] = ("path", "url")
_ALL_KINDS: tuple[Kind, ...] = get_args(Kind)


class Guards:
    def __init__(self) -> None:
        self._checked: dict[str, set[Kind]] = defaultdict(set)

    def see_call(self, call: Invocation) -> None:
        name = call.name
        if name in _MEMBERSHIP and call.args:
            self.see_membership(call.args[-1], call.args[0] if call.args[1:] else call.receiver)
        elif kinds := _checked_by(name):
            receiver = call.receiver if isinstance(call.receiver, Unknown | Text) else None
            for value in (receiver, *call.args, *call.keywords.values()):
                self._mark(value, kinds)

    def see_membership(self, item: Value, holder: Value) -> None:
        if item in _TRAVERSALS:
            self._mark(holder, _PLACES)
        else:
            self._mark(item, _ALL_KINDS)

    def covers(self, parameter: str | None, sink: Sink) -> bool:
        kinds = self._checked.get(parameter or "", set())
        # A tool that takes a whole query can do little more than look at how it starts.
        return sink.kind in kinds or (bool(kinds) and sink.kind == "sql" and isinstance(sink.value, Unknown))

    def _mark(self, value: Value, kinds: tuple[Kind, ...]) -> None:
        for origin in origins(value, 0):
            if origin.parameter:
                self._checked[origin.parameter].update(kinds)


@lru_cache(maxsize=4096)
def _checked_by(name: str) -> tuple[Kind, ...]:
    if not _GUARD.search(name) or _NOT_A_GUARD.search(name):
        return ()
    return _PLACES if _ONLY_OF_PLACES.search(name) else _ALL_KINDS
