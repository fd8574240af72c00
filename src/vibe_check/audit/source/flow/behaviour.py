"""What a tool's handler was seen to do."""

import re
from dataclasses import dataclass, field, fields

from vibe_check.audit.source.flow.sinks import Kind
from vibe_check.audit.source.flow.swallowing import Swallow
from vibe_check.audit.source.resolver.frames import Exit, Invocation
from vibe_check.audit.source.resolver.values import Place, Unknown, Value
from vibe_check.audit.source.syntax import nodes as n

_STDOUT = re.compile(
    r"print|pprint\.pprint|rich\.print|sys\.stdout\.write|console\.(?:log|info|debug|table|dir)"
    r"|process\.stdout\.write|fmt\.Print(?:f|ln)?|os\.Stdout\.Write\w*|println?!|print!"
    r"|System\.out\.print(?:f|ln)?|Console\.(?:Out\.)?Write(?:Line)?(?:Async)?"
)
_SETS_UP_LOGGING = frozenset({"logging.basicConfig", "logging.StreamHandler", "loguru.logger.add"})


@dataclass(frozen=True, slots=True)
class Reach:
    """An argument that arrives at a sink."""

    kind: Kind
    parameter: str | None
    route: tuple[tuple[str, Place], ...]
    """Each call and variable on the way, and last the sink."""
    is_whole: bool
    """The argument is the whole value, not spliced into one."""
    remark: str = ""
    is_first_word_checked: bool = False
    """Of a whole query: how it starts was checked, and no more."""
    is_folder: bool = False
    """Of a path that is only read: the argument gives the folder, and the server names the file in it."""


@dataclass(frozen=True, slots=True)
class Act:
    what: str
    place: Place
    span: n.Span = (0, 0)
    parameter: str | None = None
    """The one that it counts by, if it does so only because an argument reaches it."""


@dataclass(slots=True)
class Behaviour:
    reaches: list[Reach] = field(default_factory=list)
    changes: list[Act] = field(default_factory=list)
    prints: list[Act] = field(default_factory=list)
    shares_stdin: list[Act] = field(default_factory=list)
    swallows: list[tuple[Swallow, Place]] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    lost: list[Act] = field(default_factory=list)

    def copy(self) -> "Behaviour":
        return Behaviour(*(list(getattr(self, each.name)) for each in fields(self)))


def writes_to_stdout(call: Invocation) -> bool:
    if call.path in _SETS_UP_LOGGING:
        return _is_stdout(call.argument(0, "stream", "sink"))
    if not _STDOUT.fullmatch(call.path):
        return False
    stream = call.keywords.get("file")
    return stream is None or _is_stdout(stream)


def _is_stdout(stream: Value) -> bool:
    return isinstance(stream, Unknown) and stream.path == "sys.stdout"
