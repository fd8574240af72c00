"""`vibe-check allow`"""

from contextlib import closing
from typing import Annotated

import typer

from vibe_check.cli.terminal import JsonFlag, local_time, print_json, print_table, say, warn
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.mentor.rules.project_file import FILE_NAME
from vibe_check.scope import project_root
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.holds import HeldAction


def command(
    given_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A held action's id, or a signal's id.")
    ] = None,
    accept_file: Annotated[
        bool, typer.Option("--accept-file", help=f"Accept the exemptions in {FILE_NAME} as it now is.")
    ] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take back the ID or the file.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Let a held action through once, or exempt a signal in this project. With no ID, list both."""
    if given_id is not None and accept_file:
        raise InputError("give either an ID or --accept-file, not both")
    is_listing = given_id is None and not accept_file
    if is_listing and withdraw:
        raise InputError("--withdraw needs an ID or --accept-file")
    if as_json and not is_listing:
        raise InputError("--json is for the list; leave out the ID and --accept-file")
    settings = load_settings()
    with closing(Database(settings)) as database:
        allowance = Overrides(database, project_root(settings.cwd))
        if given_id is not None:
            given_id = given_id.strip().lower()
            say((allowance.withdraw if withdraw else allowance.allow)(given_id))
            for signal_id in () if withdraw else allowance.exemptions_offered(given_id):
                say(
                    f"To stop being asked about this in the whole project: vibe-check allow {signal_id}",
                    "dim",
                )
        elif accept_file:
            say(allowance.withdraw_file() if withdraw else allowance.accept_file())
        else:
            (_print_json if as_json else _print_lists)(allowance)


def _print_json(allowance: Overrides) -> None:
    held = [
        {
            "id": hold.id,
            "session": hold.scope.session,
            "action": hold.action,
            "decision": hold.decision,
            "allowed": hold.allowed,
            "state": hold.state,
            "signals": [{"id": concern.id, "evidence": concern.evidence} for concern in hold.concerns],
        }
        for hold in allowance.held()
    ]
    exempt = [
        {"id": item.id, "source": item.source, "rule": item.rule or None} for item in allowance.exempt()
    ]
    print_json({"held": held, "exempt": exempt})


def _print_lists(allowance: Overrides) -> None:
    held, exempt = allowance.held(), allowance.exempt()
    if held:
        print_table(["Held", "When", "State", "Action", "Signals"], map(_row, held))
    if held and exempt:
        say("")
    if exempt:
        print_table(["Exempt", "By", "Rule"], ([item.id, item.source, excerpt(item.rule)] for item in exempt))
    if not (held or exempt):
        say(f"Nothing is held or exempt in {allowance.project}.")
    if waiting := allowance.waiting_in_file():
        warn(f"{FILE_NAME} exempts {', '.join(waiting)}, pending `vibe-check allow --accept-file`")


def _row(hold: HeldAction) -> list[str]:
    state = "allowed once" if hold.allowed else hold.decision
    signals = ", ".join(dict.fromkeys(concern.id for concern in hold.concerns))
    return [hold.id, local_time(hold.held_at), state, hold.action, signals]
