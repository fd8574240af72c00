"""OpenCode keeps all its sessions in one SQLite file. Each part of a message is read as a row."""

import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from vibe_check.clients.base.calls import REFUSED
from vibe_check.clients.base.fields import Fields, as_fields, text
from vibe_check.clients.base.transcript import Numbered, Rows, Transcript, folder_named_by
from vibe_check.clients.opencode.dialect import TOOLS, tool_result, typed
from vibe_check.errors import InputError
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings

_PARTS = """
    WITH RECURSIVE family (id, root) AS (
        SELECT id, id FROM session WHERE parent_id IS NULL
            AND time_updated >= coalesce(?, (SELECT max(time_updated) FROM session WHERE parent_id IS NULL))
        UNION SELECT session.id, root FROM session JOIN family ON session.parent_id = family.id
    )
    SELECT root, session.id, directory, message.data, part.data, part.time_created
    FROM family JOIN session USING (id)
        JOIN part ON part.session_id = session.id JOIN message ON message.id = part.message_id
    ORDER BY root, part.time_created, part.id
"""


class OpenCodeTranscript(Transcript):
    client = "opencode"
    tools = TOOLS
    file_pattern = "opencode*.db"

    @staticmethod
    def folder(settings: Settings) -> Path:
        return (
            folder_named_by(settings, "XDG_DATA_HOME", settings.user_home / ".local" / "share") / "opencode"
        )

    @staticmethod
    def changed_at(path: Path) -> float:
        return max(
            file.stat().st_mtime for file in path.parent.glob(f"{path.name}*") if file.suffix != ".db-shm"
        )

    @staticmethod
    def recognises(row: Fields) -> bool:
        return "opencode_part" in row

    @staticmethod
    def rows_of_whole_file(stream: io.BufferedReader, since: float | None) -> Rows | None:
        if not stream.peek(16).startswith(b"SQLite format 3\0"):
            return None
        return _parts(Path(str(stream.name)), since)

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        if row["root"] != self.session:
            yield from self.end_turn()
        self.session, self.cwd = row["root"], row["directory"]
        self.agent = "" if row["own"] == self.session else row["own"]
        part, message = row["opencode_part"], row["message"]
        if part.get("type") == "compaction":
            yield line, self._event("start")
        elif part.get("type") == "tool":
            tool, state = text(part, "tool"), as_fields(part.get("state"))
            yield from self._open_call(str(line), line, tool, as_fields(state.get("input")))
            yield from self._close_call(str(line), _result(tool, state))
        elif part.get("type") != "text" or message.get("summary") is True:
            return
        elif message.get("role") == "user":
            if text(part, "text").startswith("Vibe Check (") and part.get("synthetic"):
                yield from self.end_turn()
            yield from self._user_said(line, "" if self.agent else typed([part]))
        elif message.get("finish") == "stop" and self.agent:
            yield line, self._event("stop", text(part, "text"))
        elif message.get("finish") == "stop":
            self._agent_said(line, text(part, "text"))


def _parts(path: Path, since: float | None) -> Rows:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            found = database.execute(_PARTS, (since and since * 1000,))
            for number, (root, own, directory, message, part, created) in enumerate(found, 1):
                place = {"root": root, "own": own, "directory": directory}
                written = {"timestamp": datetime.fromtimestamp(created / 1000, UTC).isoformat()}
                yield (
                    number,
                    {**place, **written, "message": as_fields(message), "opencode_part": as_fields(part)},
                )
    except sqlite3.Error as error:
        raise InputError(f"cannot read {path} as OpenCode's sessions: {error}") from None


def _result(tool: str, state: Fields) -> Result | None:
    """None if the call never ran."""
    error = text(state, "error")
    if error.startswith("The user rejected"):
        return REFUSED
    is_denied = error.startswith(("Vibe Check (", "The user has specified a rule", "Tool execution aborted"))
    return (
        None if is_denied or state.get("status") not in ("completed", "error") else tool_result(tool, state)
    )
