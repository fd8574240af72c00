"""Play a run to a mentor as hooks would: each action before it runs, and again with its result."""

from dataclasses import replace

from tests.support.runs import as_event
from vibe_check.mentor.events import ACTION_TYPES


def play(mentor, session, *records, project="/srv/shop"):
    """Each verdict that is not `proceed`, by position from 1 and by "before", "after" or the type."""
    heard = {}
    for position, record in enumerate(records, 1):
        event = replace(as_event(record, project), session=session, project=project)
        moments = {event.type: event}
        if event.type in ACTION_TYPES:
            moments = {"before": replace(event, result=None), "after": event}
        for name, moment in moments.items():
            verdict = mentor.review(moment)
            if verdict.decision != "proceed":
                heard[position, name] = verdict
            if verdict.stops:
                break
    return heard
