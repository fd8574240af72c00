"""The time of each dashboard page with a large store, as a ratio to one with just enough to fill the page.

python -m benchmarks.dashboard [--events 100000] [--rounds 15]
"""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from tests.support.dashboard import Agent, visiting
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog

SMALL_EVENTS = 5_000
SHORT_SESSION_EVENTS = 50
PROJECTS = 2
LONG = Scope("/work/project-0", "long")


def recorded_events(folder):
    """One stretch of a session as the mentor stores it, to be repeated."""
    with Mentor(load_settings({"HOME": str(folder)}, folder)) as mentor:
        agent = Agent(mentor, folder)
        agent.send("prompt", text="Fix the login redirect")
        for number in range(24):
            agent.shell(f"rg redirect src/part{number}", "src/auth.py:12: return redirect(url)\n" * 40)
        agent.shell("git push --force origin main")
        return list(EventLog(mentor.database).all(Scope(str(folder), "session-1")))


def fill(settings, stretch, total):
    """Half goes into one long session, and half into short ones. Returns an id from the long one's middle."""
    with closing(Database(settings)) as database, database.transaction():
        log = EventLog(database)
        for number in range(total // 2):
            event, short = stretch[number % len(stretch)], number // SHORT_SESSION_EVENTS
            for scope in (LONG, Scope(f"/work/project-{short % PROJECTS}", f"short-{short}")):
                log.append(scope, event.body, event.verdict, step=number // 2 + 1, risk=0.2)
    return total // 2


def pages(middle):
    session = {"project": LONG.project, "session": LONG.session}
    return {
        "overview": ("/", {}),
        "sessions": ("/sessions", {}),
        "search, with no match": ("/sessions", {"q": "zebra"}),
        "sessions of one project": ("/sessions", {"project": LONG.project}),
        "long session, newest": ("/session", session),
        "long session, middle": ("/session", session | {"before": middle}),
        "long session, interrupts": ("/session", session | {"show": "interrupts"}),
        "held": ("/held", {}),
        "rules": ("/rules", {}),
        "lessons": ("/lessons", {}),
        "live poll": ("/pulse", {}),
    }


def milliseconds(visitor, path, query):
    started = time.perf_counter()
    visitor.open(path, **query).raise_for_status()
    return (time.perf_counter() - started) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        stretch, stores = recorded_events(folder), []
        for name, total in (("small", SMALL_EVENTS), ("large", options.events)):
            settings = load_settings({"HOME": str(folder / name)}, folder)
            middle = fill(settings, stretch, total)
            visitor = stack.enter_context(visiting(settings))
            visitor.log_in(settings)
            stores.append((visitor, pages(middle)))
        print(f"{'median ms at events:':<26}{SMALL_EVENTS:>9,}{options.events:>9,}    ratio")
        for name in stores[0][1]:
            # In turns, so that a busy moment slows both. The first round compiles the templates.
            rounds = [
                [milliseconds(visitor, *table[name]) for visitor, table in stores]
                for _ in range(options.rounds + 1)
            ]
            small, large = map(statistics.median, zip(*rounds[1:], strict=True))
            print(f"{name:<26}{small:>9.1f}{large:>9.1f}{large / small:>9.2f}")


if __name__ == "__main__":
    main()
