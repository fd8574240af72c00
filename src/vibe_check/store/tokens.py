"""Named tokens, and how many calls each has made."""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.masking import mask
from vibe_check.store.database import Database, Row

PREFIX = "vct_"
OPERATOR_NAME = "operator"
"""What the holder of VIBE_CHECK_TOKEN is called."""
WINDOW_SECONDS = 60
_NAME = re.compile(r"\w[\w.@+-]{0,63}")


@dataclass(frozen=True, slots=True)
class Token:
    member: str
    is_admin: bool
    created_at: float
    revoked_at: float | None


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, *, is_admin: bool = False) -> str:
        """Returns the secret, which is not kept. What a name has stored outlives its tokens."""
        member = name.lower()
        if not _NAME.fullmatch(member) or member == OPERATOR_NAME or member.startswith(PREFIX):
            raise InputError(
                f"{excerpt(mask(name), 70)!r} cannot name a token: use up to 64 letters, digits and "
                f". _ @ + -, as in a login name. {OPERATOR_NAME!r} is taken."
            )
        secret = PREFIX + secrets.token_urlsafe(32)
        created = self._database.execute(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO NOTHING",
            (digest_of(secret), member, is_admin, time.time()),
        )
        if not created:
            raise InputError(
                f"{member} has a token; to replace it, run `vibe-check tokens revoke {member}` first"
            )
        return secret

    def revoke(self, name: str) -> None:
        sql = "UPDATE tokens SET revoked_at = ? WHERE member = ? AND revoked_at IS NULL"
        if not (_NAME.fullmatch(name) and self._database.execute(sql, (time.time(), name.lower()))):
            raise InputError(f"{excerpt(mask(name), 70)!r} has no token in use; see `vibe-check tokens list`")

    def find(self, secret: str) -> Token | None:
        """None for a token that was revoked."""
        sql = "SELECT * FROM tokens WHERE digest = ? AND revoked_at IS NULL"
        return next(map(_token, self._database.query(sql, (digest_of(secret),))), None)

    def all(self) -> list[Token]:
        return [*map(_token, self._database.query("SELECT * FROM tokens ORDER BY member, created_at"))]

    def any_was_issued(self) -> bool:
        """Revoked ones count, so that revoking the last does not open a server to everyone."""
        return bool(self._database.query("SELECT 1 FROM tokens LIMIT 1"))

    def claim_calls(self, member: str, calls: int, now: float) -> tuple[int, float]:
        """How many had been claimed in this window before, and when it ends."""
        claimed, ends_at = self._database.query(
            """INSERT INTO call_windows AS used VALUES (:member, :ends_at, :calls)
            ON CONFLICT (member) DO UPDATE SET
                calls = :calls + CASE WHEN used.ends_at > :now THEN used.calls ELSE 0 END,
                ends_at = CASE WHEN used.ends_at > :now THEN used.ends_at ELSE :ends_at END
            RETURNING calls, ends_at""",
            {"member": member, "calls": calls, "now": now, "ends_at": now + WINDOW_SECONDS},
        )[0]
        return claimed - calls, ends_at


def digest_of(secret: str) -> str:
    """256 random bits need neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token(row: Row) -> Token:
    return Token(row["member"], bool(row["is_admin"]), row["created_at"], row["revoked_at"])
