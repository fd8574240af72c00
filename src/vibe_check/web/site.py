"""The table of pages, and what every request passes through on its way to one."""

import logging
import mimetypes
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl

from anyio.to_thread import run_sync
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.staticfiles import StaticFiles

from vibe_check.errors import InputError, VibeCheckError
from vibe_check.masking import mask
from vibe_check.mentor.review import Mentor
from vibe_check.settings import Settings
from vibe_check.store.logins import Logins
from vibe_check.web import PREFIX
from vibe_check.web.once import Changes
from vibe_check.web.pages import (
    audits,
    checkpoints,
    false_alarms,
    held,
    lessons,
    login,
    overview,
    reviews,
    rules,
    sessions,
)
from vibe_check.web.protection import Protected, is_csrf_token
from vibe_check.web.templating import load_templates
from vibe_check.web.visit import NotFoundError, PageRequest

Page = Callable[[PageRequest], Response]
MAX_FORM_BYTES = 1_000_000

PAGES: dict[tuple[str, str], Page] = {
    ("GET", "/login"): login.log_in,
    ("POST", "/logout"): login.log_out,
    ("GET", "/"): overview.index,
    ("GET", "/pulse"): overview.pulse,
    ("GET", "/sessions"): sessions.index,
    ("GET", "/session"): sessions.show,
    ("GET", "/false-alarm"): false_alarms.show,
    ("POST", "/false-alarm"): false_alarms.mark,
    ("GET", "/rules"): rules.index,
    ("POST", "/rules/add"): rules.add,
    ("POST", "/rules/edit"): rules.edit,
    ("POST", "/rules/remove"): rules.remove,
    ("POST", "/rules/try"): rules.trial,
    ("GET", "/lessons"): lessons.index,
    ("GET", "/lesson"): lessons.show,
    ("POST", "/lesson/edit"): lessons.edit,
    ("POST", "/lesson/share"): lessons.share,
    ("POST", "/lesson/delete"): lessons.delete,
    ("GET", "/candidates"): lessons.candidates,
    ("POST", "/candidates/promote"): lessons.promote_candidate,
    ("POST", "/candidates/delete"): lessons.delete_candidate,
    ("GET", "/corrections"): lessons.corrections,
    ("POST", "/corrections/rule"): lessons.make_rule,
    ("GET", "/audits"): audits.index,
    ("GET", "/audit"): audits.show,
}
LOCAL_PAGES: dict[tuple[str, str], Page] = {
    ("GET", "/held"): held.index,
    ("POST", "/held/allow"): held.allow,
    ("POST", "/held/withdraw"): held.withdraw,
    ("GET", "/checkpoints"): checkpoints.index,
    ("GET", "/checkpoint"): checkpoints.preview,
    ("POST", "/checkpoint/restore"): checkpoints.restore,
    ("GET", "/reviews"): reviews.index,
    ("GET", "/review"): reviews.show,
}
_logger = logging.getLogger(__name__)


class Site:
    def __init__(self, settings: Settings, *, local: bool) -> None:
        self.mentor = Mentor(settings, local=local)
        self._local = local
        self._changes = Changes()
        self._templates = load_templates()
        # The registry of some Windows machines calls it text/plain, which a browser will not run.
        mimetypes.add_type("text/javascript", ".js")
        pages = PAGES | (LOCAL_PAGES if local else dict.fromkeys(LOCAL_PAGES, _only_local))
        routes: list[BaseRoute] = [
            *(Route(path, RedirectResponse(f"{PREFIX}/")) for path in ("/", PREFIX)),
            Mount(f"{PREFIX}/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            *(
                Route(PREFIX + path, partial(self._serve, page), methods=[method])
                for (method, path), page in pages.items()
            ),
            Route("/{path:path}", partial(self._serve, _unknown)),
        ]
        router = ExceptionMiddleware(Router(routes, redirect_slashes=False))
        self.app = Protected(router, loopback_only=local)

    async def _serve(self, page: Page, request: Request) -> Response:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_FORM_BYTES:
                    return Response(f"A form may hold {MAX_FORM_BYTES:,} bytes.\n", 413)
        except ClientDisconnect:
            return Response(status_code=400)
        form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        visit = PageRequest(self.mentor, self._templates, request, form, local=self._local)
        return await run_sync(self._answer, page, visit)

    def _answer(self, page: Page, visit: PageRequest) -> Response:
        is_logged_in = False
        try:
            is_logged_in = Logins(visit.database).is_logged_in(visit.login_secret)
            if not is_logged_in and page is not login.log_in:
                return visit.render_bare("login.html", 401)
            if visit.request.method != "POST":
                return page(visit)
            if not is_csrf_token(visit.field("csrf"), visit.login_secret):
                return _problem(
                    visit, 403, "That form is not from this login. Reload its page and try again."
                )
            return self._changes.make(visit.submission, partial(page, visit))
        except VibeCheckError as error:
            if not (is_logged_in or visit.local):
                # The cause names the store, which is not for strangers to know.
                _logger.error("the dashboard cannot check logins: %s", mask(str(error)))
                return _problem(visit, 503, "The store cannot be read just now. The server's log says why.")
            status = (
                404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 503
            )
            return _problem(visit, status, str(error))
        except Exception as error:  # noqa: BLE001 - left to the server, it would reach the log unmasked
            _logger.error("a dashboard page failed:\n%s", mask("".join(traceback.format_exception(error))))
            return _problem(visit, 500, "Vibe Check has a bug. The server's stderr has the traceback.")


def _problem(visit: PageRequest, status: int, message: str) -> Response:
    return visit.render_bare("problem.html", status, message=mask(message))


def _only_local(visit: PageRequest) -> Response:
    raise NotFoundError(
        "Held actions, checkpoints and reviews stay on the machine where the agent runs. "
        "Run `vibe-check dashboard` there."
    )


def _unknown(visit: PageRequest) -> Response:
    raise NotFoundError("There is no page at this address.")
