"""Most arguments reach no sink, so what helpers make of one is worked out only once it is seen to."""

from collections.abc import Iterable

from vibe_check.audit.source.flow.sinks import row_for
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Unknown, Value, derived, origins

_SKIPPED = "<skipped>"
_ALL = ""
"""The arguments as a whole."""
_PASSES = 2


class Skimming:
    """One for each handler, which is gone through again for as long as `is_stale`."""

    def __init__(self) -> None:
        self.is_stale = True
        self._passes = 0
        self._in_detail: set[str] = set()
        self._skipped: set[str] = set()

    def start(self) -> None:
        self.is_stale, self._skipped = False, set()
        self._passes += 1

    def may_skip(self, call: Invocation) -> bool:
        given = _parameters(_given(call))
        return self._passes <= _PASSES and bool(given) and given.isdisjoint(self._in_detail)

    def skip(self, call: Invocation) -> Unknown:
        self._skipped |= _parameters(_given(call))
        return Unknown(_SKIPPED, origin=derived(*_given(call)).origin)

    def see(self, call: Invocation) -> None:
        """A call into a library."""
        if self._skipped:
            self.see_arrive(_dangerous(call))

    def see_arrive(self, values: Iterable[Value]) -> None:
        """These have reached a sink."""
        arriving = _parameters(values)
        if arriving and (needed := self._skipped & (arriving | {_ALL})):
            self._in_detail |= needed
            self.is_stale = True


def _dangerous(call: Invocation) -> Iterable[Value]:
    row = row_for(call.frame.language, call.path)
    if row is not None:
        return _given(call) if row.kind == "spawn" else row.values(call)
    # The helper may have made a client.
    is_asked = call.path == f"{_SKIPPED}.{call.name}" and call.name != "append" and call.is_given_argument
    return [call.receiver] if is_asked else []


def _given(call: Invocation) -> list[Value]:
    return [*call.args, *call.keywords.values()]


def _parameters(values: Iterable[Value]) -> set[str]:
    return {(origin.parameter or _ALL).partition(".")[0] for value in values for origin in origins(value)}
