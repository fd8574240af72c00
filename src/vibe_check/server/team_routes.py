"""`/team`: what `vibe-check team` calls. No MCP tool leads here."""

import re

from pydantic import BaseModel, ValidationError

from vibe_check.errors import InputError, NotAllowedError
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.rules.constitution import Rule
from vibe_check.mentor.team.commons import Commons
from vibe_check.mentor.team.protocol import Lessons, NewRules, Rules, Snapshot, TeamLesson, TeamRule
from vibe_check.server.visit import Caller, RefusalError

_ID = re.compile(r"[0-9]{1,18}")


def answer_team(mentor: Mentor, caller: Caller, method: str, path: str, body: bytes) -> BaseModel:
    """Blocks. `mentor` is the caller's own."""
    parts = [int(part) if _ID.fullmatch(part) else part for part in path.split("/")[2:]]
    try:
        return _answer(Commons(mentor.database, is_admin=caller.is_admin), [method, *parts], body)
    except ValidationError as error:
        first = error.errors()[0]
        raise RefusalError(400, f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}") from None
    except InputError as error:
        raise RefusalError(400, str(error)) from None
    except NotAllowedError as error:
        raise RefusalError(403, str(error)) from None


def _answer(commons: Commons, request: list[int | str], body: bytes) -> BaseModel:
    match request:
        case ["GET"]:
            return Snapshot(
                member=commons.name,
                admin=commons.is_admin,
                rules=[*map(_rule, commons.rules())],
                lessons=[*map(TeamLesson.of, commons.lessons())],
            )
        case ["POST", "rules"]:
            return Rules(rules=[*map(_rule, commons.add_rules(NewRules.model_validate_json(body).rules))])
        case ["DELETE", "rules", int(rule_id)]:
            return _rule(commons.remove_rule(rule_id))
        case ["POST", "lessons"]:
            return TeamLesson.of(commons.publish(TeamLesson.model_validate_json(body).to_lesson()))
        case ["DELETE", "lessons", int(lesson_id)]:
            return TeamLesson.of(commons.withdraw(lesson_id))
        case ["GET", "my-lessons"]:
            return Lessons(lessons=[*map(TeamLesson.of, commons.private_lessons())])
        case ["POST", "my-lessons", int(lesson_id), "publish"]:
            return TeamLesson.of(commons.publish(commons.private_lesson(lesson_id)))
    raise RefusalError(404, "Not found")


def _rule(rule: Rule) -> TeamRule:
    return TeamRule(id=int(rule.id), text=rule.text)
