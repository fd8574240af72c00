"""What a new process needs in order to carry a session on."""

import json
from typing import Any

from vibe_check.scope import Scope
from vibe_check.store.database import Database


def save_state(database: Database, scope: Scope, state: dict[str, Any]) -> None:
    """After the session's latest event has been appended, so that the state can refer to it."""
    database.execute(
        "UPDATE sessions SET state = ? WHERE member = ? AND project = ? AND session = ?",
        (json.dumps(state), database.member, scope.project, scope.session),
    )
