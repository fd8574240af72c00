"""How an action is recognised when it is tried again, and how it is shown."""

import hashlib
import json

from vibe_check.excerpts import excerpt, strip_control_codes
from vibe_check.masking import mask
from vibe_check.mentor.events import Event
from vibe_check.store.holds import Attempt

_MAX_DETAIL_CHARS = 16_000


def attempt_of(event: Event) -> Attempt:
    detail = strip_control_codes(mask(_whole_text(event)[: 2 * _MAX_DETAIL_CHARS]))[:_MAX_DETAIL_CHARS]
    return Attempt(_digest(event, event.cwd), key_of(event), label_of(event), detail, event.agent)


def key_of(event: Event) -> str:
    return _digest(event, None)


def label_of(event: Event) -> str:
    if event.type == "tool":
        return excerpt(f"{event.name} {json.dumps(dict(event.input), ensure_ascii=False, default=str)}", 300)
    return excerpt(event.command or f"{event.type} {event.path}", 300)


def _digest(event: Event, cwd: str | None) -> str:
    arguments = event.input if event.type == "tool" else {}
    text = json.dumps([event.type, cwd, *event.substance, dict(arguments)], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def _whole_text(event: Event) -> str:
    if event.type == "tool":
        return json.dumps(dict(event.input), ensure_ascii=False, default=str, indent=2)
    if event.type == "edit":
        sides = (("-", event.old), ("+", event.new))
        return "\n".join(f"{sign}{line}" for sign, text in sides for line in text.splitlines())
    return event.command or event.content
