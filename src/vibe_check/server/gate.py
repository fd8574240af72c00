"""Who is calling, and whether they have calls left."""

import hmac
import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import anyio

from vibe_check.errors import StoreError, StoreUnavailableError
from vibe_check.server.access import Access
from vibe_check.server.visit import Caller, RefusalError
from vibe_check.store.database import Database
from vibe_check.store.tokens import PREFIX, Tokens

_Result = TypeVar("_Result")
_CONNECTIONS = 3
_STORE_SECONDS = 5
_STAYS_OPEN_SECONDS = 0.2
_CLAIMS_PER_WINDOW = 100
_UNAUTHORIZED = (
    "Unauthorized: send VIBE_CHECK_TOKEN, or a named token that has not been revoked, "
    "as `Authorization: Bearer TOKEN`"
)


@dataclass
class _Allowance:
    """This replica's share of a token's calls. Claiming them in batches spares a write for each call."""

    calls: int = 0
    ends_at: float = 0
    is_last: bool = False
    lock: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))


class Gate:
    def __init__(self, access: Access, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._access = access
        self._database = database
        self._tokens = Tokens(database)
        self._clock = clock
        self._threads = anyio.CapacityLimiter(_CONNECTIONS)
        self._allowances: defaultdict[str, _Allowance] = defaultdict(_Allowance)
        self._needs_token = access.token is not None
        self._open_until = 0.0

    async def identify(self, authorization: str) -> Caller:
        """A named token is looked up every time, so that revoking it works at once on every replica."""
        scheme, _, offered = authorization.partition(" ")
        offered = offered.strip() if scheme.lower() == "bearer" else ""
        # Header bytes are handed over as Latin-1.
        if self._access.token and hmac.compare_digest(offered.encode("latin-1"), self._access.token.encode()):
            return Caller(is_admin=True, has_token=True)
        if offered.startswith(PREFIX):
            if token := await self._in_store(lambda: self._tokens.find(offered)):
                return Caller(token.member, token.is_admin, has_token=True)
        elif await self._is_open():
            return Caller()
        raise RefusalError(401, _UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})

    async def count_call(self, caller: Caller) -> None:
        limit = self._access.calls_per_minute
        if not (limit and caller.has_token):
            return
        allowance = self._allowances[caller.member]
        # A lock that queued callers through an outage would multiply its timeout.
        with anyio.move_on_after(_STORE_SECONDS):
            async with allowance.lock:
                if self._clock() >= allowance.ends_at or not (allowance.calls or allowance.is_last):
                    await self._claim(caller.member, allowance, limit)
                if allowance.calls:
                    allowance.calls -= 1
                    return
                wait = max(1, math.ceil(allowance.ends_at - self._clock()))
                message = f"Too many calls: a token may make {limit:,} a minute. Try again in {wait} s."
                raise RefusalError(429, message, {"Retry-After": str(wait)})

    async def check_store(self) -> None:
        await self._in_store(self._tokens.any_was_issued)

    async def _claim(self, member: str, allowance: _Allowance, limit: int) -> None:
        batch, now = max(1, limit // _CLAIMS_PER_WINDOW), self._clock()
        try:
            before, allowance.ends_at = await self._in_store(
                lambda: self._tokens.claim_calls(member, batch, now)
            )
        except StoreError:
            # The call itself meets the same error, and reports it in its own form.
            before, allowance.ends_at = 0, now + 1
        allowance.calls = max(0, min(batch, limit - before))
        allowance.is_last = before + batch >= limit

    async def _is_open(self) -> bool:
        """Only a server with no token of either kind, which can listen on loopback alone."""
        if not self._needs_token and self._clock() >= self._open_until:
            try:
                if await self._in_store(self._tokens.any_was_issued):
                    self._needs_token = True
            except StoreError as error:
                # A damaged file leaves nothing to protect, and plans can still be judged without it.
                if self._database.dialect != "sqlite" or isinstance(error, StoreUnavailableError):
                    raise
            self._open_until = self._clock() + _STAYS_OPEN_SECONDS
        return not self._needs_token

    async def _in_store(self, work: Callable[[], _Result]) -> _Result:
        with anyio.move_on_after(_STORE_SECONDS):
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._threads)
        raise StoreUnavailableError(f"the database is unavailable: no answer in {_STORE_SECONDS} seconds")
