"""One request, with what a page needs in order to answer it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.mentor.review import Mentor
from vibe_check.scope import project_key
from vibe_check.store.browsing import Browser
from vibe_check.store.database import Database
from vibe_check.store.holds import HeldAction
from vibe_check.web import PREFIX
from vibe_check.web.protection import csrf_token
from vibe_check.web.templating import url

LOGIN_COOKIE = "vibe_check_login"
PAGE_SIZE = 25
_NOTICE_COOKIE = "vibe_check_notice"
_NOTICE_CHARS = 300
_MAX_DIGITS = 15
Item = TypeVar("Item")


class NotFoundError(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Paged(Generic[Item]):
    items: Sequence[Item]
    number: int
    has_more: bool


class PageRequest:
    def __init__(
        self,
        mentor: Mentor,
        templates: Environment,
        request: Request,
        form: Mapping[str, str],
        *,
        local: bool,
    ) -> None:
        self.mentor = mentor
        self.request = request
        self.local = local
        self.login_secret = request.cookies.get(LOGIN_COOKIE, "")
        self._templates = templates
        self._form = form

    @property
    def database(self) -> Database:
        return self.mentor.database

    @property
    def browser(self) -> Browser:
        return Browser(self.database)

    def parameter(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def field(self, name: str) -> str:
        return self._form.get(name, "").replace("\r\n", "\n")

    def number(self, name: str, default: int | None = None) -> int:
        text = self.parameter(name)
        if not text and default is not None:
            return default
        if not (text.isdecimal() and len(text) <= _MAX_DIGITS and int(text)):
            raise InputError(f"{name} is {excerpt(text, 40)!r}; use a whole number from 1")
        return int(text)

    @property
    def offset(self) -> int:
        return (self.number("page", 1) - 1) * PAGE_SIZE

    def paged(self, from_offset: Sequence[Item]) -> Paged[Item]:
        """Given the items from `offset` on, of which PAGE_SIZE + 1 are enough."""
        return Paged(from_offset[:PAGE_SIZE], self.number("page", 1), len(from_offset) > PAGE_SIZE)

    @cached_property
    def projects(self) -> list[str]:
        """The one that the dashboard was started in comes first, if it is known."""
        known = self.browser.projects()
        if not self.local:
            return known
        here = project_key(self.mentor.settings.cwd)
        return list(dict.fromkeys([here, *known] if here in known else [*known, here]))

    @property
    def project(self) -> str:
        """Only a known one, since its files may be read. Empty for none."""
        named = self.request.query_params.get("project")
        if named is None:
            return next(iter(self.projects), "")
        if named and self.local and named not in self.projects:
            raise NotFoundError(f"Nothing is known of the project {excerpt(named)!r}.")
        return named

    @cached_property
    def holds(self) -> list[HeldAction]:
        """Of every project, the newest first."""
        projects = self.browser.projects_with_holds() if self.local else []
        held = [hold for project in projects for hold in Overrides(self.database, project).held()]
        return sorted(held, key=lambda hold: -hold.held_at)

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        waiting = sum(not hold.allowed for hold in self.holds)
        csrf = csrf_token(self.login_secret)
        response = self.render_bare(template, status, notice=notice, waiting=waiting, csrf=csrf, **values)
        if notice:
            response.delete_cookie(_NOTICE_COOKIE, path=PREFIX)
        return response

    def render_bare(self, template: str, status: int, **values: Any) -> Response:
        """Reads nothing from the store, which may be what failed."""
        return HTMLResponse(self._templates.get_template(template).render(local=self.local, **values), status)

    def done(self, notice: str, path: str, **query: object) -> Response:
        """After a change: go to a page that can be reloaded, and say there what was done."""
        response = RedirectResponse(url(path, **query), 303)
        text = quote(excerpt(notice, _NOTICE_CHARS), safe="")
        response.set_cookie(_NOTICE_COOKIE, text, max_age=30, path=PREFIX, httponly=True, samesite="strict")
        return response
