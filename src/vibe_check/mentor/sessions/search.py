"""Find sessions by what was said or done in them."""

import re

from vibe_check.mentor.sessions.timeline import TimelineEntry
from vibe_check.scope import Scope
from vibe_check.store.browsing import Browser, SessionFilter

MAX_MATCHES = 500


def search_sessions(browser: Browser, query: str, wanted: SessionFilter) -> dict[Scope, TimelineEntry | None]:
    """Each with its latest prompt, message, command or path that has every word. None if its id matched."""
    words = query.casefold().split()
    # Anything else may be escaped in the stored JSON.
    plain = max(re.findall(r"[a-z0-9_./-]+", query.lower()), key=len, default="")
    found: dict[Scope, TimelineEntry | None] = {}
    for scope, event in browser.containing(plain, wanted):
        entry = TimelineEntry(event.id, event.at, event.step, event.body)
        if scope not in found and all(word in entry.subject.casefold() for word in words):
            found[scope] = entry
            if len(found) == MAX_MATCHES:
                break
    return dict.fromkeys(browser.sessions_named(query)) | found
