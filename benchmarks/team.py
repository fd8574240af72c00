"""The HTTP server under load: faults, throughput beside an empty server, and memory.

    make downloads && python -m benchmarks.team

It starts its own servers and PostgreSQL on loopback. It exits 1 if a write is lost or an error is unclear.
"""

import argparse
import asyncio
import compileall
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import chain, cycle, islice, repeat
from pathlib import Path
from statistics import median

import vibe_check
from benchmarks import lesson_corpus, team_faults
from benchmarks.http_load import environment, make_calls, serving
from benchmarks.server import EXECUTABLE
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.tokens import Tokens

OURS = [str(EXECUTABLE), "start", "--http", "--port", "0"]
EMPTY = [sys.executable, "-m", "benchmarks.empty_http_server"]
TOKEN = "benchmark"
# Calls are still counted; only the limit is out of reach.
VARIABLES = {"VIBE_CHECK_TOKEN": TOKEN, "VIBE_CHECK_RATE_LIMIT": "600000"}
TURNS = 5
LESSONS = 1_000


def checks(count):
    return (("vibe_check", plan) for plan in lesson_corpus.plans(count))


def with_lessons(folder, member):
    env = environment(folder, **VARIABLES)
    with Mentor(load_settings(env, folder)) as mentor, mentor.database.transaction():
        book = mentor.for_member(member).lessons
        for lesson in lesson_corpus.lessons(LESSONS):
            book.learn(Scope(), **lesson)
    return env


def calls_per_second(server, token, calls, count, clients):
    start = time.perf_counter()
    asyncio.run(make_calls(server.port, token, islice(calls, count), clients))
    return count / (time.perf_counter() - start)


def faults(folder, options):
    return team_faults.measure(OURS, folder, options.clients, options.seconds)


def throughput(folder, options):
    """Servers take turns, so that a busy moment slows them all alike. The first turn only warms them up."""
    count = max(options.calls // TURNS, 1)
    shared, named = with_lessons(folder / "shared", ""), with_lessons(folder / "named", "alice")
    with closing(Database(load_settings(named, folder))) as database:
        secret = Tokens(database).create("alice")
    with ExitStack() as cleanup:
        runs = [
            (cleanup.enter_context(serving(command, env)), token, calls)
            for command, env, token, calls in (
                (EMPTY, environment(folder / "empty"), TOKEN, repeat(("nothing", {}))),
                (OURS, shared, TOKEN, checks(count * (TURNS + 1))),
                (OURS, named, secret, checks(count * (TURNS + 1))),
            )
        ]
        turns = [[calls_per_second(*run, count, options.clients) for run in runs] for _ in range(TURNS + 1)]
    empty, *ours = map(median, zip(*turns[1:], strict=True))
    yield "empty server on the same SDK", f"{empty:.0f} calls/s", None
    for kind, rate in zip(("VIBE_CHECK_TOKEN", "a named token"), ours, strict=True):
        share = f"{rate:.0f} calls/s, {rate / empty:.2f} of the empty server's (target 0.33)"
        yield f"offline checks on SQLite, {LESSONS:,} lessons, {kind}", share, None


def memory(folder, options):
    """Every check, lesson and rule differs, so that any cache without a bound would show."""
    total = options.memory_calls
    lessons = (("vibe_learn", lesson) for lesson in lesson_corpus.lessons(total))
    rules = (
        ("update_constitution", {"sessionId": f"task-{number}", "rule": f"Never touch src/f{number}.py"})
        for number in range(total)
    )
    listings = (("check_constitution", {"sessionId": f"task-{number}"}) for number in range(total))
    plans = checks(total)
    calls = map(next, cycle(chain([plans] * 4, [lessons, rules], [listings] * 4)))
    sizes = []
    with serving(OURS, environment(folder, **VARIABLES)) as server:
        for _ in range(10):
            calls_per_second(server, TOKEN, calls, total // 10, options.clients)
            sizes.append(server.megabytes())
    yield (
        f"MB after each tenth of {total:,} calls (40% checks, 20% new lessons and rules)",
        ", ".join(f"{size:.0f}" for size in sizes),
        None,
    )
    yield "growth over the second half", f"{sizes[-1] / sizes[4] - 1:+.1%}", None


def main():
    parts = {part.__name__: part for part in (faults, throughput, memory)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=16, help="of calm load, and again of faults")
    parser.add_argument("--calls", type=int, default=3_000, help="to each server, for throughput")
    parser.add_argument("--memory-calls", type=int, default=100_000)
    options = parser.parse_args()
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    holds = True
    print("| Measure | Result |\n|---|---|")
    for name in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            for measure, result, is_right in parts[name](Path(scratch), options):
                print(f"| {measure} | {result}{' (FAILED)' if is_right is False else ''} |", flush=True)
                holds &= is_right is not False
    sys.exit(not holds)


if __name__ == "__main__":
    main()
