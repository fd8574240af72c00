"""A member's calls to the team server."""

from typing import TypeVar
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, ValidationError

from vibe_check.errors import InputError, VibeCheckError
from vibe_check.excerpts import excerpt
from vibe_check.masking import MASK
from vibe_check.mentor.team.membership import Membership
from vibe_check.mentor.team.protocol import Lessons, NewRules, Rules, Snapshot, TeamLesson, TeamRule
from vibe_check.models.credentials import is_loopback
from vibe_check.store.lessons import Lesson

_Answer = TypeVar("_Answer", bound=BaseModel)
_TIMEOUT_SECONDS = 15


def membership_from(url: str, token: str) -> Membership:
    """Neither is quoted in an error, since they may have been given the wrong way round."""
    try:
        parts = urlsplit(url.strip())
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or parts.username is not None or parts.query or parts.fragment:
        raise InputError("give the server's address alone, such as https://mentor.example.com")
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(
            "the token is empty or damaged; an admin makes one with `vibe-check tokens create NAME`"
        )
    return Membership(parts.geturl().rstrip("/").removesuffix("/mcp"), token)


class TeamClient:
    def __init__(self, membership: Membership) -> None:
        self._membership = membership

    def snapshot(self) -> Snapshot:
        return self._call("GET", "", Snapshot)

    def add_rules(self, texts: list[str]) -> list[TeamRule]:
        """Returns those that were new."""
        return self._call("POST", "/rules", Rules, NewRules(rules=texts)).rules

    def remove_rule(self, rule_id: int) -> TeamRule:
        return self._call("DELETE", f"/rules/{rule_id}", TeamRule)

    def private_lessons(self) -> list[TeamLesson]:
        return self._call("GET", "/my-lessons", Lessons).lessons

    def publish(self, lesson: Lesson) -> TeamLesson:
        return self._call("POST", "/lessons", TeamLesson, TeamLesson.of(lesson))

    def publish_private(self, lesson_id: int) -> TeamLesson:
        return self._call("POST", f"/my-lessons/{lesson_id}/publish", TeamLesson)

    def withdraw(self, lesson_id: int) -> TeamLesson:
        return self._call("DELETE", f"/lessons/{lesson_id}", TeamLesson)

    def _call(self, method: str, path: str, answer: type[_Answer], body: BaseModel | None = None) -> _Answer:
        url = self._membership.url
        try:
            response = httpx2.request(
                method,
                f"{url}/team{path}",
                json=body and body.model_dump(),
                headers={"Authorization": f"Bearer {self._membership.token}"},
                timeout=_TIMEOUT_SECONDS,
                trust_env=not is_loopback(url),
            )
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            cause = self._safe(str(error) or type(error).__name__)
            raise VibeCheckError(f"the team server {url} cannot be reached: {cause}") from None
        if not response.is_success:
            kind = InputError if response.status_code == 400 else VibeCheckError
            raise kind(f"{url} answered {response.status_code}: {self._safe(_reason(response))}")
        try:
            return answer.model_validate_json(response.content)
        except ValidationError:
            raise VibeCheckError(f"{url} did not answer as a Vibe Check server does") from None

    def _safe(self, text: str) -> str:
        return excerpt(text.replace(self._membership.token, MASK), 400)


def _reason(response: httpx2.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, KeyError, TypeError):
        return f"{response.reason_phrase}. Is that the address of a Vibe Check server?"
