"""Server-sent events."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from vibe_check.audit.live.client.transport import MAX_MESSAGE_BYTES


class TooLargeError(Exception):
    """A message passed `MAX_MESSAGE_BYTES`."""


@dataclass(frozen=True, slots=True)
class ServerEvent:
    kind: bytes
    data: bytes
    id: bytes | None
    retry_seconds: float | None


def events_in(chunks: Iterable[bytes]) -> Iterator[ServerEvent]:
    partial: list[bytes] = []
    fields: dict[bytes, list[bytes]] = {}
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > MAX_MESSAGE_BYTES:
            raise TooLargeError
        *complete, rest = chunk.split(b"\n")
        for end in complete:
            line, partial = b"".join([*partial, end]).removesuffix(b"\r"), []
            if line:
                name, _, value = line.partition(b":")
                fields.setdefault(name, []).append(value.removeprefix(b" "))
            else:
                yield _event(fields)
                fields, size = {}, 0
        partial.append(rest)


def _event(fields: dict[bytes, list[bytes]]) -> ServerEvent:
    last = {name: values[-1] for name, values in fields.items()}
    retry = last.get(b"retry", b"")
    return ServerEvent(
        kind=last.get(b"event") or b"message",
        data=b"\n".join(fields.get(b"data", ())),
        id=last.get(b"id"),
        retry_seconds=float(retry) / 1000 if retry.isdigit() else None,
    )
