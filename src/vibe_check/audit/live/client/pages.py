"""Read every page of a list."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from vibe_check.audit.live.client.replies import Reply
from vibe_check.audit.live.client.session import Session
from vibe_check.excerpts import excerpt

_MAX_PAGES = 2_000
_MAX_ITEMS = 50_000


@dataclass(slots=True)
class Listed:
    items: list[Any] = field(default_factory=list)
    fault: str | None = None
    """Why the end was not reached."""
    request: Mapping[str, Any] = field(default_factory=dict)
    last: Reply = field(default_factory=Reply)


def read_list(session: Session, method: str, key: str, *, is_optional: bool = False) -> Listed:
    """A server that lacks an optional list may ignore the request, which is not worth a whole time-out."""
    ask = session.probe if is_optional else session.request
    listed, params = Listed(), dict[str, Any]()
    cursors: set[str] = set()
    previous: Any = None
    while len(cursors) < _MAX_PAGES and len(listed.items) < _MAX_ITEMS:
        listed.request, listed.last = {"method": method, "params": params}, ask(method, params)
        page, cursor = listed.last.result.get(key), listed.last.result.get("nextCursor")
        if not isinstance(page, list):
            why = f"its result has no {key} array" if listed.last.is_result else excerpt(listed.last.summary)
            listed.fault = f"{method} fails{' after its first page' if cursors else ''}: {why}"
            return listed
        if json.dumps(cursor) in cursors or (page and page == previous):
            listed.fault = f"{method} repeats a page or its cursor, and never ends"
            return listed
        listed.items += page
        # Clients stop at an empty cursor too.
        if cursor in (None, ""):
            return listed
        cursors.add(json.dumps(cursor))
        params, previous = {"cursor": cursor}, page
    listed.fault = f"{method} has not ended after {len(cursors):,} pages and {len(listed.items):,} entries"
    return listed
