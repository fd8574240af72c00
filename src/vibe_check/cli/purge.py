"""`vibe-check purge`"""

import shutil
from contextlib import closing

from vibe_check.audit.history import list_saved
from vibe_check.cli.confirm import YesFlag, confirm
from vibe_check.cli.terminal import say
from vibe_check.excerpts import counted
from vibe_check.hook.health import clear_faults, stop_resident
from vibe_check.settings import load_settings
from vibe_check.store.checkpoints import Checkpoints
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog
from vibe_check.store.holds import Holds
from vibe_check.store.hooks import HookStore


def command(yes: YesFlag = False) -> None:
    """Delete every project's events, held actions, checkpoints and saved audits. Rules and lessons stay."""
    settings = load_settings()
    shared = ", and every member's events in PostgreSQL" if settings.database_url else ""
    what = "events, held actions, checkpoints and saved audits"
    confirm(f"Delete all {what} in {settings.home}{shared}, for good?", yes=yes)
    # It keeps recent events in memory.
    stop_resident(settings)
    clear_faults(settings)
    # First, so that a damaged database cannot keep copies of the user's files around.
    say(f"Deleted {counted(Checkpoints(settings).purge(), 'checkpoint')}.")
    if audits := list_saved(settings.home):
        shutil.rmtree(settings.home / "audits")
        say(f"Deleted {counted(len(audits), 'saved audit')}.")
    with closing(Database(settings)) as database:
        with database.transaction():
            events, holds = EventLog(database).purge(), Holds(database).purge()
            HookStore(database).purge()
        database.compact()
    say(f"Deleted {counted(events, 'event')} and {counted(holds, 'held action')}.")
