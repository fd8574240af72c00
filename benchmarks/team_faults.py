"""Two replicas under load: first undisturbed, then with one killed and the database crashed."""

import asyncio
import json
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count
from statistics import median, quantiles

from benchmarks import lesson_corpus
from benchmarks.http_load import Client, environment, serving
from tests.support.postgres import running_postgres
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.tokens import Tokens

MEMBERS = 10
NO_ANSWER = "no answer"
_MOST_CALLS = 1_000_000


@dataclass(frozen=True)
class Call:
    write: tuple[str, str, str]
    """The member, the tool, and a text that only this call stores."""
    port: int
    started: float
    ended: float
    error: str | None


class Load:
    """Every call is a write. A client that gets no answer moves to the other replica, as a proxy would."""

    def __init__(self, ports, tokens):
        self.calls = []
        self._ports = ports
        self._tokens = tokens
        self._numbers = count()
        self._plans = lesson_corpus.plans(_MOST_CALLS)
        self._lessons = lesson_corpus.lessons(_MOST_CALLS)

    async def during(self, events, clients):
        """Runs until `events` is done, and returns its result with the calls that were made."""
        self.calls, task = [], asyncio.ensure_future(events)
        await asyncio.gather(*(self._work(number, task) for number in range(clients)))
        return await task, self.calls

    async def _work(self, number, task):
        member = list(self._tokens)[number // 2 % len(self._tokens)]
        client = Client(self._ports[number % 2], self._tokens[member])
        while not task.done():
            tool, arguments, mark = self._next_write()
            started, port = time.monotonic(), client.port
            try:
                error = await client.call(tool, arguments)
            except (OSError, EOFError):
                error, client.port = NO_ANSWER, self._ports[port == self._ports[0]]
            self.calls.append(Call((member, tool, mark), port, started, time.monotonic(), error))
            if error:
                await asyncio.sleep(0.1)
        client.close()

    def _next_write(self):
        number = next(self._numbers)
        mark = f"write {number}"
        if number % 4 == 0:
            lesson = next(self._lessons)
            lesson["mistake"] += f" ({mark})"
            return "vibe_learn", lesson, lesson["mistake"]
        if number % 4 == 1:
            rule = f"Never touch src/f{number}.py"
            return "update_constitution", {"sessionId": f"task-{number // 20}", "rule": rule}, rule
        return "vibe_check", next(self._plans) | {"progress": mark}, mark


def stored_writes(database):
    lessons = database.query("SELECT member, 'vibe_learn', mistake FROM lessons")
    rules = database.query("SELECT member, 'update_constitution', text FROM rules")
    checks = database.query("SELECT member, body FROM events")
    marks = {(member, "vibe_check", json.loads(body)["progress"]) for member, body in checks}
    return marks | set(map(tuple, lessons + rules))


async def faults(replica, postgres, seconds):
    """Returns when the database was stopped, and when it took connections again."""
    await asyncio.sleep(seconds / 4)
    replica.process.kill()
    await asyncio.sleep(seconds / 4)
    down = time.monotonic()
    await asyncio.to_thread(postgres.crash)
    await asyncio.sleep(seconds / 4)
    await asyncio.to_thread(postgres.start)
    up = time.monotonic()
    await asyncio.sleep(max(seconds / 4, 3))
    return down, up


def measure(command, folder, clients, seconds):
    """Yields rows of a measure, its value, and whether that is as it must be."""
    with running_postgres(durable=True) as postgres, ExitStack() as cleanup:
        env = environment(folder, VIBE_CHECK_DATABASE_URL=postgres.new_database())
        replicas = [cleanup.enter_context(serving(command, env)) for _ in range(2)]
        database = cleanup.enter_context(closing(Database(load_settings(env, folder))))
        tokens = {f"m{number}": Tokens(database).create(f"m{number}") for number in range(MEMBERS)}
        load = Load([replica.port for replica in replicas], tokens)

        _, calm = asyncio.run(load.during(asyncio.sleep(seconds), clients))
        yield from _calm_rows(calm, clients)
        (down, up), rough = asyncio.run(load.during(faults(replicas[0], postgres, seconds), clients))
        yield from _fault_rows(rough, replicas[0].port, down, up)
        acknowledged = {call.write for call in calm + rough if call.error is None}
        lost = acknowledged - stored_writes(database)
        yield "acknowledged writes that were lost", f"{len(lost)} of {len(acknowledged):,}", not lost


def _calm_rows(calls, clients):
    errors = Counter(call.error for call in calls if call.error)
    waits = [1000 * (call.ended - call.started) for call in calls]
    rate = len(calls) / (calls[-1].ended - calls[0].started)
    yield (
        f"errors, two replicas and {clients} clients",
        f"{errors.total()} of {len(calls):,} calls",
        not errors,
    )
    speed = f"{rate:.0f} calls/s; median {median(waits):.0f} ms, p99 {quantiles(waits, n=100)[-1]:.0f} ms"
    yield "their speed, on PostgreSQL", speed, None


def _fault_rows(calls, killed_port, down, up):
    failed = [call for call in calls if call.error]
    cut_off = [call for call in failed if call.error == NO_ANSWER and call.port == killed_port]
    refused = [call for call in failed if "unavailable" in call.error and call.ended >= down]
    unclear = len(failed) - len(cut_off) - len(refused)
    yield "calls cut off by killing a replica", f"{len(cut_off)}", bool(cut_off)
    slowest = max((call.ended - call.started for call in refused), default=0)
    outage = f"{len(refused):,} in {up - down:.1f} s, the slowest after {slowest:.2f} s"
    yield 'calls told "the database is unavailable"', outage, bool(refused)
    yield "calls that failed in any other way", f"{unclear}", not unclear
    later = [call for call in calls if call.started >= up]
    first = min((call.ended for call in later if not call.error), default=float("inf"))
    yield "first answer after the database is back", f"{first - up:.2f} s", first < float("inf")
    late_errors = sum(bool(call.error) for call in later)
    yield "errors after that", f"{late_errors} of {len(later):,} calls", not late_errors
