"""One request, with what a page needs in order to answer it."""

import secrets
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.review import Mentor
from vibe_check.store.browsing import Browser
from vibe_check.store.database import Database
from vibe_check.web import PREFIX
from vibe_check.web.projects import Projects
from vibe_check.web.protection import csrf_token
from vibe_check.web.templating import url

LOGIN_COOKIE = "vibe_check_login"
PAGE_SIZE = 25
_NOTICE_COOKIE = "vibe_check_notice"
_NOTICE_CHARS = 300
_REFUSAL = "!"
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
        self.projects = Projects(mentor, local=local)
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
    def submission(self) -> Hashable:
        """Equal for two sendings of one form from one showing of its page."""
        return (str(self.request.url), *self._form.items()) if self.field("shown") else None

    def paged(self, items: Sequence[Item]) -> Paged[Item]:
        return self.fetch_page(len(items), lambda limit, offset: items[offset : offset + limit])

    def fetch_page(self, total: int, fetch: Callable[[int, int], Sequence[Item]]) -> Paged[Item]:
        """`fetch` takes a limit and an offset. A page past the end gives the last one."""
        last = max(1, -(-total // PAGE_SIZE))
        number = min(self.number("page", 1), last)
        return Paged(fetch(PAGE_SIZE, (number - 1) * PAGE_SIZE), number, number < last)

    @property
    def project(self) -> str:
        """Only a known one, since its files may be read. Empty for none."""
        named = self.chosen_project
        if named is None:
            return next(iter(self.projects.known), "")
        if named and self.local and named not in self.projects.known:
            raise NotFoundError(f"Nothing is known of the project {excerpt(named)!r}.")
        return named

    @property
    def chosen_project(self) -> str | None:
        """For a page that can show every project, which is None."""
        named = self.request.query_params.get("project")
        return named and self.projects.key(named)

    @property
    def chosen_trees(self) -> list[str] | None:
        project = self.chosen_project
        return None if project is None else self.projects.trees(project)

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        notice, address = unquote(self.request.cookies.get(_NOTICE_COOKIE, "")), self.request.url
        response = self.render_bare(
            template,
            status,
            notice=notice.removeprefix(_REFUSAL),
            is_refusal=notice.startswith(_REFUSAL),
            follows_change=bool(notice) or self.request.method == "POST",
            projects=self.projects,
            this_page=f"{address.path}?{address.query}".removesuffix("?"),
            csrf=csrf_token(self.login_secret),
            shown=secrets.token_hex(8),
            **values,
        )
        # The live update of another page must not use the notice up.
        if notice and self.request.headers.get("sec-fetch-dest") != "empty":
            response.delete_cookie(_NOTICE_COOKIE, path=PREFIX)
        return response

    def render_bare(self, template: str, status: int, **values: Any) -> Response:
        """Reads nothing from the store, which may be what failed."""
        return HTMLResponse(self._templates.get_template(template).render(local=self.local, **values), status)

    def done(self, notice: str, path: str, /, **query: object) -> Response:
        """After a change: go to a page that can be reloaded, and say there what was done.

        That is the page that the form names as `back`, if it names one.
        """
        return _redirect(self._back or url(path, **query), notice)

    def refused(self, reason: str, path: str, /, **query: object) -> Response:
        """As `done`, for a change that was not made because its page was out of date."""
        top = self._back.partition("#")[0] or url(path, **query)
        return _redirect(top, f"{_REFUSAL}Nothing was changed: {reason}")

    @property
    def _back(self) -> str:
        address = self.parameter("back")
        return address if address.startswith(f"{PREFIX}/") else ""


def _redirect(address: str, notice: str) -> Response:
    response = RedirectResponse(address, 303)
    text = quote(excerpt(notice, _NOTICE_CHARS), safe="")
    response.set_cookie(_NOTICE_COOKIE, text, max_age=30, path=PREFIX, httponly=True, samesite="strict")
    return response
