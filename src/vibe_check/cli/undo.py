"""`vibe-check undo`"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from vibe_check.cli.confirm import YesFlag, confirm
from vibe_check.cli.terminal import JsonFlag, local_time, print_json, print_table, say
from vibe_check.errors import InputError, VibeCheckError
from vibe_check.excerpts import counted, excerpt
from vibe_check.scope import project_root
from vibe_check.settings import load_settings
from vibe_check.store.checkpoints import Checkpoint, Checkpoints
from vibe_check.store.checkpoints.databases import is_database
from vibe_check.store.checkpoints.model import ABSENT, MAX_AGE_DAYS
from vibe_check.store.checkpoints.restore import Preview, Restoration

_NAMES_SHOWN = 10


def command(
    checkpoint_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The checkpoint to restore.")
    ] = None,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Restore only these.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List this project's checkpoints, or preview and restore one. A restore can itself be undone."""
    settings = load_settings()
    checkpoints = Checkpoints(settings)
    if checkpoint_id is None:
        if yes:
            raise InputError("name the checkpoint to restore; `vibe-check undo` lists them")
        _list(checkpoints, project_root(settings.cwd), as_json)
        return
    checkpoint = checkpoints.find(checkpoint_id.lower())
    if checkpoint is None:
        raise InputError(
            f"there is no checkpoint {excerpt(checkpoint_id, 40)!r}; `vibe-check undo` lists them, "
            f"and each is kept for up to {MAX_AGE_DAYS} days"
        )
    restoration = Restoration(checkpoints, checkpoint, paths or ())
    preview, safety = restoration.preview, None
    if not as_json:
        _print_preview(checkpoint, preview)
    if restoration.has_work and not dry_run:
        confirm("Make these changes?", yes=yes)
        safety = restoration.apply()
    if as_json:
        print_json(
            {
                **_summary(checkpoint),
                **_preview_json(checkpoint, preview),
                "undoId": (safety and safety.id) or None,
            }
        )
    elif safety:
        _print_outcome(preview, safety)
    else:
        say("Dry run: nothing was changed." if restoration.has_work else "Nothing to restore.")
    if preview.blocked and not dry_run:
        reasons = (f"\n  {checkpoint.name_of(path)}: {why}" for path, why in preview.blocked.items())
        raise VibeCheckError(f"could not restore {counted(len(preview.blocked), 'file')}:{''.join(reasons)}")


def _list(checkpoints: Checkpoints, project: str, as_json: bool) -> None:
    found = checkpoints.in_project(project)
    if as_json:
        print_json([_summary(checkpoint) for checkpoint in found])
        return
    if found:
        print_table(["ID", "Taken", "Before", "Holds"], map(_row, found))
        say("\nPreview and restore one with `vibe-check undo ID`.")
    else:
        say(f"No checkpoints for {project}. The hooks take one at each prompt, outside a home directory.")
    if not checkpoints.enabled:
        say("VIBE_CHECK_CHECKPOINTS is off, so no new ones are taken.")


def _row(checkpoint: Checkpoint) -> list[str]:
    names = _held_names(checkpoint)
    files = counted(len(names), "file") + (f": {excerpt(', '.join(names[:5]), 50)}" if names else "")
    holds = ", ".join([*(kept.name for kept in checkpoint.commits), *([files] if names else [])]) or files
    if checkpoint.left_out:
        holds += f" ({len(checkpoint.left_out):,} left out)"
    return [checkpoint.id, local_time(checkpoint.taken_at), _occasion(checkpoint), holds]


def _print_preview(checkpoint: Checkpoint, preview: Preview) -> None:
    name = checkpoint.name_of
    when = local_time(checkpoint.taken_at)
    say(f"Checkpoint {checkpoint.id} of {checkpoint.project}, {when}, before {_occasion(checkpoint)}", "bold")
    for change in preview.changes:
        say(f"  {change.action:<9} {name(change.path)}")
    for kept, new_name in preview.commits.items():
        place = "a stash" if kept.ref.startswith("stash") else f"the branch {new_name}"
        say(f"  {'recover':<9} {kept.name} ({excerpt(kept.subject, 50)}), as {place}")
    for path, why in preview.blocked.items():
        say(f"  {'blocked':<9} {name(path)}: {why}", "red")
    _print_names(
        "Not in this checkpoint:", [f"{name(path)} {why}" for path, why in checkpoint.left_out.items()]
    )
    _print_names(
        f"Clean at the time, changed since. To restore these too: vibe-check undo {checkpoint.id} PATH",
        [name(path) for path in preview.left_to_git],
    )
    if checkpoint.reason == "prompt":
        say("Files that are new since then stay as they are.", "dim")


def _print_outcome(preview: Preview, safety: Checkpoint) -> None:
    if preview.commits:
        say(f"Recovered {', '.join(kept.name for kept in preview.commits)}. No branch was moved.", "green")
    if preview.changes or not preview.commits:
        reverse = f" To reverse: vibe-check undo {safety.id}" if safety.id else ""
        say(f"Changed {counted(len(preview.changes), 'file')}.{reverse}", "green")
    if any(is_database(change.path) for change in preview.changes):
        say("Restart any program that has the database open: it still sees the old file.", "yellow")


def _print_names(heading: str, names: Sequence[str]) -> None:
    if names:
        say(heading, "yellow")
    for name in names[:_NAMES_SHOWN]:
        say(f"  {name}")
    if len(names) > _NAMES_SHOWN:
        say(f"  and {len(names) - _NAMES_SHOWN:,} more, which --json lists")


def _occasion(checkpoint: Checkpoint) -> str:
    prompt = f'"{excerpt(checkpoint.prompt, 38)}"' if checkpoint.prompt else "a prompt"
    return excerpt(checkpoint.label, 40) or prompt


def _held_names(checkpoint: Checkpoint) -> list[str]:
    held = {path for path, entry in checkpoint.entries.items() if entry != ABSENT} | checkpoint.staged.keys()
    return sorted(map(checkpoint.name_of, held | checkpoint.committed.keys()))


def _summary(checkpoint: Checkpoint) -> dict[str, Any]:
    return {
        "id": checkpoint.id,
        "project": checkpoint.project,
        "takenAt": datetime.fromtimestamp(checkpoint.taken_at, UTC).isoformat(timespec="seconds"),
        "reason": checkpoint.reason,
        "action": checkpoint.label or None,
        "files": _held_names(checkpoint),
        "commits": {kept.ref: kept.commit for kept in checkpoint.commits},
        "bytes": sum(file.size for file in checkpoint.files),
        "leftOut": {checkpoint.name_of(path): why for path, why in checkpoint.left_out.items()},
    }


def _preview_json(checkpoint: Checkpoint, preview: Preview) -> dict[str, Any]:
    return {
        "changes": {checkpoint.name_of(change.path): change.action for change in preview.changes},
        "recovered": {kept.ref: name for kept, name in preview.commits.items()},
        "blocked": {checkpoint.name_of(path): why for path, why in preview.blocked.items()},
        "leftToGit": [checkpoint.name_of(path) for path in preview.left_to_git],
    }
