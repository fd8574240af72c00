"""The dashboard, as an ASGI application. Importing this is cheap: the pages load on the first request."""

import threading
from typing import TYPE_CHECKING

from vibe_check.settings import Settings

if TYPE_CHECKING:
    from starlette.types import Receive, Scope, Send

    from vibe_check.web.site import Site

PREFIX = "/dashboard"


def login_link(address: str, code: str) -> str:
    return f"{address}{PREFIX}/login?code={code}"


def build_app(settings: Settings, *, local: bool) -> "Dashboard":
    """Serves the paths under PREFIX.

    With `local`, the visitor shares this machine: held actions, checkpoints and project files are on,
    and only a loopback Host is accepted. Without it, the server that mounts this must check Host.
    """
    return Dashboard(settings, local=local)


class Dashboard:
    def __init__(self, settings: Settings, *, local: bool) -> None:
        self._settings = settings
        self._local = local
        self._site: Site | None = None
        self._loading = threading.Lock()

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        from anyio.to_thread import run_sync

        site = self._site or await run_sync(self._load)
        await site.app(scope, receive, send)

    def close(self) -> None:
        if self._site is not None:
            self._site.mentor.close()

    def _load(self) -> "Site":
        from vibe_check.web.site import Site

        with self._loading:
            self._site = self._site or Site(self._settings, local=self._local)
            return self._site
