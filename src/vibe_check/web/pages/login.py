"""Trade a one-time link for a login, and end it."""

from starlette.responses import RedirectResponse, Response

from vibe_check.store.logins import LOGIN_SECONDS, Logins
from vibe_check.web import PREFIX
from vibe_check.web.templating import url
from vibe_check.web.visit import LOGIN_COOKIE, PageRequest


def log_in(visit: PageRequest) -> Response:
    if visit.request.method == "HEAD":
        # Link checkers must not use it up.
        return Response()
    logins = Logins(visit.database)
    response = RedirectResponse(url("/"), 303)
    if login := logins.redeem(visit.parameter("code")):
        # Not Strict, which would drop the cookie when the link is followed from another site.
        response.set_cookie(
            LOGIN_COOKIE,
            login.secret,
            max_age=LOGIN_SECONDS,
            path=PREFIX,
            secure=login.is_https,
            httponly=True,
            samesite="lax",
        )
    elif not logins.is_logged_in(visit.login_secret):
        return visit.render_bare("login.html", 401, is_spent=True)
    return response


def log_out(visit: PageRequest) -> Response:
    Logins(visit.database).end(visit.login_secret)
    response = RedirectResponse(url("/"), 303)
    response.delete_cookie(LOGIN_COOKIE, path=PREFIX)
    return response
