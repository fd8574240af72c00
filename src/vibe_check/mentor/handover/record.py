"""A finished turn in the form in which it is stored: masked, and of bounded size."""

from collections.abc import Sequence

from vibe_check.masking import mask
from vibe_check.mentor.actions.diffs import FileDiff
from vibe_check.mentor.actions.turn import Turn
from vibe_check.mentor.file_kinds import holds_credentials
from vibe_check.store.turns import TurnCheck, TurnFile, TurnRecord

_MAX_FILES = 100
_MAX_CHECKS = 30
_MAX_PATCH_CHARS = 12_000
_MAX_CHARS = 100_000


def record_of(turn: Turn, receipt: Sequence[str]) -> TurnRecord | None:
    if not (turn.files or turn.checks or receipt):
        return None
    files, room = [], _MAX_CHARS
    for file in turn.files[:_MAX_FILES]:
        files.append(_stored_file(file, min(room, _MAX_PATCH_CHARS)))
        room -= len(files[-1].patch)
    checks = [
        TurnCheck(
            run.kind,
            run.command,
            run.status,
            run.summary,
            run.step >= turn.last_change and not run.is_baseline,
        )
        for run in turn.checks[-_MAX_CHECKS:]
    ]
    left_out = len(turn.files) - len(files)
    gap = "; ".join(filter(None, (mask(turn.gap), f"{left_out:,} more files changed" if left_out else "")))
    return TurnRecord(tuple(files), tuple(checks), tuple(receipt), gap)


def _stored_file(file: FileDiff, room: int) -> TurnFile:
    is_withheld = holds_credentials(file.path) or not room
    # Masked whole and then cut, so that no half of a key survives.
    patch = "" if is_withheld else mask(file.patch)
    kept = patch if len(patch) <= room else patch[:room].rpartition("\n")[0]
    sizes = len(file.added), len(file.removed)
    return TurnFile(mask(file.name), file.kind, *sizes, kept, is_withheld or kept != patch, file.by_program)
