"""Choosing a reviewer during `install`. It stays off until the user has accepted one."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import typer

from vibe_check.atomic_files import make_private_folder
from vibe_check.cli.terminal import say, warn
from vibe_check.clients.base.client import Client
from vibe_check.errors import InputError, VibeCheckError
from vibe_check.mentor.reviewer.health import BRIEF
from vibe_check.mentor.reviewer.options import REVIEWERS, SUBAGENT, choose_reviewer, reviewer_options
from vibe_check.models.catalogue import REVIEWER
from vibe_check.models.choice import choose
from vibe_check.settings import Settings


def settle_reviewer(
    settings: Settings, clients: list[Client], named: str | None, *, can_ask: bool
) -> str | None:
    """The name to save: the one that the user gave or accepted. None to leave things as they are."""
    if named is not None:
        name = named.strip().lower()
        if name not in (*REVIEWERS, "off"):
            raise InputError(f"--reviewer is {named!r}; use off, {', '.join(REVIEWERS)}")
        say("The reviewer is off." if name == "off" else _terms(settings, clients, name))
        return name
    if settings.trusted(REVIEWER) or not (best := _best(settings, clients)):
        return None
    if not can_ask:
        say(f"No reviewer is on. `vibe-check install --reviewer {best}` adds a second opinion.")
        return None
    say(_terms(settings, clients, best))
    return best if typer.confirm("Turn this reviewer on?", default=False) else "off"


def save_reviewer(settings: Settings, name: str) -> None:
    from dotenv import set_key

    path = Path(os.path.realpath(settings.home / ".env"))
    try:
        make_private_folder(path.parent)
        path.touch(0o600)
        set_key(path, REVIEWER, name, quote_mode="never")
    except (OSError, UnicodeDecodeError) as error:
        raise VibeCheckError(f"cannot save the reviewer in {path}: {error}") from error
    say(f"Saved {REVIEWER}={name} in {path}", "green")
    if settings.process_variables.get(REVIEWER, name) != name:
        warn(f"{REVIEWER} is also set in the environment, which wins")


def _best(settings: Settings, clients: list[Client]) -> str | None:
    """A key needs no client. Codex can review any client's work, and the subagent only Claude Code's."""
    if target := choose(replace(settings, project_variables={})).target:
        return target.provider.name
    if _has_codex(settings):
        return "codex"
    return SUBAGENT if any(client.reviewer_file() for client in clients) else None


def _terms(settings: Settings, clients: list[Client], name: str) -> str:
    """What is sent, to whom, and who pays. Raises InputError if this reviewer could not work."""
    accepted = replace(settings, process_variables={**settings.process_variables, REVIEWER: name})
    if name == SUBAGENT:
        if not any(client.reviewer_file() for client in clients):
            raise InputError("the subagent reviewer needs Claude Code; add --client claude-code")
        recipient, payer = "a read-only subagent of Claude Code", "your Claude plan or key"
    elif name == "codex" and not _has_codex(settings):
        raise InputError("the codex reviewer needs `codex` on the PATH")
    elif (target := (choice := choose_reviewer(accepted)).target) is None:
        raise InputError(f"the {name} reviewer cannot be used: {choice.reason}")
    else:
        recipient = f"{target.name} at {target.address}"
        payer = "your Codex plan" if name == "codex" else target.key.name if target.key else "your own server"
    budget = reviewer_options(accepted).budget
    return (
        f"\nA reviewer reads each proposed plan and each finished turn, and may hold it once.\n"
        f"  Sent: {BRIEF}.\n  To: {recipient}.\n"
        f"  Paid by: {payer}, up to {budget.per_session:,} reviews a session and {budget.per_day:,} a day."
    )


def _has_codex(settings: Settings) -> bool:
    return shutil.which("codex", path=settings.process_variables.get("PATH")) is not None
