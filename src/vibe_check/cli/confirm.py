"""Ask before a command changes or deletes what the user may want."""

import sys
from typing import Annotated

import typer

from vibe_check.errors import InputError

YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def confirm(question: str, *, yes: bool) -> None:
    """Returns only if the user agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError("nothing was changed: there is no terminal to ask at, so add --yes to go ahead")
    typer.confirm(question, abort=True, err=True)
