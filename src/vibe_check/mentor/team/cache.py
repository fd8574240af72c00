"""Joining and leaving a team, and the copy of its rules and lessons in a member's own store."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from vibe_check.errors import InputError, VibeCheckError
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.team.client import TeamClient
from vibe_check.mentor.team.membership import Membership, SyncStatus
from vibe_check.mentor.team.protocol import Snapshot, TeamLesson, TeamRule
from vibe_check.mentor.team.refresh import STATUS_FILE
from vibe_check.settings import MEMBERSHIP_FILE, Settings
from vibe_check.store.database import CACHED, Database
from vibe_check.store.lessons import Lesson
from vibe_check.store.rules import RuleStore


def joined(settings: Settings) -> Membership:
    if membership := Membership.load(settings.home):
        return membership
    raise InputError("this machine has joined no team; run `vibe-check team join URL`")


def join(settings: Settings, membership: Membership) -> SyncStatus:
    """Nothing changes unless the server accepts the token."""
    snapshot = TeamClient(membership).snapshot()
    membership.save(settings.home)
    return _keep(settings, membership, snapshot)


def sync(settings: Settings) -> SyncStatus:
    """On any failure the cache stays as it was, and in force."""
    membership = joined(settings)
    try:
        return _keep(settings, membership, TeamClient(membership).snapshot())
    except VibeCheckError as error:
        replace(SyncStatus.load(settings.home), problem=str(error)).save(settings.home)
        raise


def leave(settings: Settings) -> bool:
    """False if there was no team to leave."""
    was_member = (settings.home / MEMBERSHIP_FILE).exists()
    with closing(Database(settings)) as database, database.transaction():
        _replace_cache(database, [], [])
        for name in (MEMBERSHIP_FILE, STATUS_FILE):
            (settings.home / name).unlink(missing_ok=True)
    return was_member


def _keep(settings: Settings, membership: Membership, snapshot: Snapshot) -> SyncStatus:
    status = SyncStatus(
        time.time(), snapshot.member, snapshot.admin, len(snapshot.rules), len(snapshot.lessons)
    )
    with closing(Database(settings)) as database, database.transaction():
        # The user may have left, or joined another team, while the server was answering.
        if Membership.load(settings.home) == membership:
            _replace_cache(database, snapshot.rules, snapshot.lessons)
            status.save(settings.home)
    return status


def _replace_cache(database: Database, rules: Sequence[TeamRule], lessons: Sequence[TeamLesson]) -> None:
    """Writes only the lessons that changed, since hooks wait for this transaction."""
    RuleStore(database).cache_team_rules({rule.id: rule.text for rule in rules})
    book = LessonBook(database.seen_by(CACHED))
    cached = {_content(lesson): lesson.id for lesson in book.all()}
    wanted = {_content(lesson): lesson for lesson in lessons}
    book.remove(lesson_id for content, lesson_id in cached.items() if content not in wanted)
    for content, lesson in wanted.items():
        if content not in cached:
            book.adopt(lesson.to_lesson())


def _content(lesson: Lesson | TeamLesson) -> tuple[object, ...]:
    return lesson.type, lesson.category, lesson.mistake, lesson.solution, lesson.count, lesson.author
