"""The dashboard's one-time links and logins. They live in the store, so any replica honours them."""

import secrets
import time
from dataclasses import dataclass

from vibe_check.store.database import Database
from vibe_check.store.tokens import digest_of

LINK_MINUTES = 10
LOGIN_SECONDS = 7 * 24 * 60 * 60


@dataclass(frozen=True, slots=True)
class Login:
    secret: str
    is_https: bool
    """Its link was made for an https address, which a server behind a proxy cannot see for itself."""


class Logins:
    def __init__(self, database: Database) -> None:
        self._database = database

    def new_link_code(self, *, is_https: bool = False) -> str:
        self._database.execute("DELETE FROM logins WHERE expires_at <= ?", (time.time(),))
        return self._issue("link", LINK_MINUTES * 60, is_https)

    def redeem(self, code: str) -> Login | None:
        """None if the code is unknown, used or expired."""
        with self._database.transaction():
            rows = self._database.query(
                "DELETE FROM logins WHERE digest = ? AND kind = 'link' AND expires_at > ? RETURNING is_https",
                (digest_of(code), time.time()),
            )
            if not rows:
                return None
            is_https = bool(rows[0]["is_https"])
            return Login(self._issue("login", LOGIN_SECONDS, is_https), is_https)

    def is_logged_in(self, secret: str) -> bool:
        sql = "SELECT 1 FROM logins WHERE digest = ? AND kind = 'login' AND expires_at > ?"
        return bool(self._database.query(sql, (digest_of(secret), time.time())))

    def end(self, secret: str) -> None:
        self._database.execute("DELETE FROM logins WHERE digest = ?", (digest_of(secret),))

    def end_all(self) -> int:
        """Unused links go too. Returns the number of logins that were still valid."""
        rows = self._database.query("DELETE FROM logins RETURNING kind, expires_at")
        return sum(kind == "login" and expires_at > time.time() for kind, expires_at in rows)

    def _issue(self, kind: str, seconds: float, is_https: bool) -> str:
        secret = secrets.token_urlsafe(32)
        row = (digest_of(secret), kind, int(is_https), time.time() + seconds)
        self._database.execute("INSERT INTO logins VALUES (?, ?, ?, ?)", row)
        return secret
