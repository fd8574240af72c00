"""`vibe-check hook`. A well-formed call never gets here: `main` hands it straight to the relay."""

from typing import Annotated

import typer

from vibe_check.clients.catalogue import DIALECTS
from vibe_check.hook.relay import relay

# A usage error would exit 2, which most clients take as an order to block the user's prompt.
_LENIENT = {"ignore_unknown_options": True, "allow_extra_args": True, "allow_interspersed_args": True}

app = typer.Typer(context_settings=_LENIENT)


@app.callback(invoke_without_command=True, subcommand_metavar="")
def command(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="CLIENT", help=f"One of {', '.join(DIALECTS)}.")
    ] = None,
) -> None:
    """Read one hook payload on stdin, and answer in that client's dialect."""
    relay(next((word for word in words or () if word in DIALECTS), " ".join(words or ())))
